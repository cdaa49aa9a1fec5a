//! Opens connections. Every address that is dialled for a request is checked here first.

use std::future::{Ready, ready};
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use http::uri::Scheme;
use http::{HeaderValue, Uri};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tower_service::Service;

use crate::address::{AddressPolicy, Resolver, unbracketed};
use crate::failure::invalid_config;
use crate::proxy::Proxies;
use crate::tls::Tls;

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// However much time a request has, connecting gets no more than this.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);

/// TCP under any number of TLS layers.
pub(crate) type Stream = Pin<Box<dyn Io>>;

pub(crate) trait Io: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Io for T {}

/// Who reads the requests on a connection.
pub(crate) enum Route {
    /// The upstream, perhaps through a tunnel. It must not learn the proxy's login.
    Direct,
    /// A forwarding proxy, which needs absolute targets.
    Forwarded { login: Option<HeaderValue> },
}

pub(crate) struct Dialer {
    pub(crate) policy: AddressPolicy,
    pub(crate) resolver: Arc<dyn Resolver>,
    pub(crate) proxies: Proxies,
    pub(crate) tls: Tls,
}

impl Dialer {
    pub(crate) async fn connect(
        &self,
        destination: &Uri,
        is_anonymous: bool,
    ) -> Result<(Stream, Route), BoxError> {
        tokio::time::timeout(CONNECT_TIMEOUT, self.reach(destination, is_anonymous)).await?
    }

    async fn reach(
        &self,
        destination: &Uri,
        is_anonymous: bool,
    ) -> Result<(Stream, Route), BoxError> {
        let Some(proxy) = self.proxies.route(destination) else {
            return Ok((self.dial(destination, &self.policy, is_anonymous).await?, Route::Direct));
        };
        self.policy.check_proxied(host(destination))?;
        if !matches!(proxy.uri().scheme_str(), Some("http" | "https")) {
            return Err(invalid_config("only http and https proxies are supported").into());
        }
        // The proxy is named by local configuration, so the address policy is not about it.
        let stream = self.dial(proxy.uri(), &AddressPolicy::default(), false).await?;
        if destination.scheme() == Some(&Scheme::HTTP) {
            return Ok((stream, Route::Forwarded { login: proxy.basic_auth().cloned() }));
        }
        let mut tunnel = Tunnel::new(proxy.uri().clone(), Given(Some(TokioIo::new(stream))));
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let stream = tunnel.call(destination.clone()).await?.into_inner();
        Ok((self.secure(destination, stream, is_anonymous).await?, Route::Direct))
    }

    async fn dial(
        &self,
        uri: &Uri,
        policy: &AddressPolicy,
        is_anonymous: bool,
    ) -> Result<Stream, BoxError> {
        let addresses = self.permitted_addresses(host(uri), policy).await?;
        let mut tcp = HttpConnector::new_with_resolver(Checked(addresses));
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let stream = Box::pin(tcp.call(uri.clone()).await?.into_inner());
        self.secure(uri, stream, is_anonymous).await
    }

    async fn permitted_addresses(
        &self,
        host: &str,
        policy: &AddressPolicy,
    ) -> Result<Vec<IpAddr>, BoxError> {
        policy.check_before_lookup(host)?;
        let mut addresses = match host.parse() {
            Ok(literal) => vec![literal],
            Err(_) => self.resolver.resolve(host).await?,
        };
        let mut refusal = None;
        addresses.retain(|&ip| policy.check(host, ip).map_err(|why| refusal = Some(why)).is_ok());
        match refusal {
            Some(refusal) if addresses.is_empty() => Err(refusal.into()),
            _ => Ok(addresses),
        }
    }

    async fn secure(
        &self,
        uri: &Uri,
        stream: Stream,
        is_anonymous: bool,
    ) -> Result<Stream, BoxError> {
        if uri.scheme() == Some(&Scheme::HTTP) {
            return Ok(stream);
        }
        let name = ServerName::try_from(host(uri).to_owned())?;
        Ok(Box::pin(self.tls.connector(is_anonymous)?.connect(name, stream).await?))
    }
}

fn host(uri: &Uri) -> &str {
    unbracketed(uri.host().unwrap_or_default())
}

/// Answers the TCP connector's lookup with the addresses that were checked, so there is no second
/// lookup for a name server to answer differently.
#[derive(Clone)]
struct Checked(Vec<IpAddr>);

impl Service<Name> for Checked {
    type Response = std::vec::IntoIter<SocketAddr>;
    type Error = io::Error;
    type Future = Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Name) -> Self::Future {
        let sockets: Vec<_> = self.0.iter().map(|&ip| SocketAddr::new(ip, 0)).collect();
        ready(Ok(sockets.into_iter()))
    }
}

/// Hands a tunnel the connection that is already open to its proxy.
struct Given(Option<TokioIo<Stream>>);

impl Service<Uri> for Given {
    type Response = TokioIo<Stream>;
    type Error = io::Error;
    type Future = Ready<io::Result<Self::Response>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        ready(self.0.take().ok_or(io::ErrorKind::NotConnected.into()))
    }
}
