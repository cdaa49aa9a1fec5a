//! Which server a call may go to.

use std::fmt;

use sr_model::{Error, ErrorCode, Result, Url, text};

const MAX_SERVER_CHARS: usize = 200;

/// What decides where calls go.
#[derive(Clone, Debug)]
pub(crate) enum Approval {
    /// Trusted code named the destination.
    Explicit(Url),
    /// The document came from this URL, so its origin is approved.
    DocumentOrigin(Url),
    /// A local document approves nothing.
    None,
}

impl Approval {
    /// The base URL of an endpoint that declares `servers`.
    pub(crate) fn base_url(&self, servers: &[String]) -> Result<Url> {
        let approved = match self {
            Self::Explicit(url) => Some(url.clone()),
            Self::DocumentOrigin(document) => on_own_origin(document, servers),
            Self::None => None,
        };
        approved.ok_or_else(|| unbound(servers))
    }

    pub(crate) fn url(&self) -> Option<&Url> {
        match self {
            Self::Explicit(url) | Self::DocumentOrigin(url) => Some(url),
            Self::None => None,
        }
    }
}

/// Names the approval in a binding's identity. A URL displays without its query values.
impl fmt::Display for Approval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Explicit(url) => write!(f, "{url}"),
            Self::DocumentOrigin(url) => write!(f, "the servers of {url}"),
            Self::None => f.write_str("nothing"),
        }
    }
}

fn on_own_origin(document: &Url, servers: &[String]) -> Option<Url> {
    if servers.is_empty() {
        return document.join("/").ok();
    }
    // The document's query is a credential for documents, which an empty reference would inherit.
    let base = Url::parse(&format!("{}{}", document.origin(), document.path())).ok()?;
    // A variable without a default leaves a server's path unknown.
    let complete = servers.iter().filter(|server| !server.contains('{'));
    let mut resolved = complete.filter_map(|server| base.join(server).ok());
    resolved.find(|server| server.origin() == document.origin())
}

fn unbound(servers: &[String]) -> Error {
    let message = match servers.first() {
        Some(server) => {
            let shown = Url::parse(server).map_or_else(|_| server.clone(), |url| url.to_string());
            let shown = text::shorten(&shown, MAX_SERVER_CHARS);
            format!("the document suggests the server {shown:?}, which has not been approved")
        }
        None => "the document names no server".to_owned(),
    };
    Error::new(ErrorCode::Unbound, message)
        .with_help("say where calls go with the source's `base_url`, or with `--base-url`")
}
