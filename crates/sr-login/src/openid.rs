//! Signing in to a web application with OpenID Connect's code flow. No token is kept.

use oauth2::CsrfToken;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sr_model::{Result, Url};
use sr_transport::{Auth, Client, Credentials, Request, Secret, TrustedHeaders};

use crate::metadata::{MAX_REPLY_BYTES, Metadata, follow};
use crate::pending::Pending;
use crate::record::{OAuthClient, PinnedServer};
use crate::{LoginSettings, invalid_config, invalid_response};

/// An OpenID provider, and a client that is registered with it.
pub struct OpenIdProvider {
    http: Client,
    settings: LoginSettings,
    metadata: Metadata,
    client: OAuthClient,
    authorization_url: Url,
    token_url: Url,
    jwks_url: Url,
    userinfo_url: Option<Url>,
}

#[derive(Deserialize, Serialize)]
struct SignIn {
    pending: Pending,
    nonce: String,
}

impl OpenIdProvider {
    /// Reads the metadata of `settings.issuer`. The client and the scopes are those of `settings`.
    pub async fn discover(http: &Client, settings: LoginSettings) -> Result<Self> {
        let (Some(issuer), Some(id)) = (&settings.issuer, &settings.client_id) else {
            return Err(invalid_config("signing in needs an `issuer` and a `client_id`"));
        };
        let issuer = Url::parse(issuer)?;
        let metadata = Metadata::read_openid(http, &issuer).await?;
        let endpoint = |name: &str, url: Option<&String>| match url {
            Some(url) => follow(&issuer, url),
            None => Err(invalid_response(format!("the metadata of {issuer} has no `{name}`"))),
        };
        let start = metadata.authorization_endpoint.as_ref();
        let userinfo = metadata.userinfo_endpoint.as_ref();
        Ok(Self {
            http: http.clone(),
            client: OAuthClient::configured(id, &metadata),
            authorization_url: endpoint("authorization_endpoint", start)?,
            token_url: follow(&issuer, &metadata.token_endpoint)?,
            jwks_url: endpoint("jwks_uri", metadata.jwks_uri.as_ref())?,
            userinfo_url: userinfo.map(|url| follow(&issuer, url)).transpose()?,
            settings,
            metadata,
        })
    }

    /// The `iss` of its tokens.
    pub fn issuer(&self) -> &str {
        &self.metadata.issuer
    }

    /// Where its keys are.
    pub fn jwks_url(&self) -> &Url {
        &self.jwks_url
    }

    /// The URL for the browser, and what [`finish`](Self::finish) needs when that comes back to
    /// `redirect`. Keep the second with that browser, where nobody can read or change it.
    pub fn start(&self, redirect: &str) -> Result<(String, Secret)> {
        let server = PinnedServer {
            issuer: Some(self.issuer().to_owned()),
            token_url: self.token_url.as_str().to_owned(),
            revocation_url: None,
            resource: None,
            named_by: None,
        };
        let (client, scopes) = (self.client.clone(), self.settings.scopes.clone());
        let pending = Pending::new(&self.metadata, server, client, scopes, redirect);
        let nonce = CsrfToken::new_random().into_secret();
        let url = pending.url(&self.authorization_url, vec![("nonce".into(), nonce.clone())])?;
        Ok((url, json!(SignIn { pending, nonce }).to_string().into()))
    }

    /// The person's claims: those of the ID token, and any others of the userinfo endpoint.
    ///
    /// `verify` checks the ID token's signature, issuer, audience and times, and gives its claims.
    pub async fn finish<F: Future<Output = Result<Value>>>(
        &self,
        started: &Secret,
        query: &str,
        verify: impl FnOnce(String) -> F,
    ) -> Result<Value> {
        let SignIn { pending, nonce } = serde_json::from_str(started.expose())
            .map_err(|_| invalid_response("no sign-in was started"))?;
        let grant = pending.redeem(&self.http, &self.settings, query).await?;
        let token = grant.id_token.ok_or_else(|| invalid_response("the answer has no ID token"))?;
        let Value::Object(claims) = verify(token).await? else {
            return Err(invalid_response("the ID token has no claims"));
        };
        // OpenID Connect Core, 3.1.3.7.
        let is_ours = claims.get("nonce").is_some_and(|given| *given == nonce)
            && claims.get("azp").is_none_or(|party| *party == self.client.id);
        if !is_ours {
            return Err(invalid_response("the ID token was issued for another sign-in"));
        }
        let mut all = self.userinfo(&grant.tokens.access).await.unwrap_or_else(|cause| {
            tracing::warn!(%cause, "the userinfo endpoint was not read, so claims may be missing");
            Map::new()
        });
        // OpenID Connect Core, 5.3.2.
        if all.get("sub") != claims.get("sub") {
            all.clear();
        }
        all.extend(claims);
        Ok(all.into())
    }

    async fn userinfo(&self, access_token: &str) -> Result<Map<String, Value>> {
        let Some(url) = &self.userinfo_url else { return Ok(Map::new()) };
        let bearer = Credentials::new(&TrustedHeaders::default(), &Auth::bearer(access_token))?;
        let request = Request::get(url).credentials(&bearer).max_bytes(MAX_REPLY_BYTES);
        let reply = self.http.send(request.repeatable(true)).await?.success()?;
        serde_json::from_slice(reply.body()).map_err(|_| invalid_response("it is no JSON object"))
    }
}

impl std::fmt::Debug for OpenIdProvider {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("OpenIdProvider").field("issuer", &self.issuer()).finish_non_exhaustive()
    }
}
