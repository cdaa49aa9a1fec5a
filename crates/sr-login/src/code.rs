//! The authorization code flow, with PKCE (RFC 7636) and the `iss` check (RFC 9207).

use oauth2::{AuthUrl, AuthorizationCode, CsrfToken, PkceCodeChallenge, PkceCodeVerifier};
use oauth2::{RedirectUrl, Scope};
use sr_model::{Fingerprint, Result};

use crate::attempt::OFFLINE;
use crate::endpoint::{TokenEndpoint, malformed, refusal};
use crate::metadata::{SET_URLS, lists};
use crate::record::OAuthClient;
use crate::{Attempt, LoggedIn, invalid_config, invalid_response, quoted};

/// A login that waits for a browser to come back to its redirect.
pub struct CodeFlow {
    attempt: Attempt,
    client: OAuthClient,
    endpoint: TokenEndpoint,
    url: String,
    state: CsrfToken,
    verifier: PkceCodeVerifier,
}

impl Attempt {
    /// Starts the code flow. The browser will be sent back to `redirect`, which can be any URL
    /// that the program answers; [`Login::listen`](crate::Login::listen) gives one on loopback.
    pub async fn with_browser(self, redirect: &str) -> Result<CodeFlow> {
        let settings = self.login.settings();
        let start = &self.metadata.authorization_endpoint;
        let start =
            self.endpoint(settings.authorization_url.as_ref(), start)?.ok_or_else(|| {
                invalid_config(format!("{} has no login in a browser", self.issuer()))
                    .with_help("use `--device`, or set `authorization_url` under `auth.login`")
            })?;
        // MCP reads a missing list as no support. For a configured issuer it proves nothing.
        let has_pkce = lists(&self.metadata.code_challenge_methods_supported, "S256");
        if !has_pkce.unwrap_or(settings.issuer.is_some() || settings.token_url.is_some()) {
            let message = format!("{} does not say that it supports PKCE", self.issuer());
            return Err(invalid_response(message).with_help(format!("if it does, {SET_URLS}")));
        }
        let client = self.client_for(Some(redirect)).await?;
        let mut endpoint = self.token_endpoint(&client)?;
        let redirect = RedirectUrl::new(redirect.to_owned()).map_err(malformed)?;
        endpoint.oauth = endpoint.oauth.set_redirect_uri(redirect);

        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let start = AuthUrl::new(start.as_str().to_owned()).map_err(malformed)?;
        let oauth = endpoint.oauth.clone().set_auth_uri(start);
        let request = oauth.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge);
        let request = request.add_scopes(self.scopes().iter().cloned().map(Scope::new));
        let params = self.params(true).into_iter();
        let (url, state) = params.fold(request, |it, (k, v)| it.add_extra_param(k, v)).url();
        Ok(CodeFlow { attempt: self, client, endpoint, url: url.into(), state, verifier })
    }

    /// What an authorization request carries beside the parameters of its flow.
    pub(crate) fn params(&self, is_in_browser: bool) -> Vec<(String, String)> {
        let mut params = self.login.settings().params.clone();
        params.extend(self.server.resource.clone().map(|it| ("resource".to_owned(), it)));
        // OpenID Connect Core, 11: without the prompt, the scope is ignored.
        if is_in_browser && self.scopes().iter().any(|scope| scope == OFFLINE) {
            params.entry("prompt".to_owned()).or_insert("consent".to_owned());
        }
        params.into_iter().collect()
    }
}

impl CodeFlow {
    /// The URL for the person to open.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Whether a request to the redirect, with this query, answers this very login.
    pub fn is_answered_by(&self, query: &str) -> bool {
        // Digests are compared, so that the time taken says nothing about the state.
        let digest = |state: &str| Fingerprint::of("state", &state.into());
        only(query, "state").is_some_and(|state| digest(&state) == digest(self.state.secret()))
    }

    /// Exchanges the code in `query` for tokens, and saves them.
    ///
    /// # Errors
    /// `login_required` if consent was denied, and `invalid_response` if the answer is another
    /// login's or another server's. An earlier login then stays as it is.
    pub async fn finish(self, query: &str) -> Result<LoggedIn> {
        if !self.is_answered_by(query) {
            return Err(invalid_response("the answer has another login's `state`"));
        }
        self.check_issuer(query)?;
        if let Some(code) = only(query, "error") {
            return Err(refusal(&code, only(query, "error_description").as_deref()));
        }
        let code = only(query, "code").ok_or_else(|| invalid_response("the answer has no code"))?;
        let Self { attempt, client, endpoint, verifier, .. } = self;
        let request = endpoint.oauth.exchange_code(AuthorizationCode::new(code.clone()));
        let mut request = request.set_pkce_verifier(verifier);
        if let Some(resource) = &endpoint.resource {
            request = request.add_extra_param("resource", resource);
        }
        let grant = endpoint.granted(request.request_async(&endpoint.http).await, &code)?;
        attempt.save(&client, grant).await
    }

    /// One server's code must never reach another's token endpoint. The comparison is exact.
    fn check_issuer(&self, query: &str) -> Result<()> {
        let Some(issuer) = &self.attempt.server.issuer else { return Ok(()) };
        let is_promised = self.attempt.metadata.authorization_response_iss_parameter_supported;
        let named: Vec<_> = values(query, "iss").collect();
        match named.iter().find(|named| *named != issuer) {
            Some(other) => Err(invalid_response(format!(
                "the answer comes from {}, not from {}",
                quoted(other),
                quoted(issuer)
            ))),
            None if named.is_empty() && is_promised == Some(true) => Err(invalid_response(
                format!("the answer lacks the `iss` that {} promises", quoted(issuer)),
            )),
            None => Ok(()),
        }
    }
}

fn values<'a>(query: &'a str, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let pairs = form_urlencoded::parse(query.as_bytes());
    pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
}

/// RFC 6749, 3.1: a parameter occurs once.
fn only(query: &str, name: &str) -> Option<String> {
    let mut all = values(query, name);
    all.next().filter(|_| all.next().is_none())
}
