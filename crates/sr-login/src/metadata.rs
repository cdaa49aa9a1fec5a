//! An authorization server's metadata (RFC 8414, and OpenID Connect Discovery).

use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_transport::header::ACCEPT;
use sr_transport::{Client, DEFAULT_TIMEOUT, HeaderValue, Redirects, Request};

use crate::{invalid_response, quoted};

pub(crate) const MAX_REPLY_BYTES: usize = 256 << 10;
pub(crate) const SET_URLS: &str =
    "set `authorization_url`, `token_url` and `client_id` under `auth.login`";

#[derive(Default, Deserialize)]
pub(crate) struct Metadata {
    pub(crate) issuer: String,
    pub(crate) token_endpoint: String,
    pub(crate) authorization_endpoint: Option<String>,
    pub(crate) device_authorization_endpoint: Option<String>,
    pub(crate) registration_endpoint: Option<String>,
    pub(crate) revocation_endpoint: Option<String>,
    pub(crate) userinfo_endpoint: Option<String>,
    pub(crate) jwks_uri: Option<String>,
    pub(crate) scopes_supported: Option<Vec<String>>,
    pub(crate) grant_types_supported: Option<Vec<String>>,
    pub(crate) code_challenge_methods_supported: Option<Vec<String>>,
    pub(crate) token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub(crate) authorization_response_iss_parameter_supported: Option<bool>,
    pub(crate) client_id_metadata_document_supported: Option<bool>,
}

impl Metadata {
    pub(crate) async fn read(client: &Client, issuer: &Url) -> Result<Self> {
        let path = issuer.path().trim_end_matches('/');
        let mut places = vec![
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("/.well-known/openid-configuration{path}"),
            format!("{path}/.well-known/openid-configuration"),
        ];
        places.dedup();
        Self::first_of(client, issuer, places).await.map_err(|error| match error.code() {
            ErrorCode::InvalidResponse => error.with_help(SET_URLS),
            _ => error,
        })
    }

    /// Only this document is sure to name the keys and the userinfo endpoint.
    pub(crate) async fn read_openid(client: &Client, issuer: &Url) -> Result<Self> {
        let path = issuer.path().trim_end_matches('/');
        Self::first_of(client, issuer, vec![format!("{path}/.well-known/openid-configuration")])
            .await
    }

    async fn first_of(client: &Client, issuer: &Url, places: Vec<String>) -> Result<Self> {
        let mut problem = format!("{issuer} publishes no metadata of an authorization server");
        for place in places {
            let place = Url::parse(&format!("{}{place}", issuer.origin()))?;
            match get::<Self>(client, &place, DEFAULT_TIMEOUT).await? {
                Some(found) if same_issuer(&found.issuer, issuer.as_str()) => return Ok(found),
                Some(found) => {
                    let other = quoted(&found.issuer);
                    problem =
                        format!("the metadata of {issuer} is that of another issuer, {other}");
                }
                None => {}
            }
        }
        Err(invalid_response(problem))
    }
}

/// Whether a list of the metadata has `item`, or `None` if the list is not published.
pub(crate) fn lists(list: &Option<Vec<String>>, item: &str) -> Option<bool> {
    Some(list.as_ref()?.iter().any(|listed| listed == item))
}

/// Servers write their own name with and without a final slash.
pub(crate) fn same_issuer(one: &str, other: &str) -> bool {
    let parsed = |text: &str| Url::parse(text.trim_end_matches('/')).ok();
    parsed(one).is_some_and(|one| Some(one) == parsed(other))
}

/// A JSON document, or `None` where there is no such thing. A server's failure is an error.
pub(crate) async fn get<T: DeserializeOwned>(
    client: &Client,
    url: &Url,
    timeout: Duration,
) -> Result<Option<T>> {
    let request = Request::get(url)
        .header(ACCEPT, HeaderValue::from_static("application/json"))
        .redirects(Redirects::SameOrigin(5))
        .repeatable(true)
        .timeout(timeout)
        .max_bytes(MAX_REPLY_BYTES);
    match client.send(request).await {
        Ok(reply) if reply.status().is_success() => Ok(serde_json::from_slice(reply.body()).ok()),
        Ok(reply) if reply.status().is_server_error() => Err(reply.error()),
        // A site may answer every unknown path with its whole front page.
        Err(error) if error.code() != ErrorCode::ResponseTooLarge => Err(error),
        _ => Ok(None),
    }
}

/// A URL that the server at `from` has named. It may neither lower the protection of the login,
/// nor lead from elsewhere to this machine.
pub(crate) fn follow(from: &Url, named: &str) -> Result<Url> {
    let url = Url::parse(named).map_err(|error| error.context(quoted(named)))?;
    let (from, to) = (from.origin(), url.origin());
    let is_fit = match to.is_loopback() {
        true => from.is_loopback(),
        false => to.is_secure() || (!from.is_secure() && from.host() == to.host()),
    };
    if is_fit {
        return Ok(url);
    }
    let why = if to.is_loopback() { "is on this machine" } else { "is not encrypted" };
    let message = format!("{from} sends the login to {to}, which {why}");
    Err(Error::new(ErrorCode::NetworkDenied, message)
        .with_help(format!("if you trust that address, {SET_URLS}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_cannot_lead_a_login_to_plain_http_or_to_this_machine() {
        let leads = |from: &str, to| follow(&from.parse().unwrap(), to).is_ok();
        assert!(leads("https://api.example", "https://login.example/token"));
        assert!(leads("http://127.0.0.1:1", "http://localhost:2/token"));
        assert!(leads("http://git.lan:3000", "http://git.lan:3001/token"));
        assert!(!leads("https://api.example", "http://api.example/token"));
        assert!(!leads("http://git.lan", "http://other.lan/token"));
        assert!(!leads("https://api.example", "https://127.0.0.1/token"));
        assert!(!leads("https://api.example", "javascript:alert(1)"));
    }
}
