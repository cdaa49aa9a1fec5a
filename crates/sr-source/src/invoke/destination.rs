//! The request target below an approved base URL.

use percent_encoding::percent_decode_str;
use sr_model::wire::WireRequest;
use sr_model::{Error, ErrorCode, Origin, Result, Url, text};

const MAX_PATH_CHARS: usize = 200;

/// An approved base URL.
#[derive(Clone, Debug)]
pub(crate) struct Destination(pub(super) Url);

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
    let has_dots = path.contains(['.', '%']) && path.split('/').any(is_dots);
    if is_below && !path.contains(['\\', '?', '#']) && !has_dots {
        return Ok(());
    }
    let path = text::shorten(path, MAX_PATH_CHARS);
    let message = format!("the path {path:?} could leave the base URL's path");
    Err(Error::new(ErrorCode::InvalidArguments, message))
}
