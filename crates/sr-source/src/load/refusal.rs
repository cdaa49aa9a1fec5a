//! Says so when a server sends a refusal or a web page in place of a document.

use sr_model::{Error, ErrorCode, Result};
use sr_transport::{Response, StatusCode};

const USE_SCHEMA_HEADERS: &str = "documents are read with `schema_headers`, not with `auth`";

/// The reply, if its status is a success.
pub(crate) fn successful(reply: Response) -> Result<Response> {
    let cause = match reply.status() {
        StatusCode::UNAUTHORIZED => "the document needs a login",
        StatusCode::FORBIDDEN => "access to the document is forbidden",
        _ => return reply.success(),
    };
    reply.success().map_err(|error| error.context(cause).with_help(USE_SCHEMA_HEADERS))
}

/// Refuses markup, which a parser would call broken YAML or read as one long string.
pub(crate) fn check_not_a_page(bytes: &[u8]) -> Result<()> {
    let content = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).trim_ascii_start();
    // `<<` is YAML's merge key.
    if !content.starts_with(b"<") || content.starts_with(b"<<") {
        return Ok(());
    }
    let page = String::from_utf8_lossy(content).to_ascii_lowercase();
    let signs = ["password", "login", "log in", "signin", "sign in", "sign-in"];
    let is_viewer = ["swagger-ui", "redoc"].iter().any(|name| page.contains(name));
    let (message, help) = match !is_viewer && signs.iter().any(|sign| page.contains(sign)) {
        true => ("this is a login page, not a JSON or YAML document", USE_SCHEMA_HEADERS),
        false => (
            "this is a web page, not a JSON or YAML document",
            "name the JSON or YAML document that the web page displays",
        ),
    };
    Err(Error::new(ErrorCode::InvalidDocument, message).with_help(help))
}
