//! rmcp's client over either transport, with everything turned off that would send twice.

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ClientCapabilities,
    ClientConfig, ClientRequest, GetExtensions, Implementation, ListToolsRequest,
    PaginatedRequestParams, ProtocolVersion, RequestId,
};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, PeerRequestOptions, RunningService};
use rmcp::transport::Transport;
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Map, Value};
use sr_model::{Error, Result};
use sr_ports::BoxFuture;
use sr_transport::Masker;
use tokio::sync::Mutex;

use super::message::{self, Receipt};
use super::{Client, failure};

/// What a transport knows about its other end.
pub(super) trait Remote: Send + Sync + 'static {
    fn is_alive(&self) -> bool;

    fn masker(&self) -> Masker;

    /// Why the connection ended, as far as can be told.
    fn obituary(&self) -> BoxFuture<'_, Error> {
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
}

pub(super) struct Connection<R> {
    peer: Peer<RoleClient>,
    service: Mutex<RunningService<RoleClient, ClientConfig>>,
    remote: R,
}

impl<R: Remote> Connection<R> {
    /// Declares no capability: a server can ask this client for no roots, samples or input.
    pub(super) async fn open(
        transport: impl Transport<RoleClient> + 'static,
        remote: R,
        opening: Opening,
    ) -> Result<Box<dyn Client>> {
        let identity = Implementation::new("schemarouter", env!("CARGO_PKG_VERSION"));
        let config = ClientConfig::new(ClientCapabilities::default(), identity)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let lifecycle = match opening {
            Opening::Initialize => ClientLifecycleMode::Initialize,
            Opening::Probe => ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::V_2026_07_28],
                legacy_version: None,
            },
        };
        match config.serve_with_lifecycle(transport, lifecycle).await {
            Ok(service) => {
                let peer = service.peer().clone();
                Ok(Box::new(Self { peer, service: Mutex::new(service), remote }))
            }
            Err(_) if !remote.is_alive() => Err(remote.obituary().await),
            Err(cause) => Err(failure::handshake(cause, &remote.masker())),
        }
    }

    /// Goes below rmcp's helpers, which cache lists and repeat calls.
    async fn request(&self, mut request: ClientRequest) -> Result<Value> {
        let receipt = Receipt::default();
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
            Ok(result) => message::result(result),
            Err(ServiceError::McpError(error)) => {
                Err(failure::answered(error, &self.remote.masker()))
            }
            Err(_) => Err(self.remote.obituary().await.with_outcome(receipt.outcome())),
        }
    }
}

impl<R: Remote> Client for Connection<R> {
    fn list_tools<'a>(&'a self, cursor: Option<&'a str>) -> BoxFuture<'a, Result<Value>> {
        let params = PaginatedRequestParams::default().with_cursor(cursor.map(String::from));
        Box::pin(self.request(ListToolsRequest::with_param(params).into()))
    }

    fn call_tool<'a>(
        &'a self,
        name: &'a str,
        arguments: &'a Map<String, Value>,
    ) -> BoxFuture<'a, Result<Value>> {
        let params = CallToolRequestParams::new(name.to_owned()).with_arguments(arguments.clone());
        Box::pin(self.request(CallToolRequest::new(params).into()))
    }

    fn is_open(&self) -> bool {
        self.remote.is_alive() && !self.peer.is_transport_closed()
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(async {
            let patience = std::time::Duration::from_secs(1);
            let _ = self.service.lock().await.close_with_timeout(patience).await;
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
