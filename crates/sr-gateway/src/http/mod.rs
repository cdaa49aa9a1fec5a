//! Serving over Streamable HTTP.

mod guard;
mod mcp;
mod plain;
mod routes;
mod sessions;

use std::convert::Infallible;
use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, StatusCode};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use sr_model::Result;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use self::mcp::McpEndpoint;
use crate::{Gateway, invalid_config};

/// How long a connection may be idle, or take over a request's head. It outlasts the minute for
/// which load balancers keep theirs.
const HEAD_PATIENCE: Duration = Duration::from_secs(75);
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
        Ok(HttpServer { gateway: self.clone(), listener, address })
    }
}

impl HttpServer {
    /// Where it listens, with the port that the system chose if it was given none.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `shutdown` completes, and then lets calls under way finish.
    pub async fn serve(self, shutdown: impl Future<Output = ()>) {
        let (connections, streams) = (GracefulShutdown::new(), CancellationToken::new());
        let abandon = CancellationToken::new();
        let _abandoned_on_return = abandon.clone().drop_guard();
        let endpoint = Arc::new(McpEndpoint::new(self.gateway.clone(), &streams));
        tokio::select! {
            () = shutdown => {}
            never = self.accept(&endpoint, &connections, &abandon) => match never {},
            never = self.gateway.revive_sources() => match never {},
        }
        let Self { gateway, listener, .. } = self;
        drop(listener);
        let end_streams = async {
            gateway.drain().await;
            streams.cancel();
        };
        let patience = gateway.state().settings.drain_seconds.duration();
        let drained = futures::future::join(connections.shutdown(), end_streams);
        if tokio::time::timeout(patience, drained).await.is_err() {
            tracing::warn!("calls were still under way after `gateway.drain_seconds`");
            streams.cancel();
        }
    }

    async fn accept(
        &self,
        endpoint: &Arc<McpEndpoint>,
        connections: &GracefulShutdown,
        abandon: &CancellationToken,
    ) -> Infallible {
        let most = self.gateway.state().settings.max_connections.get();
        let slots = Arc::new(Semaphore::new(most.into()));
        let mut protocol = http1::Builder::new();
        protocol
            .timer(TokioTimer::new())
            .header_read_timeout(HEAD_PATIENCE)
            .max_buf_size(MAX_HEAD_BYTES);
        loop {
            let slot = Arc::clone(&slots).acquire_owned().await;
            let Ok((stream, _)) = self.listener.accept().await else {
                // Most likely there is no file descriptor left, until a connection ends.
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            let _ = stream.set_nodelay(true);
            let endpoint = Arc::clone(endpoint);
            let service = service_fn(move |request| {
                let endpoint = Arc::clone(&endpoint);
                async move { Ok::<_, Infallible>(routes::respond(&endpoint, request).await) }
            });
            let connection =
                connections.watch(protocol.serve_connection(TokioIo::new(stream), service));
            tokio::spawn(abandon.child_token().run_until_cancelled_owned(async move {
                let _ = connection.await;
                drop(slot);
            }));
        }
    }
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

fn json_response(status: StatusCode, json: String) -> Response {
    response(status, "application/json", json)
}

/// A request that is turned away before MCP sees it.
struct Refusal(StatusCode, String);

impl Refusal {
    fn new(status: StatusCode, reason: impl Into<String>) -> Self {
        Self(status, reason.into())
    }
}
