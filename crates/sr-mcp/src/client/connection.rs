//! rmcp's client over either transport, with everything turned off that would send twice.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ClientCapabilities,
    ClientConfig, ClientRequest, GetExtensions, Implementation, ListToolsRequest,
    PaginatedRequestParams, ProtocolVersion, RequestId,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, PeerRequestOptions, RunningService};
use rmcp::transport::Transport;
use rmcp::{ErrorData, Peer, RoleClient, ServiceError};
use serde_json::{Map, Value};
use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_ports::{BoxFuture, TraceParent};
use sr_resolve::parse_json;
use sr_transport::Masker;
use tokio::sync::Mutex;

use super::factory::Client;
use super::receipt::Receipt;
use super::{failure, message};

/// How long rmcp waits for an answer to `server/discover` before it sends `initialize`.
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// What a transport knows about its other end.
pub(super) trait Remote: Send + Sync + 'static {
    fn is_alive(&self) -> bool;

    fn masker(&self) -> Masker;

    /// Learns from a JSON-RPC error.
    fn note_error(&self, _error: &ErrorData) {}

    /// Why the connection ended, for a request that was a tool call and was sent, or for another.
    fn exit_error(&self, _is_sent_call: bool) -> BoxFuture<'_, Error> {
        Box::pin(async { failure::disconnected() })
    }

    fn stop(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// How a connection starts.
#[derive(Clone, Copy)]
pub(super) enum Opening {
    /// With `server/discover`, and then `initialize` if the server does not know that.
    Probe,
    /// With `initialize`.
    Initialize,
    /// With `server/discover`, however long that takes.
    Discover,
}

pub(super) struct Connection<R> {
    peer: Peer<RoleClient>,
    service: Mutex<RunningService<RoleClient, ClientConfig>>,
    remote: Arc<R>,
}

impl<R: Remote> Connection<R> {
    /// A server that is slow to start reads the probe after rmcp has given up on it. It then
    /// speaks the new revision and refuses `initialize`, so it is asked again.
    pub(super) async fn open<T: Transport<RoleClient> + 'static>(
        transport: impl Fn() -> T,
        remote: R,
        opening: Opening,
    ) -> Result<Box<dyn Client>> {
        let (remote, started) = (Arc::new(remote), Instant::now());
        match Self::shake_hands(transport(), Arc::clone(&remote), opening).await {
            Err(refusal)
                if matches!(opening, Opening::Probe)
                    && refusal.code() == ErrorCode::UpstreamError
                    && started.elapsed() >= PROBE_TIMEOUT =>
            {
                Self::shake_hands(transport(), remote, Opening::Discover).await.or(Err(refusal))
            }
            settled => settled,
        }
    }

    /// Declares no capability: a server can ask this client for no roots, samples or input.
    async fn shake_hands(
        transport: impl Transport<RoleClient> + 'static,
        remote: Arc<R>,
        opening: Opening,
    ) -> Result<Box<dyn Client>> {
        let identity = Implementation::new("schemarouter", env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), identity)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        let lifecycle = match opening {
            Opening::Initialize => ClientLifecycleMode::Initialize,
            Opening::Discover => ClientLifecycleMode::Discover { preferred_versions },
            Opening::Probe => {
                ClientLifecycleMode::Auto { preferred_versions, legacy_version: None }
            }
        };
        match config.serve_with_lifecycle(transport, lifecycle).await {
            Ok(service) => {
                let peer = service.peer().clone();
                Ok(Box::new(Self { peer, service: Mutex::new(service), remote }))
            }
            Err(_) if !remote.is_alive() => Err(remote.exit_error(false).await),
            Err(cause) => Err(failure::handshake(cause, &remote.masker())),
        }
    }

    /// Goes below rmcp's helpers, which cache lists and repeat calls.
    async fn request(&self, mut request: ClientRequest, is_read: bool) -> Result<Bytes> {
        let is_call = matches!(request, ClientRequest::CallToolRequest(_));
        let receipt = Receipt::new(!is_read);
        request.extensions_mut().insert(receipt.clone());
        let reply = async {
            let options = PeerRequestOptions::no_options();
            let handle = self.peer.send_request_with_option(request, options).await?;
            let mut pending = Pending { peer: &self.peer, id: Some(handle.id.clone()) };
            let reply = handle.await_response().await;
            pending.id = None;
            reply
        };
        let reply = tokio::select! {
            biased;
            error = receipt.failure() => return Err(error),
            reply = reply => reply,
        };
        match reply {
            Ok(result) => Ok(message::result(result)),
            Err(ServiceError::McpError(error)) => {
                self.remote.note_error(&error);
                Err(failure::answered(error, is_call, &self.remote.masker()))
            }
            Err(_) => {
                let is_sent_call = is_call && receipt.outcome() != Outcome::NotSent;
                Err(self.remote.exit_error(is_sent_call).await.with_outcome(receipt.outcome()))
            }
        }
    }
}

fn parsed(result: &[u8]) -> Result<Value> {
    parse_json(result).map(|parsed| parsed.value).map_err(|_| {
        Error::new(ErrorCode::InvalidResponse, "the MCP server's answer is not JSON")
            .with_outcome(Outcome::Unknown)
    })
}

impl<R: Remote> Client for Connection<R> {
    fn list_tools<'a>(&'a self, cursor: Option<&'a str>) -> BoxFuture<'a, Result<Value>> {
        let params = PaginatedRequestParams::default().with_cursor(cursor.map(String::from));
        let reply = self.request(ListToolsRequest::with_param(params).into(), true);
        Box::pin(async { parsed(&reply.await?) })
    }

    fn call_tool<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a Map<String, Value>,
    ) -> BoxFuture<'a, Result<Value>> {
        Box::pin(async { parsed(&self.call_tool_text(name, arguments, false, None).await?) })
    }

    fn call_tool_text<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a Map<String, Value>,
        is_read: bool,
        trace_parent: Option<TraceParent>,
    ) -> BoxFuture<'a, Result<Bytes>> {
        let params = CallToolRequestParams::new(name.to_owned()).with_arguments(arguments.clone());
        let mut request = CallToolRequest::new(params);
        if let Some(parent) = trace_parent {
            request.params.meta.get_or_insert_default().set_traceparent(parent.to_string());
            // The HTTP transport repeats it as a header, for proxies and web frameworks.
            request.extensions.insert(parent);
        }
        Box::pin(self.request(request.into(), is_read))
    }

    fn is_open(&self) -> bool {
        self.remote.is_alive() && !self.peer.is_transport_closed()
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let _ = self.service.lock().await.close_with_timeout(CLOSE_TIMEOUT).await;
            self.remote.stop().await;
        })
    }
}

/// Tells the server, and rmcp's table of open requests, when a caller stops waiting.
struct Pending<'a> {
    peer: &'a Peer<RoleClient>,
    id: Option<RequestId>,
}

impl Drop for Pending<'_> {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.take(), tokio::runtime::Handle::try_current()) {
            let (peer, params) =
                (self.peer.clone(), CancelledNotificationParam::new(Some(id), None));
            runtime.spawn(async move { peer.notify_cancelled(params).await });
        }
    }
}
