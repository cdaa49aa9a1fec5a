//! The gateway as rmcp's server sees it.

use std::sync::Arc;

use http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequestParams, ElicitResult, ElicitationAction,
    Implementation, ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
    SubscriptionFilter,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use sr_runtime::Principal;
use sr_toolbox::{Consent, Question, Reply, Request, Step};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::http::Cancellable;
use crate::link::{self, Link};
use crate::message::Arguments;
use crate::{Gateway, progress, prompt, reply, seconds, trace};

const UNKNOWN_STATE: &str = "the `requestState` is used, has expired or belongs to another call; \
    nothing was sent, so make the call anew";

/// What the transport has found out about a request before rmcp gets it.
#[derive(Clone, Default)]
pub(crate) struct Admitted {
    pub(crate) principal: Option<Principal>,
    /// Those of a `tools/call`, which were taken out of the message.
    pub(crate) arguments: Option<Arc<Arguments>>,
    /// How far a first start of the call has got.
    pub(crate) unfinished: Option<Unfinished>,
    pub(crate) cancellable: Option<Arc<Cancellable>>,
}

/// A call that stopped before anything was sent, for want of something that its person can give.
#[derive(Clone)]
pub(crate) enum Unfinished {
    /// Their approval.
    Asked(Box<Question>),
    /// Their own account, by the [`Link`] in this failure.
    Unconnected(Box<Reply>),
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

    async fn call(
        &self,
        mut params: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let _under_way = self.gateway.0.requests.token();
        let Admitted { principal, arguments, mut unfinished, cancellable } = admitted(context);
        let Some(arguments) = arguments else {
            return Err(ErrorData::invalid_params("the request's members are ambiguous", None));
        };
        let has_round_trips = context.protocol_version().is_some_and(|v| !v.has_initialize());
        let can_ask =
            context.client_capabilities().is_some_and(|given| prompt::shows_forms(&given));
        let mut link_answer = link::returned(params.input_responses.as_ref());
        let mut consent = match (can_ask, has_round_trips) {
            (false, _) => Consent::Unavailable,
            (true, false) => Consent::Askable,
            (true, true) => {
                prompt::returned(params.request_state.take(), params.input_responses.take())
            }
        };
        let mut may_link = context.client_capabilities().is_some_and(|it| link::opens_urls(&it));
        // A call asks only while its consent is `Askable` and offers one link, so this ends.
        loop {
            match unfinished.take() {
                Some(Unfinished::Asked(_)) if matches!(consent, Consent::Returned { .. }) => {
                    return Err(ErrorData::invalid_params(UNKNOWN_STATE, None));
                }
                Some(Unfinished::Asked(question)) if has_round_trips => {
                    return Ok(match self.gateway.state().toolbox.open_prompt(&question).await {
                        Ok(state) => prompt::round_trip(&question, state).into(),
                        Err(error) => reply::result(&Reply::failure(&error)).into(),
                    });
                }
                Some(Unfinished::Asked(question)) => {
                    let answer = self.elicit(prompt::form(&question), context).await;
                    consent = prompt::answered(&question, answer);
                }
                Some(Unfinished::Unconnected(failure)) => {
                    let state = self.gateway.state();
                    let link = Link::of(&failure, &state.settings).filter(|_| may_link);
                    let Some((link, principal)) = link.zip(principal.as_ref()) else {
                        return Ok(reply::result(&failure).into());
                    };
                    may_link = false;
                    let answer = match (has_round_trips, link_answer.take()) {
                        (true, None) => return Ok(link.round_trip().into()),
                        (true, answer) => answer,
                        (false, _) => {
                            self.elicit(link.request(context.id.to_string()), context).await
                        }
                    };
                    let is_opened = answer.is_some_and(|it| it.action == ElicitationAction::Accept);
                    let draining = &self.gateway.0.draining;
                    let followed = draining.run_until_cancelled(link.is_followed_by(principal));
                    if !is_opened || followed.await != Some(true) {
                        return Ok(reply::result(&failure).into());
                    }
                }
                None => {}
            }
            let state = self.gateway.state();
            let mut request = Request::new(principal.clone(), &params.name, &arguments.json)
                .consent(state.honoured(consent.clone()))
                .trace_parent(trace::parent(Some(&context.meta), context.extensions.get()));
            if let Some(cancellable) = &cancellable {
                request = request.cancelled_by(cancellable.token());
            }
            let step = match progress::token(&context.meta, &arguments.json) {
                Some(token) => {
                    Box::pin(progress::reporting(&state.toolbox, request, token, &context.peer))
                        .await
                }
                None => state.toolbox.handle(request).await,
            };
            match step {
                Step::Done(done) if Link::of(&done, &state.settings).is_some() => {
                    unfinished = Some(Unfinished::Unconnected(Box::new(done)));
                }
                Step::Done(done) => return Ok(reply::result(&done).into()),
                Step::Ask(asked) => unfinished = Some(Unfinished::Asked(asked)),
                Step::UnknownTool(error) => return Err(reply::unknown_tool(&error)),
            }
        }
    }

    async fn elicit(
        &self,
        request: ElicitRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Option<ElicitResult> {
        let timeout = seconds(self.gateway.state().settings.approval_seconds);
        let asking = context.peer.create_elicitation_with_timeout(request, Some(timeout));
        self.gateway.0.draining.run_until_cancelled(asking).await?.ok()
    }
}

fn admitted(context: &RequestContext<RoleServer>) -> Admitted {
    let over_http = context.extensions.get::<Parts>().and_then(|head| head.extensions.get());
    over_http.or(context.extensions.get::<Admitted>()).cloned().unwrap_or_default()
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        let about = ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("schemarouter", env!("CARGO_PKG_VERSION")));
        match self.gateway.state().toolbox.instructions() {
            Some(instructions) => about.with_instructions(instructions),
            None => about,
        }
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let (state, principal) = (self.gateway.state(), admitted(&context).principal);
        let cursor = request.and_then(|request| request.cursor);
        let list =
            move || reply::tools(state.toolbox.definitions_after(principal, cursor.as_deref()));
        let failed = |cause: &dyn ToString| ErrorData::internal_error(cause.to_string(), None);
        let listed = tokio::task::spawn_blocking(list).await.map_err(|cause| failed(&cause))?;
        listed.map_err(|cause| failed(&cause))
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
