//! What both test binaries share. Every server is a mock on loopback.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use sr_demo::Mock;
use sr_model::{Result, Url};
use sr_transport::{
    Client, ClientBuilder, Credentials, ProxySettings, Request, Resolver, Resolving, Response,
    TrustedHeaders,
};

pub(crate) const TOKEN: &str = "s3cret-token";

pub(crate) fn builder() -> ClientBuilder {
    Client::builder().proxy(ProxySettings::direct()).resolver(Arc::new(Loopback::default()))
}

pub(crate) fn client() -> Client {
    builder().build().unwrap()
}

pub(crate) fn url(mock: &Mock, path: &str) -> Url {
    mock.url(path).parse().unwrap()
}

/// The credentials of an `auth` setting as the configuration file spells it.
pub(crate) fn auth(setting: Value) -> Credentials {
    Credentials::new(&TrustedHeaders::default(), &serde_json::from_value(setting).unwrap()).unwrap()
}

pub(crate) async fn get(mock: &Mock, credentials: &Credentials) -> Result<Response> {
    client().send(Request::get(&url(mock, "/x")).credentials(credentials)).await
}

/// Resolves every name to loopback, and counts the lookups.
#[derive(Default)]
pub(crate) struct Loopback(pub(crate) AtomicUsize);

impl Resolver for Loopback {
    fn resolve<'a>(&'a self, _: &'a str) -> Resolving<'a> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Box::pin(async { Ok(vec![IpAddr::V4(Ipv4Addr::LOCALHOST)]) })
    }
}
