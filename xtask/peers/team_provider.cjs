// The OpenID provider of a team of two, for the gateway at ORIGIN. Any password signs in.
// It prints an access token for each person's agent, as one line of JSON on stderr.
const [port, origin, clientSecret] = process.argv.slice(2);
const roles = { analyst: ["maintainer"], operator: ["maintainer", "auditor"] };

import(require.resolve("oidc-provider")).then(async ({ Provider }) => {
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [
      {
        client_id: "schemarouter",
        client_secret: clientSecret,
        redirect_uris: [`${origin}/console/signed-in`],
      },
    ],
    claims: { profile: ["preferred_username", "roles"], email: ["email"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, preferred_username: sub, roles: roles[sub] }),
    }),
    extraTokenClaims: (_, token) => ({ roles: roles[token.accountId] }),
  });

  const client = await provider.Client.find("schemarouter");
  const gateway = { audience: `${origin}/mcp`, accessTokenFormat: "jwt", scope: "" };
  const resourceServer = new provider.ResourceServer(gateway.audience, gateway);
  const tokens = {};
  for (const accountId of Object.keys(roles)) {
    const token = new provider.AccessToken({ accountId, client, resourceServer, expiresIn: 3600 });
    tokens[accountId] = await token.save();
  }
  provider.listen(Number(port), "127.0.0.1", () => console.error(JSON.stringify(tokens)));
});
