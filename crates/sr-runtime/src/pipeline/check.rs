//! Judging a call that is made later, so that several can be approved together.

use std::sync::OnceLock;

use sr_model::{Call, Error, Result};
use sr_policy::{Approval, ApprovalRequest};

use super::{ActiveCall, Journal};
use crate::Run;

pub(crate) async fn check(run: &Run, call: Call) -> Result<ApprovalRequest> {
    let (registry, principal) = (run.router.snapshot(), run.terms.principal.as_ref());
    let target = registry.find(&call.route);
    let journal = Journal::new(run, run.next_call(), target.as_ref().map(|it| &it.endpoint));
    let result = match &target {
        Some(target) => {
            let (hidden, slips) =
                (target.hidden(principal), target.endpoint.slips.bearing_on(&call));
            let active = ActiveCall { run, registry: &registry, target, hidden, journal: &journal };
            active.approval_request(call).await.map_err(|error| slips.explain(error))
        }
        None => Err(registry.missing(&call.route, principal)),
    };
    match &result {
        Ok(_) => journal.passed(),
        Err(error) => journal.failed(error).await,
    }
    result
}

pub(crate) async fn check_credentials(run: &Run, call: &ApprovalRequest) -> Result<()> {
    let (registry, principal) = (run.router.snapshot(), run.terms.principal.as_ref());
    // A route that has gone since is refused when it is called.
    let Ok(target) = &registry.visible(call.route(), principal) else { return Ok(()) };
    let journal = Journal::new(run, run.next_call(), Some(call.endpoint()));
    journal.decided(call.decision().clone(), None);
    let hidden = target.hidden(principal);
    let active = ActiveCall { run, registry: &registry, target, hidden, journal: &journal };
    let result = active.check_credentials().await;
    match &result {
        Ok(()) => journal.passed(),
        Err(error) => journal.failed(error).await,
    }
    result
}

pub(crate) async fn record_refusal(
    run: &Run,
    call: &ApprovalRequest,
    answer: &Approval,
    error: &Error,
) {
    let journal = Journal::new(run, run.next_call(), Some(call.endpoint()));
    journal.decided(call.decision().clone(), run.trace.payload(|| call.arguments().clone().into()));
    journal.answered(answer);
    journal.asked(Some(error.code()));
    journal.failed(error).await;
}

impl ActiveCall<'_> {
    async fn approval_request(&self, call: Call) -> Result<ApprovalRequest> {
        let ruling = self.judge(call).await?;
        let decision = ruling.decision().clone();
        self.journal.decided(decision.clone(), None);
        let permit = ruling.permit()?;
        let selection = self.target.select(permit.call(), &self.hidden)?;
        let preview = self.preview(permit.call(), &selection).await?;

        // Only a permit makes a request. This approver keeps it, and never says yes.
        let kept = OnceLock::new();
        let keep = |request: &ApprovalRequest| {
            kept.get_or_init(|| request.clone());
            Approval::Unanswered
        };
        let binding = &self.target.entry.binding;
        let _unanswered = permit.ask_through(&keep, binding.digests(), preview).await;
        kept.into_inner().ok_or_else(|| decision.refusal(&self.target.endpoint))
    }
}
