//! Token exchange (RFC 8693): a caller's token buys one that is meant for the source.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_policy::Principal;
use sr_source::{PrincipalCredentials, SourceSettings};
use sr_transport::{
    ClientTokens, HeaderMap, Masker, OAuth, Obtaining, Secret, StatusCode, Token, TokenRequest,
    TokenSource,
};

use crate::invalid_config;
use crate::recent::RecentCallers;

const GRANT: &str = "urn:ietf:params:oauth:grant-type:token-exchange";
const ACCESS_TOKEN: &str = "urn:ietf:params:oauth:token-type:access_token";

/// The `auth.exchange` settings of a source.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExchangeSettings {
    token_url: Url,
    client_id: Secret,
    client_secret: Secret,
    #[serde(default)]
    secret_in_body: bool,
    audience: Option<String>,
    resource: Option<String>,
    #[serde(default)]
    scopes: Vec<String>,
    #[serde(default)]
    params: BTreeMap<String, String>,
}

impl ExchangeSettings {
    /// Makes each call use a token that was exchanged for its caller's, unless an earlier entry of
    /// `credentials_by_principal` matches. The source's own `auth` then serves only discovery.
    pub fn attach(self, source: &mut SourceSettings) -> Result<()> {
        let Self { token_url, client_id, client_secret, audience, resource, scopes, .. } = self;
        if !token_url.origin().is_secure() && !token_url.origin().is_loopback() {
            return Err(invalid_config("`token_url` must be HTTPS: callers' tokens go there"));
        }
        if self.params.contains_key("subject_token") {
            return Err(invalid_config("`params` cannot set `subject_token`"));
        }
        source.secrets.extend(Secret::in_query(&token_url).chain([client_secret.clone()]));
        let usual =
            [("grant_type", Some(GRANT.into())), ("subject_token_type", Some(ACCESS_TOKEN.into()))];
        let named = usual.into_iter().chain([("audience", audience), ("resource", resource)]);
        let params = named.filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let client = OAuth::new(token_url, client_id, client_secret);
        let client = if self.secret_in_body { client.secret_in_body() } else { client };
        let client =
            params.chain(self.params).fold(client, |it, (name, value)| it.param(name, value));
        let client = scopes.into_iter().fold(client, OAuth::scope);
        let exchange = Exchange { client, by_principal: RecentCallers::new() };
        let personal = PrincipalCredentials::personal(move |caller| exchange.tokens_of(caller));
        source.credentials_by_principal.push(personal);
        Ok(())
    }
}

impl std::fmt::Debug for ExchangeSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut shown = f.debug_struct("ExchangeSettings");
        shown.field("issuer", self.token_url.origin()).finish_non_exhaustive()
    }
}

struct Exchange {
    client: OAuth,
    /// By subject, roles and attributes together.
    by_principal: RecentCallers<Exchanged>,
}

impl Exchange {
    fn tokens_of(&self, principal: Option<&Principal>) -> Result<Arc<dyn TokenSource>> {
        let token = principal.and_then(Principal::expose_token).ok_or_else(|| {
            Error::new(ErrorCode::LoginRequired, "the caller has no token to exchange")
                .with_help("call through the gateway over HTTP, with a token that `jwt` accepts")
        })?;
        let new = || Exchanged(ClientTokens::new(self.client.clone()));
        let tokens = self.by_principal.get(&json!(principal), new);
        tokens.0.set_subject_token(token.into());
        Ok(tokens)
    }
}

/// One principal's tokens.
struct Exchanged(ClientTokens);

impl TokenSource for Exchanged {
    fn token<'a>(&'a self, request: TokenRequest<'a>) -> Obtaining<'a, Token> {
        Box::pin(async move { self.0.token(request).await.map_err(explained) })
    }

    fn refused<'a>(
        &'a self,
        request: TokenRequest<'a>,
        token: &'a Token,
        status: StatusCode,
        headers: &'a HeaderMap,
    ) -> Obtaining<'a, bool> {
        let dropped = self.0.refused(request, token, status, headers);
        Box::pin(async move { dropped.await.map(|_| status == StatusCode::UNAUTHORIZED) })
    }

    fn masker(&self) -> Masker {
        self.0.masker()
    }
}

/// Tells a caller whose token was refused from a gateway that is set up wrongly.
fn explained(error: Error) -> Error {
    let Some(upstream) = error.upstream() else { return error };
    match upstream.body.get("error").and_then(|code| code.as_str()) {
        Some("invalid_grant" | "invalid_token" | "access_denied") => {
            error.with_code(ErrorCode::LoginRequired).with_help(
                "the caller's token was not accepted in exchange: log in to the gateway again",
            )
        }
        _ => error.with_help("check the settings under `auth.exchange`"),
    }
}
