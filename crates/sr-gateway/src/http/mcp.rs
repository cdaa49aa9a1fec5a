//! The `/mcp` endpoint: plain calls are answered at once, and everything else by rmcp.

use std::sync::Arc;

use bytes::Bytes;
use http::request::Parts;
use http::{HeaderName, Method, Request, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use rmcp::model::InitializeRequestParams;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sr_runtime::Principal;
use tokio_util::sync::CancellationToken;

use super::cancel::Cancellations;
use super::plain::{self, PlainCall};
use super::sessions::Sessions;
use super::{Refusal, Response, body};
use crate::gateway::State;
use crate::handler::{Admitted, Handler};
use crate::message::Message;
use crate::prompt::shows_forms;
use crate::{Gateway, Mode};

static SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");
/// A session keeps its handshake, so a host whose handshake takes more memory than this gets none.
const MAX_HANDSHAKE_BYTES: usize = 128 << 10;

pub(super) struct McpEndpoint {
    pub(super) gateway: Gateway,
    sessions: Sessions,
    cancellations: Cancellations,
    in_session: StreamableHttpService<Handler, LocalSessionManager>,
    sessionless: StreamableHttpService<Handler, NeverSessionManager>,
}

impl McpEndpoint {
    pub(super) fn new(gateway: Gateway, streams: &CancellationToken) -> Self {
        // `Host`, `Origin` and size are checked before rmcp, under settings that can be reloaded.
        let config = |has_sessions| {
            StreamableHttpServerConfig::default()
                .disable_allowed_hosts()
                .with_max_request_body_bytes(usize::MAX)
                .with_json_response(true)
                .with_legacy_session_mode(has_sessions)
                .with_cancellation_token(streams.clone())
        };
        let handlers = {
            let gateway = gateway.clone();
            move || Ok(Handler::new(gateway.clone()))
        };
        let sessions = Sessions::new();
        let manager = Arc::clone(&sessions.manager);
        Self {
            in_session: StreamableHttpService::new(handlers.clone(), manager, config(true)),
            sessionless: StreamableHttpService::new(handlers, Arc::default(), config(false)),
            sessions,
            cancellations: Cancellations::default(),
            gateway,
        }
    }

    pub(super) async fn respond(
        &self,
        state: &State,
        principal: Option<Principal>,
        request: Request<Incoming>,
    ) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        let session = self.session(&head, principal.as_ref())?;
        let (text, room) = body::read(state, principal.as_ref(), body).await?;
        let message = Message::read(&text)
            .map_err(|reason| Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, reason))?;
        // In protocol 2026-07-28 a host cancels by hanging up.
        let cancellable = (!plain::is_stateless(&head))
            .then(|| {
                self.cancellations.note(&message, principal.as_ref(), session_id(&head.headers))
            })
            .flatten();

        let mut admitted = Admitted { principal, cancellable, ..Admitted::default() };
        if let Some(call) = PlainCall::new(&head, &message, session) {
            let _under_way = self.gateway.0.requests.token();
            // A reload may have come while the body was read.
            match call.answer(&self.gateway.state(), &admitted).await {
                Ok(reply) => return Ok(reply),
                Err(unfinished) => admitted.unfinished = Some(unfinished),
            }
        }
        let opens = match session {
            None if head.method == Method::POST => {
                Box::pin(self.opens_session(state, &message, admitted.principal.as_ref())).await
            }
            _ => None,
        };
        let (rest, arguments) = message.split(room);
        admitted.arguments = arguments;
        // Boxed, so that plain calls do not carry rmcp's large future.
        Ok(Box::pin(self.delegate(head, rest.into(), admitted, session.is_some(), opens)).await)
    }

    /// Whether the host of the request's session shows forms, if the request names a session.
    /// Protocol 2026-07-28 has none, and ignores the header.
    fn session(
        &self,
        head: &Parts,
        principal: Option<&Principal>,
    ) -> Result<Option<bool>, Refusal> {
        let Some(id) = session_id(&head.headers).filter(|_| !plain::is_stateless(head)) else {
            return Ok(None);
        };
        let unknown = || Refusal::new(StatusCode::NOT_FOUND, "there is no such session");
        self.sessions.resume(id, principal).map(Some).ok_or_else(unknown)
    }

    /// A session ties a host to one replica, so it gets one only for what needs it: prompts, or
    /// notice of changed tools. The answer is whether that host shows forms.
    async fn opens_session(
        &self,
        state: &State,
        message: &Message<'_>,
        principal: Option<&Principal>,
    ) -> Option<bool> {
        let opening: InitializeRequestParams = message.params("initialize")?;
        let asks = shows_forms(&opening.capabilities) && state.settings.elicitation;
        let is_needed = asks || state.settings.mode == Mode::Direct;
        (is_needed && message.parsed_size <= MAX_HANDSHAKE_BYTES).then_some(())?;
        self.sessions.make_room(principal, state.settings.max_sessions).await.then_some(asks)
    }

    async fn delegate(
        &self,
        mut head: Parts,
        body: Bytes,
        admitted: Admitted,
        is_in_session: bool,
        opens: Option<bool>,
    ) -> Response {
        let principal = admitted.principal.clone();
        head.extensions.insert(admitted);
        let closes =
            session_id(&head.headers).filter(|_| head.method == Method::DELETE).map(String::from);
        let request = Request::from_parts(head, Full::new(body));
        if !is_in_session && opens.is_none() {
            return self.sessionless.handle(request).await;
        }
        let reply = self.in_session.handle(request).await;
        if let (Some(shows_forms), Some(id)) = (opens, session_id(reply.headers())) {
            self.sessions.insert(id, principal.as_ref(), shows_forms);
        }
        if let Some(id) = closes.filter(|_| reply.status().is_success()) {
            self.sessions.remove(&id);
        }
        reply
    }
}

fn session_id(headers: &http::HeaderMap) -> Option<&str> {
    headers.get(&SESSION_ID).map(|id| id.to_str().unwrap_or_default())
}
