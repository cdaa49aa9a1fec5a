//! Which server a call may go to, and the request target on it.

use std::fmt;

use percent_encoding::percent_decode_str;
use sr_model::wire::WireRequest;
use sr_model::{Error, ErrorCode, Origin, Result, Url, text};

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
    /// The destination of an endpoint that declares `servers`.
    pub(crate) fn destination(&self, servers: &[String]) -> Result<Destination> {
        let approved = match self {
            Self::Explicit(url) => Some(url.clone()),
            Self::DocumentOrigin(document) => on_own_origin(document, servers),
            Self::None => None,
        };
        approved.map(Destination).ok_or_else(|| unbound(servers))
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

/// An approved base URL.
#[derive(Clone, Debug)]
pub(crate) struct Destination(Url);

impl Destination {
    pub(crate) fn origin(&self) -> &Origin {
        self.0.origin()
    }

    /// The base URL's own query, which goes with every call.
    pub(crate) fn query(&self) -> &str {
        self.0.query().unwrap_or_default()
    }

    /// The target of a request, which lies below the base path.
    pub(crate) fn target(&self, request: &WireRequest) -> Result<String> {
        self.target_with(self.query(), request)
    }

    /// The URL of a request, with the values of the base URL's query hidden.
    pub(crate) fn preview(&self, request: &WireRequest) -> Result<String> {
        let shown = self.0.to_string();
        let hidden = shown.split_once('?').map_or("", |(_, query)| query);
        Ok(format!("{}{}", self.origin(), self.target_with(hidden, request)?))
    }

    fn target_with(&self, base_query: &str, request: &WireRequest) -> Result<String> {
        check_path(&request.path)?;
        let base = self.0.path();
        let base = if request.path.is_empty() { base } else { base.trim_end_matches('/') };
        let mut target = [base, &request.path].concat();
        let queries = [base_query, &request.query].into_iter().filter(|query| !query.is_empty());
        for (separator, query) in ['?', '&'].into_iter().zip(queries) {
            target.push(separator);
            target.push_str(query);
        }
        Ok(target)
    }
}

/// Refuses a path that any common server would read as climbing out of the base path.
fn check_path(path: &str) -> Result<()> {
    let is_dots = |segment: &str| {
        // Servlet containers drop `;parameters` before they resolve dots.
        let name = segment.split(';').next().unwrap_or_default();
        matches!(&*percent_decode_str(name).decode_utf8_lossy(), "." | "..")
    };
    let is_below = path.is_empty() || path.starts_with('/');
    if is_below && !path.contains(['\\', '?', '#']) && !path.split('/').any(is_dots) {
        return Ok(());
    }
    let path = text::shorten(path, MAX_SERVER_CHARS);
    let message = format!("the path {path:?} could leave the base URL's path");
    Err(Error::new(ErrorCode::InvalidArguments, message))
}
