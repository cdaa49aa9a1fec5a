//! One request, with its bounds.

use std::time::Duration;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, IntoHeaderName};
use http::{HeaderMap, HeaderValue, Method};
use serde_json::Value;
use sr_model::{Limits, Origin, Url};

use crate::Credentials;
use crate::redirect::{Listed, Redirects};

/// The deadline of a request that sets none.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Keeps deadlines within what a clock can count.
const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);

/// A request. By default it follows no redirect, has 30 seconds, and accepts a reply of 16 MiB.
#[must_use]
pub struct Request<'a> {
    pub(crate) method: Method,
    pub(crate) origin: Origin,
    pub(crate) target: String,
    pub(crate) headers: HeaderMap,
    pub(crate) body: Bytes,
    pub(crate) credentials: Option<&'a Credentials>,
    pub(crate) redirects: Redirects,
    pub(crate) listed: Listed<'a>,
    /// It has followed a redirect to where its client certificate must not be shown.
    pub(crate) is_anonymous: bool,
    pub(crate) is_repeatable: bool,
    pub(crate) timeout: Duration,
    pub(crate) timeout_restarts: bool,
    pub(crate) max_bytes: usize,
}

impl<'a> Request<'a> {
    /// A request for a URL.
    pub fn new(method: Method, url: &Url) -> Self {
        Self::at(method, url.origin(), target_of(url))
    }

    /// A GET.
    pub fn get(url: &Url) -> Self {
        Self::new(Method::GET, url)
    }

    /// A POST of a JSON value.
    pub fn post_json(url: &Url, body: &Value) -> Self {
        let json = HeaderValue::from_static("application/json");
        Self::new(Method::POST, url).header(CONTENT_TYPE, json).body(body.to_string())
    }

    /// A request whose percent-encoded `target` (`/path?query`) is sent byte for byte.
    pub fn at(method: Method, origin: &Origin, target: String) -> Self {
        Self {
            method,
            origin: origin.clone(),
            target,
            headers: HeaderMap::new(),
            body: Bytes::new(),
            credentials: None,
            redirects: Redirects::None,
            listed: Listed::default(),
            is_anonymous: false,
            is_repeatable: false,
            timeout: DEFAULT_TIMEOUT,
            timeout_restarts: false,
            max_bytes: Limits::STRICT.max_response_bytes,
        }
    }

    /// Adds a header that is no secret. A credential of the same name replaces it.
    pub fn header(mut self, name: impl IntoHeaderName, value: HeaderValue) -> Self {
        self.headers.append(name, value);
        self
    }

    /// Sets several headers that are no secrets.
    pub fn headers(mut self, headers: HeaderMap) -> Self {
        self.headers.extend(headers);
        self
    }

    /// Sets the body.
    pub fn body(mut self, body: impl Into<Bytes>) -> Self {
        self.body = body.into();
        self
    }

    /// Sends credentials, to this request's origin only, and masks them in the reply.
    pub fn credentials(mut self, credentials: &'a Credentials) -> Self {
        self.credentials = Some(credentials);
        self
    }

    /// Says which redirects it follows.
    pub fn redirects(mut self, redirects: Redirects) -> Self {
        self.redirects = redirects;
        self
    }

    /// Lets a read follow up to `max` redirects to `origins`, as a GET without credentials, body or
    /// headers of its own. Where `Location` repeats a query parameter that is a credential or is
    /// named in `private_query`, that is dropped too.
    pub fn redirects_to(
        mut self,
        origins: &'a [Origin],
        max: usize,
        private_query: Vec<String>,
    ) -> Self {
        self.listed = Listed { origins, max, private_query };
        self
    }

    /// Says whether it does no harm if it arrives twice. Such a request is sent once more, on a new
    /// connection, when a kept-alive one turns out to be closed.
    pub fn repeatable(mut self, is_repeatable: bool) -> Self {
        self.is_repeatable = is_repeatable;
        self
    }

    /// Bounds the whole exchange, from obtaining a token to the reply's last byte.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        (self.timeout, self.timeout_restarts) = (timeout.min(MAX_TIMEOUT), false);
        self
    }

    /// Bounds each silence instead of the whole exchange, for downloads and event streams.
    pub fn idle_timeout(self, timeout: Duration) -> Self {
        Self { timeout_restarts: true, ..self.timeout(timeout) }
    }

    /// Bounds the reply's body, before and after decompression.
    pub fn max_bytes(mut self, max_bytes: usize) -> Self {
        self.max_bytes = max_bytes;
        self
    }
}

fn target_of(url: &Url) -> String {
    match url.query() {
        Some(query) => format!("{}?{query}", url.path()),
        None => url.path().to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_deadline_is_kept_and_an_endless_one_can_be_counted() {
        let url = Url::parse("http://localhost/").unwrap();
        let month = Duration::from_secs(30 * 86_400);
        assert_eq!(Request::get(&url).timeout(month).timeout, month);
        let longest = Request::get(&url).timeout(Duration::MAX).timeout;
        assert!(std::time::Instant::now().checked_add(longest).is_some());
    }
}
