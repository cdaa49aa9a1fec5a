//! What the code flow remembers while the browser is away: PKCE (RFC 7636), `state`, and whose
//! answer is expected (RFC 9207).

use oauth2::basic::BasicClient;
use oauth2::{AuthUrl, AuthorizationCode, ClientId, CsrfToken, PkceCodeChallenge};
use oauth2::{PkceCodeVerifier, RedirectUrl, Scope};
use serde::{Deserialize, Serialize};
use sr_model::{Fingerprint, Result, Url};
use sr_transport::Client;

use crate::endpoint::{Grant, TokenEndpoint, malformed, refusal};
use crate::metadata::Metadata;
use crate::record::{OAuthClient, PinnedServer};
use crate::{LoginSettings, invalid_response, quoted};

/// It holds secrets, so it has no `Debug`.
#[derive(Deserialize, Serialize)]
pub(crate) struct Pending {
    pub(crate) server: PinnedServer,
    pub(crate) client: OAuthClient,
    pub(crate) scopes: Vec<String>,
    redirect: String,
    state: String,
    verifier: String,
    is_issuer_promised: bool,
}

impl Pending {
    pub(crate) fn new(
        metadata: &Metadata,
        server: PinnedServer,
        client: OAuthClient,
        scopes: Vec<String>,
        redirect: &str,
    ) -> Self {
        Self {
            server,
            client,
            scopes,
            redirect: redirect.to_owned(),
            state: CsrfToken::new_random().into_secret(),
            verifier: PkceCodeChallenge::new_random_sha256().1.into_secret(),
            is_issuer_promised: metadata.authorization_response_iss_parameter_supported
                == Some(true),
        }
    }

    /// Where the browser goes, given the authorization endpoint and further parameters.
    pub(crate) fn url(&self, start: &Url, params: Vec<(String, String)>) -> Result<String> {
        let oauth = BasicClient::new(ClientId::new(self.client.id.clone()))
            .set_auth_uri(AuthUrl::new(start.as_str().to_owned()).map_err(malformed)?)
            .set_redirect_uri(self.redirect()?);
        let request = oauth
            .authorize_url(|| CsrfToken::new(self.state.clone()))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&self.verifier()))
            .add_scopes(self.scopes.iter().cloned().map(Scope::new));
        Ok(params.into_iter().fold(request, |it, (k, v)| it.add_extra_param(k, v)).url().0.into())
    }

    pub(crate) fn is_answered_by(&self, query: &str) -> bool {
        // Digests are compared, so that the time taken says nothing about the state.
        let digest = |state: &str| Fingerprint::of("state", &state.into());
        only(query, "state").is_some_and(|state| digest(&state) == digest(&self.state))
    }

    /// Exchanges the code in `query` for tokens.
    pub(crate) async fn redeem(
        &self,
        http: &Client,
        settings: &LoginSettings,
        query: &str,
    ) -> Result<Grant> {
        if !self.is_answered_by(query) {
            return Err(invalid_response("the answer has another login's `state`"));
        }
        self.check_issuer(query)?;
        if let Some(code) = only(query, "error") {
            return Err(refusal(&code, only(query, "error_description").as_deref()));
        }
        let code = only(query, "code").ok_or_else(|| invalid_response("the answer has no code"))?;
        let mut endpoint = TokenEndpoint::new(http, &self.server, &self.client, settings)?;
        endpoint.oauth = endpoint.oauth.set_redirect_uri(self.redirect()?);
        let request = endpoint.oauth.exchange_code(AuthorizationCode::new(code.clone()));
        let mut request = request.set_pkce_verifier(self.verifier());
        if let Some(resource) = &endpoint.resource {
            request = request.add_extra_param("resource", resource);
        }
        endpoint.granted(request.request_async(&endpoint.http).await, &code)
    }

    /// One server's code must never reach another's token endpoint. The comparison is exact.
    fn check_issuer(&self, query: &str) -> Result<()> {
        let Some(issuer) = &self.server.issuer else { return Ok(()) };
        let named: Vec<_> = values(query, "iss").collect();
        match named.iter().find(|named| *named != issuer) {
            Some(other) => Err(invalid_response(format!(
                "the answer comes from {}, not from {}",
                quoted(other),
                quoted(issuer)
            ))),
            None if named.is_empty() && self.is_issuer_promised => Err(invalid_response(format!(
                "the answer lacks the `iss` that {} promises",
                quoted(issuer)
            ))),
            None => Ok(()),
        }
    }

    fn redirect(&self) -> Result<RedirectUrl> {
        RedirectUrl::new(self.redirect.clone()).map_err(malformed)
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.verifier.clone())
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
