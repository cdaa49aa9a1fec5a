//! Keeps web pages out. A page can reach loopback by a name that it controls, or from its own origin.

use std::net::IpAddr;

use http::header::{HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, StatusCode};

use super::Refusal;
use crate::GatewaySettings;

/// The request's `Host`, if this gateway goes by it.
pub(super) fn host(
    headers: &HeaderMap,
    settings: &GatewaySettings,
    is_public: bool,
) -> Result<Authority, Refusal> {
    let mut given = headers.get_all(HOST).iter();
    let host = given.next().filter(|_| given.next().is_none());
    let host = host.and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_ours = |host: &Authority| {
        let name = host.host();
        let public = settings.public_url.as_ref().map(|url| url.origin().host());
        let mut names =
            settings.allowed_hosts.iter().map(String::as_str).chain(public).chain(["localhost"]);
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
        address.is_ok_and(|address| is_public || address.is_loopback())
            || names.any(|ours| {
                ours.eq_ignore_ascii_case(name) || ours.eq_ignore_ascii_case(host.as_str())
            })
    };
    host.filter(|host| !host.as_str().contains('@') && is_ours(host)).ok_or_else(|| {
        Refusal::new(StatusCode::FORBIDDEN, "the Host is not allowed (`gateway.allowed_hosts`)")
    })
}

/// The request's `Origin`, if it is another one that is allowed.
pub(super) fn foreign_origin(
    headers: &HeaderMap,
    settings: &GatewaySettings,
    host: &Authority,
) -> Result<Option<HeaderValue>, Refusal> {
    let mut foreign = None;
    for value in headers.get_all(ORIGIN) {
        let origin = value.to_str().unwrap_or_default();
        let authority = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
        if authority.is_some_and(|authority| host == authority) {
            continue;
        }
        let is_listed = |ours: &String| ours.trim_end_matches('/').eq_ignore_ascii_case(origin);
        if !settings.allowed_origins.iter().any(is_listed) {
            let reason = "the Origin is not allowed (`gateway.allowed_origins`)";
            return Err(Refusal::new(StatusCode::FORBIDDEN, reason));
        }
        foreign = Some(value.clone());
    }
    Ok(foreign)
}
