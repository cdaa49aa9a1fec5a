// An OpenID provider with the device flow, whose access tokens last four seconds. It rotates refresh
// tokens, and ends a login whose old one comes again. `/me` is its userinfo endpoint.
const port = Number(process.argv[2]);

import(require.resolve("oidc-provider")).then(({ Provider }) => {
  const provider = new Provider(`http://127.0.0.1:${port}`, {
    clients: [
      {
        client_id: "schemarouter",
        token_endpoint_auth_method: "none",
        grant_types: ["urn:ietf:params:oauth:grant-type:device_code", "refresh_token"],
        response_types: [],
      },
    ],
    features: {
      deviceFlow: { enabled: true },
      registration: { enabled: true },
      revocation: { enabled: true },
    },
    rotateRefreshToken: true,
    clockTolerance: 0,
    ttl: { AccessToken: 4 },
  });
  provider.on("grant.success", (context) => console.log(`granted ${context.oidc.params.grant_type}`));
  provider.on("grant.revoked", () => console.log("revoked"));
  provider.listen(port, "127.0.0.1");
});
