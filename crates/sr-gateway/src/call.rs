//! One `tools/call`, whichever transport brought it.

use std::sync::Arc;
use std::time::Instant;

use rmcp::ErrorData;
use rmcp::model::{CallToolRequestParams, ClientCapabilities, InputRequiredResult};
use sr_model::{Call, Effect, Result, text};
use sr_runtime::{ApprovalRequest, Output, Principal};

use crate::admission::Ticket;
use crate::approval::{Consent, Desk};
use crate::gateway::State;
use crate::reply::Reply;
use crate::tools::{self, Intent};
use crate::{Gateway, Mode, cut, media, numbers};

/// Who makes a request, and what their host can do.
#[derive(Clone)]
pub(crate) struct Caller {
    pub(crate) principal: Option<Principal>,
    pub(crate) consent: Consent,
}

/// How far a call got.
pub(crate) enum Step {
    Done(Reply),
    /// Nothing was sent, and the host should put this to its user.
    Ask(Box<ApprovalRequest>),
}

impl Gateway {
    /// Only a tool that does not exist is a protocol error. A model is shown every other failure.
    pub(crate) async fn call_tool(
        &self,
        params: CallToolRequestParams,
        caller: Caller,
    ) -> Result<Step, ErrorData> {
        let (state, _under_way) = (self.state(), self.0.requests.token());
        let CallToolRequestParams { name, arguments, meta, .. } = params;
        let arguments = arguments.unwrap_or_default();
        let intent = match state.settings.mode {
            Mode::Router => tools::router::intent(&name, arguments),
            Mode::Direct => state.direct.intent(&state.router, &caller.principal, &name, arguments),
        };
        let intent = intent.ok_or_else(|| {
            ErrorData::invalid_params(format!("unknown tool {:?}", text::shorten(&name, 100)), None)
        })?;
        let step = match numbers::check(meta.as_ref()).and(intent) {
            Ok(intent) => self.perform(&state, intent, caller).await,
            Err(error) => Err(error),
        };
        Ok(step.unwrap_or_else(|error| Step::Done(Reply::failure(&error))))
    }

    /// Puts a question in the style of protocol 2026-07-28.
    pub(crate) async fn round_trip(
        &self,
        question: &ApprovalRequest,
    ) -> Result<InputRequiredResult> {
        self.desk(&self.state(), Consent::Askable).round_trip(question).await
    }

    async fn perform(&self, state: &Arc<State>, intent: Intent, caller: Caller) -> Result<Step> {
        let view = || state.router.view(caller.principal.clone());
        Ok(Step::Done(match intent {
            Intent::Search(search) => Reply::success(&view().search(search.request()).await?),
            Intent::Describe(describe) => {
                Reply::success(&view().describe(describe.request(state.settings.max_result_bytes))?)
            }
            Intent::Resume { route, cursor } => {
                cut::resume(&*self.0.results, &view(), &route, &cursor).await?
            }
            Intent::Call { call, read_only } => {
                return self.run(state, call, read_only, caller).await;
            }
        }))
    }

    async fn run(
        &self,
        state: &Arc<State>,
        call: Call,
        read_only: bool,
        caller: Caller,
    ) -> Result<Step> {
        let desk = self.desk(state, caller.consent);
        let question = Arc::clone(&desk.question);
        let ticket = Ticket::new(Arc::clone(state), Arc::clone(&self.0.counters));
        let run = state.router.run().principal(caller.principal.clone());
        let run = run.approver(desk).admission(ticket);
        let run = if read_only { run.read_only() } else { run }.start();

        let (route, started) = (call.route.clone(), Instant::now());
        let result = run.call(call).await;
        self.0.metrics.record(
            &state.router,
            &run,
            &route,
            result.as_ref().err(),
            started.elapsed(),
        );
        drop(run);
        match (result, question.get()) {
            (Ok(output), _) => {
                Ok(Step::Done(self.present(state, caller.principal, &route, output).await))
            }
            (Err(_), Some(question)) => Ok(Step::Ask(Box::new(question.clone()))),
            (Err(error), None) if read_only && is_write(state, caller.principal, &route) => {
                Err(error.with_help("use the `write` tool"))
            }
            (Err(error), None) => Err(error),
        }
    }

    async fn present(
        &self,
        state: &State,
        principal: Option<Principal>,
        route: &str,
        mut output: Output,
    ) -> Reply {
        let max_bytes = state.settings.max_result_bytes;
        let attachments = media::detach(&mut output, max_bytes);
        let reply = match Reply::within(&output, max_bytes) {
            Some(whole) => whole,
            None => {
                let view = state.router.view(principal);
                cut::first_page(&*self.0.results, &state.settings, &view, route, output).await
            }
        };
        reply.with_attachments(attachments)
    }

    fn desk(&self, state: &State, consent: Consent) -> Desk {
        Desk {
            store: Arc::clone(&self.0.approvals),
            lifetime: state.settings.approval_seconds.duration(),
            consent: if state.settings.elicitation { consent } else { Consent::Unavailable },
            question: Arc::default(),
        }
    }
}

fn is_write(state: &State, principal: Option<Principal>, route: &str) -> bool {
    let route = state.router.view(principal).route(route);
    route.is_ok_and(|it| it.endpoint().effect != Effect::ReadOnly && !it.decision().is_denial())
}

/// Whether a host can show a form. One that names no mode predates modes, and can.
pub(crate) fn shows_forms(capabilities: &ClientCapabilities) -> bool {
    capabilities
        .elicitation
        .as_ref()
        .is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}
