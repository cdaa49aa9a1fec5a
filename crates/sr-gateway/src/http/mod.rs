//! Serving over Streamable HTTP.

mod body;
mod cancel;
mod connections;
mod descriptors;
mod guard;
mod mcp;
mod pages;
mod plain;
mod routes;
mod sessions;
mod shutdown;

use std::convert::Infallible;
use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{CONNECTION, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::GracefulShutdown;
use sr_model::Result;
use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;

use self::body::WatchedBody;
pub(crate) use self::cancel::Cancellable;
use self::connections::{Connections, Place};
pub use self::descriptors::raise_open_file_limit;
use self::mcp::McpEndpoint;
use crate::{Gateway, invalid_config, seconds};

const MAX_HEAD_BYTES: usize = 64 << 10;
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Response = http::Response<BoxBody<Bytes, Infallible>>;

/// A gateway that is listening, with MCP at `/mcp`.
pub struct HttpServer {
    gateway: Gateway,
    listener: TcpListener,
    address: SocketAddr,
}

impl Gateway {
    /// Listens on `address`.
    ///
    /// # Errors
    /// `invalid_config` if the address is taken, or is beyond loopback and nobody must authenticate.
    pub async fn bind(&self, address: SocketAddr) -> Result<HttpServer> {
        if !address.ip().to_canonical().is_loopback() {
            self.make_public()?;
        }
        let refused = |cause| invalid_config(format!("cannot listen on {address}: {cause}"));
        let listener = TcpListener::bind(address).await.map_err(refused)?;
        let address = listener.local_addr().map_err(refused)?;
        self.state().warn_if_open();
        Ok(HttpServer { gateway: self.clone(), listener, address })
    }
}

impl HttpServer {
    /// Where it listens, with the port that the system chose if it was given none.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` completes. `/readyz` then fails, the listener closes after
    /// `drain_delay_seconds`, and calls under way finish.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let (graceful, streams) = (GracefulShutdown::new(), CancellationToken::new());
        let wanted = self.gateway.state().settings.max_connections.get();
        // Dropping it closes every connection that is left.
        let connections = Connections::new(descriptors::connections_allowed(wanted.into()));
        let endpoint = Arc::new(McpEndpoint::new(self.gateway.clone(), &streams));
        let stopping = async {
            shutdown.await;
            shutdown::step_back(&self.gateway, &self.listener).await;
        };
        tokio::select! {
            // Accepting comes first, so that no connection is left waiting at the end.
            biased;
            never = self.accept(&endpoint, &connections, &graceful) => match never {},
            () = stopping => {}
            never = connections.watch(&self.gateway) => match never {},
            never = self.gateway.revive_sources() => match never {},
        }
        let Self { gateway, listener, .. } = self;
        drop(listener);
        connections.wait_for_idle_ones().await;
        let end_streams = async {
            gateway.drain().await;
            streams.cancel();
        };
        let timeout = seconds(gateway.state().settings.drain_seconds);
        let drained = futures::future::join(graceful.shutdown(), end_streams);
        if tokio::time::timeout(timeout, drained).await.is_err() {
            tracing::warn!("calls were still under way after `gateway.drain_seconds`");
            streams.cancel();
        }
    }

    async fn accept(
        &self,
        endpoint: &Arc<McpEndpoint>,
        connections: &Connections,
        graceful: &GracefulShutdown,
    ) -> Infallible {
        loop {
            let Ok((stream, _)) = self.listener.accept().await else {
                // Most likely there is no file descriptor left, until a connection ends.
                connections.close_spare();
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            serve_connection(stream, connections.admit().await, Arc::clone(endpoint), graceful);
        }
    }
}

fn serve_connection(
    stream: TcpStream,
    place: Place,
    endpoint: Arc<McpEndpoint>,
    graceful: &GracefulShutdown,
) {
    let _ = stream.set_nodelay(true);
    let connection = place.connection();
    let service = service_fn(move |request| {
        let (endpoint, busy) = (Arc::clone(&endpoint), connection.begin_request());
        async move {
            let mut response = routes::respond(&endpoint, &busy, request).await;
            if endpoint.gateway.0.health.is_stopping() {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response.map(|body| WatchedBody::new(body, busy)))
        }
    });
    let mut protocol = http1::Builder::new();
    // `Connections` ends idle connections, which saves a timer for each request.
    protocol.header_read_timeout(None).max_buf_size(MAX_HEAD_BYTES);
    place.spawn(graceful.watch(protocol.serve_connection(TokioIo::new(stream), service)));
}

impl fmt::Debug for HttpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpServer").field("address", &self.address).finish_non_exhaustive()
    }
}

fn response(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let mut response = Response::new(Full::new(body.into()).boxed());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

fn json_response(status: StatusCode, json: impl Into<Bytes>) -> Response {
    response(status, "application/json", json)
}

/// A request that is turned away before MCP sees it.
struct Refusal(StatusCode, String);

impl Refusal {
    fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self(status, reason.into())
    }
}
