//! The gateway as rmcp's server sees it.

use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitResult, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use sr_runtime::{ApprovalRequest, Principal};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::approval::{self, Consent};
use crate::call::{Caller, Step, shows_forms};
use crate::reply::Reply;
use crate::{Gateway, Mode, tools};

const UNKNOWN_STATE: &str = "the `requestState` is used, has expired or belongs to another call; \
    nothing was sent, so make the call anew";

/// What the HTTP server has found out about a request before rmcp gets it.
#[derive(Clone)]
pub(crate) struct Admitted {
    pub(crate) principal: Option<Principal>,
    /// The question that a first start of the call has already raised.
    pub(crate) question: Option<Box<ApprovalRequest>>,
}

/// Serves one session, or one request where there are no sessions.
pub(crate) struct Handler {
    gateway: Gateway,
    ended: CancellationToken,
    _end: DropGuard,
}

impl Handler {
    pub(crate) fn new(gateway: Gateway) -> Self {
        let ended = CancellationToken::new();
        Self { gateway, _end: ended.clone().drop_guard(), ended }
    }

    fn admitted(&self, context: &RequestContext<RoleServer>) -> Admitted {
        match context.extensions.get::<Parts>() {
            Some(request) => {
                let nobody = Admitted { principal: None, question: None };
                request.extensions.get().cloned().unwrap_or(nobody)
            }
            None => Admitted {
                principal: self.gateway.state().settings.principal.clone(),
                question: None,
            },
        }
    }

    async fn call(
        &self,
        mut params: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _under_way = self.gateway.0.requests.token();
        let Admitted { principal, mut question } = self.admitted(context);
        let has_round_trips = context.protocol_version().is_some_and(|v| !v.has_initialize());
        let can_ask = context.client_capabilities().is_some_and(|given| shows_forms(&given));
        let mut consent = match (can_ask, has_round_trips) {
            (false, _) => Consent::Unavailable,
            (true, false) => Consent::Askable,
            (true, true) => {
                Consent::returned(params.request_state.take(), params.input_responses.take())
            }
        };
        params.meta = Some(context.meta.clone());
        // A call asks only while its consent is `Askable`, so this runs twice at most.
        loop {
            if let Some(question) = question.take() {
                if matches!(consent, Consent::Returned { .. }) {
                    return Err(ErrorData::invalid_params(UNKNOWN_STATE, None));
                }
                if has_round_trips {
                    return Ok(match self.gateway.round_trip(&question).await {
                        Ok(asking) => asking.into(),
                        Err(error) => Reply::failure(&error).into_result().into(),
                    });
                }
                consent = Consent::prompted(&question, self.prompt(&question, context).await);
            }
            let caller = Caller { principal: principal.clone(), consent: consent.clone() };
            match self.gateway.call_tool(params.clone(), caller).await? {
                Step::Done(reply) => return Ok(reply.into_result().into()),
                Step::Ask(asked) => question = Some(asked),
            }
        }
    }

    async fn prompt(
        &self,
        question: &ApprovalRequest,
        context: &RequestContext<RoleServer>,
    ) -> Option<ElicitResult> {
        let patience = self.gateway.state().settings.approval_seconds.duration();
        let asking = context
            .peer
            .create_elicitation_with_timeout(approval::prompt(question), Some(patience));
        self.gateway.0.draining.run_until_cancelled(asking).await?.ok()
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        let about = ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("schemarouter", env!("CARGO_PKG_VERSION")));
        match self.gateway.state().settings.mode {
            Mode::Router => about.with_instructions(tools::router::INSTRUCTIONS),
            Mode::Direct => about,
        }
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let state = self.gateway.state();
        let view = state.router.view(self.admitted(&context).principal);
        let cursor = request.and_then(|request| request.cursor);
        let list = move || match state.settings.mode {
            Mode::Router => tools::router::list(&view),
            Mode::Direct => state.direct.list(&state, &view, cursor.as_deref()),
        };
        let listed = tokio::task::spawn_blocking(list).await;
        listed.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let result = context.ct.run_until_cancelled(self.call(params, &context)).await;
        result.unwrap_or_else(|| Err(ErrorData::internal_error("the call was cancelled", None)))
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let mut changes = self.gateway.changes();
        let notify = async move {
            while changes.next().await && context.peer.notify_tool_list_changed().await.is_ok() {}
        };
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(notify));
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let mut changes = self.gateway.changes();
        let notify = async {
            while changes.next().await {
                // The sink drops what the host did not subscribe to.
                let _ = context.sink().notify_tool_list_changed().await;
            }
        };
        tokio::select! {
            () = notify => Ok(()),
            () = context.cancelled() => Ok(()),
        }
    }
}
