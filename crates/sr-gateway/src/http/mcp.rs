//! The `/mcp` endpoint: plain calls are answered at once, and everything else by rmcp.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::request::Parts;
use http::{Method, Request, StatusCode};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::Incoming;
use rmcp::model::InitializeRequestParams;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sr_runtime::Principal;
use tokio_util::sync::CancellationToken;

use super::plain::{Envelope, PlainCall};
use super::sessions::Sessions;
use super::{Refusal, Response};
use crate::call::shows_forms;
use crate::gateway::State;
use crate::handler::{Admitted, Handler};
use crate::{Gateway, Mode, numbers};

const SESSION_ID: &str = "mcp-session-id";
const BODY_PATIENCE: Duration = Duration::from_secs(30);

pub(super) struct McpEndpoint {
    pub(super) gateway: Gateway,
    sessions: Sessions,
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
        let body = numbers::screen(read(body, state.settings.max_request_bytes.get()).await?);
        let envelope = Envelope::parse(&head, &body);

        let mut admitted = Admitted { principal, question: None };
        if let Some(call) = envelope.as_ref().and_then(|e| PlainCall::new(&head, e, session)) {
            match call.answer(&self.gateway, admitted.principal.clone()).await {
                Ok(reply) => return Ok(reply),
                Err(question) => admitted.question = Some(question),
            }
        }
        let opening = envelope.and_then(|envelope| envelope.params("initialize"));
        let opens = match session {
            Some(_) => None,
            None => self.opens_session(state, opening).await,
        };
        // Boxed, so that plain calls do not carry rmcp's large future.
        Ok(Box::pin(self.delegate(head, body, admitted, session.is_some(), opens)).await)
    }

    /// Whether the host of the request's session shows forms, if the request names a session.
    /// Protocol 2026-07-28 has none, and ignores the header.
    fn session(
        &self,
        head: &Parts,
        principal: Option<&Principal>,
    ) -> Result<Option<bool>, Refusal> {
        let Some(id) = session_id(&head.headers).filter(|_| !super::plain::is_stateless(head))
        else {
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
        opening: Option<InitializeRequestParams>,
    ) -> Option<bool> {
        let asks = shows_forms(&opening?.capabilities) && state.settings.elicitation;
        let is_needed = asks || state.settings.mode == Mode::Direct;
        (is_needed && self.sessions.make_room(state.settings.max_sessions).await).then_some(asks)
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
    headers.get(SESSION_ID).map(|id| id.to_str().unwrap_or_default())
}

async fn read(body: Incoming, max_bytes: usize) -> Result<Bytes, Refusal> {
    match tokio::time::timeout(BODY_PATIENCE, Limited::new(body, max_bytes).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(cause)) if cause.is::<LengthLimitError>() => Err(Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the request exceeds {max_bytes} bytes (`gateway.max_request_bytes`)"),
        )),
        Ok(Err(_)) => Err(Refusal::new(StatusCode::BAD_REQUEST, "the request's body broke off")),
        Err(_) => {
            Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request's body came too slowly"))
        }
    }
}
