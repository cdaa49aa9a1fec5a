//! Where a request may be sent on to, and what stays behind.

use bytes::Bytes;
use http::header::{ACCEPT, LOCATION, RANGE};
use http::{HeaderMap, Method, StatusCode};
use sr_model::{Error, ErrorCode, Origin, Result, Url};

use crate::request::Request;

/// Which redirects a request follows, and at most how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Redirects {
    /// The redirect is the reply. This is for calls.
    None,
    /// A GET or HEAD follows, and leaving the first origin is an error. This is for documents.
    SameOrigin(usize),
    /// A GET or HEAD follows. Credentials and headers stay with the first origin, and HTTPS never
    /// turns into HTTP. This is for public downloads.
    AnyOrigin(usize),
    /// Any method follows a 307 or 308 on its own origin, which asks for the same request at
    /// another path. Any other redirect is the reply. This is for MCP and OPTIMADE.
    Moved(usize),
}

/// Origins to which a read follows redirects, without anything that identifies its sender.
#[derive(Default)]
pub(crate) struct Listed<'a> {
    pub(crate) origins: &'a [Origin],
    pub(crate) max: usize,
    /// The names of query parameters that stay behind, beside those of the credentials.
    pub(crate) private_query: Vec<String>,
}

/// Points `request` at the place that a reply redirects to, if it is to be followed.
pub(crate) fn follow(
    request: &mut Request<'_>,
    status: StatusCode,
    headers: &HeaderMap,
    followed: usize,
) -> Result<Option<Url>> {
    let is_redirect = matches!(status.as_u16(), 301 | 302 | 303 | 307 | 308);
    let Some(location) = headers.get(LOCATION).filter(|_| is_redirect) else {
        return Ok(None);
    };
    let from = request.origin.clone();
    let url = Url::parse(&format!("{from}{}", request.target))
        .and_then(|base| base.join(&String::from_utf8_lossy(location.as_bytes())))
        .map_err(|error| error.context(format_args!("a redirect from {from}")));
    let Some(Step { url, max, is_anonymous }) = step(request, status, url)? else {
        return Ok(None);
    };
    if followed >= max {
        let chain = format_args!("the chain of redirects from {from}");
        return Err(Error::limit(chain, max, "max_redirects"));
    }
    request.target = target_without_echoes(request, &url, is_anonymous);
    if is_anonymous && holds_credential(request) {
        let message = format!("{from} redirects to {} with a credential in the URL", url.origin());
        return Err(Error::new(ErrorCode::NetworkDenied, message));
    }
    request.origin = url.origin().clone();
    if is_anonymous {
        anonymise(request);
    }
    Ok(Some(url))
}

/// A redirect that is to be followed.
struct Step {
    url: Url,
    max: usize,
    is_anonymous: bool,
}

fn step(request: &Request<'_>, status: StatusCode, url: Result<Url>) -> Result<Option<Step>> {
    let from = &request.origin;
    let is_get = matches!(request.method, Method::GET | Method::HEAD);
    let keeps_method = matches!(status.as_u16(), 307 | 308);
    if let (Redirects::SameOrigin(max) | Redirects::AnyOrigin(max), true) =
        (request.redirects, is_get)
    {
        let url = url?;
        let leaves = url.origin() != from;
        let may_leave = matches!(request.redirects, Redirects::AnyOrigin(_))
            && (url.origin().is_secure() || !from.is_secure());
        if leaves && !may_leave {
            let message = format!("{from} redirects to another origin: {url}");
            return Err(Error::new(ErrorCode::NetworkDenied, message)
                .with_help("if you trust that address, use it directly"));
        }
        return Ok(Some(Step { url, max, is_anonymous: leaves }));
    }
    let Ok(url) = url else { return Ok(None) };
    Ok(match request.redirects {
        Redirects::Moved(max) if keeps_method && url.origin() == from => {
            Some(Step { url, max, is_anonymous: false })
        }
        // A body may hold pins, so it never goes along.
        _ if request.listed.origins.contains(url.origin()) && (is_get || !keeps_method) => {
            Some(Step { url, max: request.listed.max, is_anonymous: true })
        }
        _ => None,
    })
}

/// Many servers copy the request's query into `Location`. A credential in it must not reach
/// another origin, nor be sent twice to this one.
fn target_without_echoes(request: &Request<'_>, url: &Url, is_anonymous: bool) -> String {
    let Some(query) = url.query() else { return url.path().to_owned() };
    let signed = request.credentials.map(|credentials| credentials.sign_target(&request.target));
    let sent = signed.as_ref().unwrap_or(&request.target).split_once('?').unwrap_or_default().1;
    let is_private = |name: &str| {
        request.credentials.is_some_and(|all| all.query_names().any(|own| own == name))
            || (is_anonymous && request.listed.private_query.iter().any(|own| own == name))
    };
    let private: Vec<_> =
        form_urlencoded::parse(sent.as_bytes()).filter(|(name, _)| is_private(name)).collect();
    let is_echo =
        |pair: &str| form_urlencoded::parse(pair.as_bytes()).any(|pair| private.contains(&pair));
    match query.split('&').filter(|pair| !is_echo(pair)).collect::<Vec<_>>().as_slice() {
        [] => url.path().to_owned(),
        kept => format!("{}?{}", url.path(), kept.join("&")),
    }
}

/// A credential in the path, or under another name in the query, cannot just be left out.
fn holds_credential(request: &Request<'_>) -> bool {
    request.credentials.is_some_and(|all| all.masker().occurs_in(request.target.as_bytes()))
}

/// Leaves a plain download: no credential, body or header of the sender's own.
fn anonymise(request: &mut Request<'_>) {
    let headers = std::mem::take(&mut request.headers);
    let kept = [ACCEPT, RANGE].map(|name| Some((name.clone(), headers.get(name)?.clone())));
    request.headers.extend(kept.into_iter().flatten());
    (request.credentials, request.is_anonymous, request.body) = (None, true, Bytes::new());
    if request.method != Method::HEAD {
        request.method = Method::GET;
    }
}
