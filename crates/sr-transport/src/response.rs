//! A reply that has been read whole.

use bytes::Bytes;
use http::header::{AsHeaderName, LOCATION};
use http::{HeaderMap, StatusCode};
use sr_model::{Error, ErrorCode, Origin, Result, Url};

use crate::failure::classified;
use crate::{Masker, body, excerpt};

const MAX_LOCATION_CHARS: usize = 512;
const REDIRECT_HELP: &str = "if the API has moved, set `base_url`; \
                             to let reads follow, list that origin in `follow_redirects`";

/// A reply within its bound, decompressed, with the request's credentials masked.
#[derive(Debug)]
pub struct Response {
    pub(crate) origin: Origin,
    pub(crate) redirected_to: Option<Url>,
    pub(crate) status: StatusCode,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
}

impl Response {
    /// The status.
    pub fn status(&self) -> StatusCode {
        self.status
    }

    /// The headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.headers
    }

    /// The first header of this name, if it is text.
    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }

    /// The body.
    pub fn body(&self) -> &Bytes {
        &self.body
    }

    /// Where redirects led, if any were followed.
    pub fn redirected_to(&self) -> Option<&Url> {
        self.redirected_to.as_ref()
    }

    /// Passes on a 2xx reply, and turns any other into its [`Self::error`].
    pub fn success(self) -> Result<Self> {
        if self.status.is_success() { Ok(self) } else { Err(self.error()) }
    }

    /// This reply as an `upstream_error`, with its outcome, an excerpt, whether another attempt
    /// may help, and how long to wait for it.
    pub fn error(&self) -> Error {
        let reason = self.status.canonical_reason().unwrap_or_default();
        let message = format!("{} answered {} {reason}", self.origin, self.status.as_u16());
        let error = match self.header(LOCATION).filter(|_| self.status.is_redirection()) {
            Some(location) => {
                let location: String = location.chars().take(MAX_LOCATION_CHARS).collect();
                Error::new(ErrorCode::UpstreamError, format!("{message}, pointing to {location}"))
                    .with_help(REDIRECT_HELP)
                    .with_detail("location", location)
            }
            None => Error::new(ErrorCode::UpstreamError, message.trim_end()),
        };
        let error = error.with_upstream(Some(self.status.as_u16()), excerpt(&self.body));
        classified(error, self.status, &self.headers)
    }

    pub(crate) fn masked(mut self, masker: &Masker) -> Self {
        masker.headers(&mut self.headers);
        Self { body: body::mask(&mut self.headers, self.body, masker), ..self }
    }
}
