//! Opens connections. Every address that is dialled for a request is checked here first.

use std::future::{Future, Ready, ready};
use std::io::{self, IoSlice};
use std::net::{IpAddr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};
use std::time::Duration;

use http::uri::Scheme;
use http::{Extensions, Uri};
use hyper_util::client::legacy::connect::dns::Name;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tower_service::Service;

use crate::address::{AddressPolicy, Resolver, unbracketed};
use crate::failure::invalid_config;
use crate::proxy::Proxies;
use crate::tls::Tls;

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The pool may finish a connection after its request has gone, so it needs a deadline of its own.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) struct Dialer {
    pub(crate) policy: AddressPolicy,
    pub(crate) resolver: Arc<dyn Resolver>,
    pub(crate) proxies: Proxies,
    pub(crate) tls: Tls,
}

impl Dialer {
    async fn connect(&self, destination: &Uri, is_anonymous: bool) -> Result<Stream, BoxError> {
        let Some(proxy) = self.proxies.route(destination) else {
            return self.dial(destination, &self.policy, is_anonymous).await;
        };
        self.policy.check_proxied(host(destination))?;
        if !matches!(proxy.uri().scheme_str(), Some("http" | "https")) {
            return Err(invalid_config("only http and https proxies are supported").into());
        }
        // The proxy is named by local configuration, so the address policy is not about it.
        let stream = self.dial(proxy.uri(), &AddressPolicy::default(), false).await?;
        if destination.scheme() == Some(&Scheme::HTTP) {
            return Ok(Stream { forwards: true, ..stream });
        }
        let mut tunnel = Tunnel::new(proxy.uri().clone(), Given(Some(TokioIo::new(stream))));
        if let Some(credentials) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credentials.clone());
        }
        let stream = tunnel.call(destination.clone()).await?.into_inner();
        self.secure(destination, stream, is_anonymous).await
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
        let stream = Stream::new(tcp.call(uri.clone()).await?.into_inner());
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
        Ok(Stream::new(self.tls.connector(is_anonymous)?.connect(name, stream).await?))
    }
}

fn host(uri: &Uri) -> &str {
    unbracketed(uri.host().unwrap_or_default())
}

/// A [`Dialer`] as the connection pool wants it.
#[derive(Clone)]
pub(crate) struct Connector {
    pub(crate) dialer: Arc<Dialer>,
    /// Its connections show no client certificate.
    pub(crate) is_anonymous: bool,
}

impl Service<Uri> for Connector {
    type Response = TokioIo<Stream>;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, BoxError>> + Send>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, destination: Uri) -> Self::Future {
        let Self { dialer, is_anonymous } = self.clone();
        Box::pin(async move {
            let connecting = dialer.connect(&destination, is_anonymous);
            Ok(TokioIo::new(tokio::time::timeout(CONNECT_TIMEOUT, connecting).await??))
        })
    }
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

trait Io: AsyncRead + AsyncWrite + Send {}

impl<T: AsyncRead + AsyncWrite + Send> Io for T {}

/// TCP under any number of TLS layers.
pub(crate) struct Stream {
    io: Pin<Box<dyn Io>>,
    /// The peer is a forwarding proxy, which needs absolute request targets.
    forwards: bool,
}

impl Stream {
    fn new(io: impl Io + 'static) -> Self {
        Self { io: Box::pin(io), forwards: false }
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.forwards).extra(Reuse::default())
    }
}

/// Travels with a connection, and says whether it has carried a reply before.
#[derive(Clone, Default)]
pub(crate) struct Reuse(Arc<AtomicBool>);

impl Reuse {
    pub(crate) fn note_reply(reply: &Extensions) {
        if let Some(Self(has_answered)) = reply.get() {
            has_answered.store(true, Ordering::Relaxed);
        }
    }

    pub(crate) fn was_kept_alive(connection: &Connected) -> bool {
        let mut extras = Extensions::new();
        connection.get_extras(&mut extras);
        extras.get().is_some_and(|Self(has_answered)| has_answered.load(Ordering::Relaxed))
    }
}

impl AsyncRead for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_read(cx, buffer)
    }
}

impl AsyncWrite for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.io.as_mut().poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.io.as_mut().poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.io.as_mut().poll_shutdown(cx)
    }
}
