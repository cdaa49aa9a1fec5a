//! Where a request may be sent on to, and what stays behind.

use http::header::LOCATION;
use http::{HeaderMap, Method, StatusCode};
use sr_model::{Error, ErrorCode, Result, Url};

use crate::request::{Request, target_of};

/// Which redirects a request follows, and at most how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Redirects {
    /// The redirect is the reply. This is for calls.
    None,
    /// Leaving the first origin is an error. This is for documents.
    SameOrigin(usize),
    /// Credentials and headers stay with the first origin, and HTTPS never turns into HTTP.
    /// This is for public downloads.
    AnyOrigin(usize),
}

/// Points `request` at the place that a reply redirects to, if it is to be followed.
pub(crate) fn follow(
    request: &mut Request<'_>,
    status: StatusCode,
    headers: &HeaderMap,
    followed: usize,
) -> Result<Option<Url>> {
    let (max, may_leave) = match request.redirects {
        Redirects::None => return Ok(None),
        Redirects::SameOrigin(max) => (max, false),
        Redirects::AnyOrigin(max) => (max, true),
    };
    let redirected = matches!(status.as_u16(), 301 | 302 | 303 | 307 | 308)
        && matches!(request.method, Method::GET | Method::HEAD);
    let Some(location) = headers.get(LOCATION).filter(|_| redirected) else {
        return Ok(None);
    };
    let from = &request.origin;
    let url = Url::parse(&format!("{from}{}", request.target))?
        .join(&String::from_utf8_lossy(location.as_bytes()))
        .map_err(|error| error.context(format_args!("a redirect from {from}")))?;
    if url.origin() != from {
        if !may_leave || (from.is_secure() && !url.origin().is_secure()) {
            let message = format!("{from} redirects to another origin: {url}");
            return Err(Error::new(ErrorCode::NetworkDenied, message)
                .with_help("if you trust that address, use it directly"));
        }
        request.credentials = None;
        request.headers.clear();
    }
    if followed >= max {
        return Err(Error::limit(
            format_args!("the chain of redirects from {from}"),
            max,
            "max_redirects",
        ));
    }
    (request.origin, request.target) = (url.origin().clone(), target_of(&url));
    Ok(Some(url))
}
