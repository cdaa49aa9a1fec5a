//! Asks a server who issues its tokens (RFC 9728, in the order that MCP gives).

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use sr_model::{Result, Url};
use sr_transport::header::ACCEPT;
use sr_transport::{Client, HeaderValue, Redirects, Request};

use crate::challenge::Challenge;
use crate::metadata::{self, follow, same_issuer};
use crate::{invalid_response, quoted};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

/// A server's protected-resource metadata.
#[derive(Deserialize)]
pub(crate) struct Resource {
    /// Exactly as published, since it goes back as the `resource` parameter.
    pub(crate) resource: String,
    #[serde(default)]
    pub(crate) authorization_servers: Vec<String>,
    pub(crate) scopes_supported: Option<Vec<String>>,
}

/// What a server says to a request without a token. An MCP server is asked for its tools.
pub(crate) async fn challenge(client: &Client, server: &Url, is_mcp: bool) -> Result<Challenge> {
    let request = match is_mcp {
        true => {
            Request::post_json(server, &json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}))
        }
        false => Request::get(server),
    };
    let accepted = HeaderValue::from_static("application/json, text/event-stream");
    let request = request.header(ACCEPT, accepted).redirects(Redirects::Moved(5)).repeatable(true);
    Ok(Challenge::read(client.stream(request).await?.headers()))
}

impl Resource {
    /// The metadata of `server` and where it was found, unless the server publishes none.
    pub(crate) async fn find(
        client: &Client,
        server: &Url,
        challenge: &Challenge,
    ) -> Result<Option<(Self, Url)>> {
        let named = challenge.resource_metadata.as_ref().map(|url| follow(server, url));
        let path = server.path().trim_end_matches('/');
        let usual = [&format!("{WELL_KNOWN}{path}"), WELL_KNOWN].map(|path| server.join(path));
        let mut places = named.into_iter().chain(usual).collect::<Result<Vec<_>>>()?;
        places.dedup();
        for place in places {
            let found =
                metadata::get::<Self>(client, &place, sr_transport::DEFAULT_TIMEOUT).await?;
            match found {
                Some(found) if found.covers(server) => return Ok(Some((found, place))),
                Some(found) => {
                    let (origin, other) = (server.origin(), quoted(&found.resource));
                    let message = format!("{origin} asks for a token that is meant for {other}");
                    return Err(invalid_response(message)
                        .with_help("if that is the server that you want, use its URL"));
                }
                None => {}
            }
        }
        Ok(None)
    }

    /// Whether the metadata at `place` can be read, and no longer lists `issuer`.
    pub(crate) async fn has_dropped(client: &Client, place: &str, issuer: &str) -> bool {
        const TIMEOUT: Duration = Duration::from_secs(5);
        let Ok(place) = Url::parse(place) else { return false };
        let found = metadata::get::<Self>(client, &place, TIMEOUT).await;
        found.ok().flatten().is_some_and(|found| !found.lists(issuer))
    }

    pub(crate) fn lists(&self, issuer: &str) -> bool {
        self.authorization_servers.iter().any(|listed| same_issuer(listed, issuer))
    }

    /// Otherwise a server could collect tokens that open another one.
    fn covers(&self, server: &Url) -> bool {
        Url::parse(&self.resource).is_ok_and(|resource| {
            let rest = server.path().strip_prefix(resource.path().trim_end_matches('/'));
            resource.origin() == server.origin()
                && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }
}
