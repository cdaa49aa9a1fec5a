//! Requests and responses, as the pages use them.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http::{StatusCode, request};
use maud::Markup;
use sr_model::{Error, ErrorCode};
use sr_toolbox::Toolbox;

use crate::console::Parts;

/// How long a person has at a provider's pages.
pub(crate) const FLOW_SECONDS: u32 = 15 * 60;

const PROTECTIONS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    // Under `no-referrer`, a browser would hide the origin of our own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub(crate) type Response = http::Response<Bytes>;

/// One request.
pub(crate) struct Visit {
    pub(crate) console: Arc<Parts>,
    pub(crate) toolbox: Toolbox,
    pub(crate) head: request::Parts,
    pub(crate) query: Fields,
    pub(crate) form: Fields,
}

impl Visit {
    /// The origin of the console's pages. On loopback, the gateway has checked `Host`.
    pub(crate) fn origin(&self) -> String {
        let host = self.head.headers.get(header::HOST).and_then(|host| host.to_str().ok());
        match self.console.is_local() {
            true => format!("http://{}", host.unwrap_or_default()),
            false => self.console.links.origin().to_owned(),
        }
    }
}

/// The fields of a query or a form.
#[derive(Clone, Default)]
pub(crate) struct Fields(Vec<(String, String)>);

impl Fields {
    pub(crate) fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    /// The first value of that name without the spaces around it, or else nothing.
    pub(crate) fn get(&self, name: &str) -> &str {
        self.0.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value.trim())
    }

    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn number(&self, name: &str) -> usize {
        self.get(name).parse().unwrap_or(0)
    }
}

/// `path` with a query of those fields that have a value.
pub(crate) fn link<'a>(path: &str, fields: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let given = fields.into_iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}

/// Why a request gets no other page.
pub(crate) struct Problem {
    pub(crate) status: StatusCode,
    pub(crate) title: &'static str,
    pub(crate) detail: String,
}

impl Problem {
    pub(crate) fn forbidden(title: &'static str, detail: impl Into<String>) -> Self {
        Self { status: StatusCode::FORBIDDEN, title, detail: detail.into() }
    }

    pub(crate) fn invalid(title: &'static str, detail: impl Into<String>) -> Self {
        Self { status: StatusCode::BAD_REQUEST, title, detail: detail.into() }
    }

    pub(crate) fn not_found(title: &'static str, detail: impl Into<String>) -> Self {
        Self { status: StatusCode::NOT_FOUND, title, detail: detail.into() }
    }

    pub(crate) fn titled(self, title: &'static str) -> Self {
        Self { title, ..self }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.code() {
            ErrorCode::LoginRequired | ErrorCode::InvalidResponse => StatusCode::FORBIDDEN,
            ErrorCode::InvalidArguments => StatusCode::BAD_REQUEST,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self { status, title: "That did not work", detail: explained(&error) }
    }
}

/// An error's message, and its help if it has any.
pub(crate) fn explained(error: &Error) -> String {
    let help = error.help().map(|help| format!("; {help}")).unwrap_or_default();
    format!("{}{help}", error.message())
}

/// Every response is made here, and so has every protection.
pub(crate) fn response(status: StatusCode, media_type: &'static str, body: Bytes) -> Response {
    let mut response = Response::new(body);
    *response.status_mut() = status;
    for (name, value) in PROTECTIONS.into_iter().chain([("content-type", media_type)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub(crate) fn html(status: StatusCode, page: Markup) -> Response {
    response(status, "text/html; charset=utf-8", page.into_string().into())
}

pub(crate) fn see_other(url: &str, cookies: impl IntoIterator<Item = HeaderValue>) -> Response {
    let mut response = response(StatusCode::SEE_OTHER, "text/plain", Bytes::new());
    let headers = response.headers_mut();
    headers.extend(url.parse::<HeaderValue>().ok().map(|url| (header::LOCATION, url)));
    for cookie in cookies {
        headers.append(header::SET_COOKIE, cookie);
    }
    response
}

/// Does work whose cost grows with foreign data, on a thread where it holds up no call.
pub(crate) async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Problem> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|_| Error::new(ErrorCode::Cancelled, "the page was cut short").into())
}
