//! HTTP messages as plain data, so that encoding and decoding are pure functions.

use std::borrow::Cow;

pub use bytes::Bytes;

/// The parameters through which frameworks let a request pose as one with another method.
pub const METHOD_OVERRIDES: [&str; 4] =
    ["_method", "_HttpMethod", "$httpMethod", "X-HTTP-Method-Override"];

/// An encoded request. It has no origin and no credentials: only a binding adds those.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct WireRequest {
    /// The method.
    pub method: String,
    /// The percent-encoded path below the base URL: empty, or starting with `/`.
    pub path: String,
    /// The percent-encoded query without its `?`; empty for none.
    pub query: String,
    /// The headers, `Content-Type` and `Accept` included.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Option<Bytes>,
    /// The names of a multipart body's parts. Its encoder lists them, so that nothing parses it.
    pub part_names: Vec<String>,
}

impl WireRequest {
    /// A request with no query, headers or body.
    pub fn new(method: impl Into<String>, path: impl Into<String>) -> Self {
        Self { method: method.into(), path: path.into(), ..Self::default() }
    }

    /// The first header called `name`, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }

    /// The names in its form, whether that is URL-encoded or multipart.
    pub fn form_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let is_url_encoded = |kind| essence(kind) == "application/x-www-form-urlencoded";
        let form = self
            .body
            .as_deref()
            .filter(|_| self.header("content-type").is_some_and(is_url_encoded));
        pair_names(form.unwrap_or_default()).chain(self.part_names.iter().map(Cow::from))
    }
}

/// The names in a query or a URL-encoded form, decoded.
pub fn pair_names(encoded: &[u8]) -> impl Iterator<Item = Cow<'_, str>> {
    form_urlencoded::parse(encoded).map(|(name, _)| name)
}

/// A reply that has been read within its bound and decompressed.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct WireResponse {
    /// The status.
    pub status: u16,
    /// The headers.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Bytes,
}

impl WireResponse {
    /// A reply from its parts.
    pub fn new(status: u16, headers: Vec<(String, String)>, body: impl Into<Bytes>) -> Self {
        Self { status, headers, body: body.into() }
    }

    /// The first header called `name`, in any case.
    pub fn header(&self, name: &str) -> Option<&str> {
        header(&self.headers, name)
    }
}

fn header<'a>(headers: &'a [(String, String)], name: &str) -> Option<&'a str> {
    headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

/// A media type in lower case, without its parameters.
pub fn essence(media_type: &str) -> String {
    media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

/// Whether a media type is JSON or has the `+json` suffix.
pub fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.ends_with("/json") || essence.ends_with("+json")
}

/// Whether a header carries credentials, or steers the connection, a proxy or the method.
/// Such a header is never an argument.
///
/// Case is ignored, and `_` counts as `-`, as it does for servers that follow CGI.
pub fn is_reserved_header(name: &str) -> bool {
    let name = canonical_header(name);
    is_framing_header(&name)
        || name.starts_with("proxy-")
        || name.starts_with("x-forwarded-")
        || matches!(
            name.as_str(),
            "authorization"
                | "cookie"
                | "cookie2"
                | "accept-encoding"
                | "content-encoding"
                | "proxy"
                | "forwarded"
                | "via"
                | "x-real-ip"
                | "x-original-url"
                | "x-rewrite-url"
                | "x-http-method"
                | "x-http-method-override"
                | "x-method-override"
        )
}

/// The form in which header names are compared.
pub fn canonical_header(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace('_', "-")
}

/// Whether a lower-case header delimits or routes a message; only the client itself writes those.
pub fn is_framing_header(lowercase: &str) -> bool {
    matches!(
        lowercase,
        "host"
            | "connection"
            | "content-length"
            | "expect"
            | "keep-alive"
            | "te"
            | "trailer"
            | "transfer-encoding"
            | "upgrade"
    )
}
