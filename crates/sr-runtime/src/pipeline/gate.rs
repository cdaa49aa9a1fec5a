//! From a caller's request to an authorised call.

use std::sync::Arc;

use sr_model::{Call, Effect, Error, ErrorCode, RequestPreview, Result};
use sr_policy::{Approval, ApprovalRequest, Approved, Approver, Authorized, Basis, Decision};
use sr_policy::{Permit, Ruling};
use sr_ports::BoxFuture;
use sr_schema::{Deadline, Selection, ValidCall, is_within};

use super::work::{SMALL_BYTES, inline};
use super::{ActiveCall, Journal};

/// A call that may be sent.
pub(super) struct Cleared {
    pub(super) call: Authorized,
    pub(super) selection: Selection,
    /// Whether somebody approved it.
    pub(super) approved: bool,
}

impl ActiveCall<'_> {
    pub(super) async fn clear(&self, call: Call) -> Result<Cleared> {
        let ruling = self.judge(call).await?;
        let arguments =
            self.run.trace.payload(|| sr_policy::caller_arguments(ruling.call()).into());
        self.journal.decided(ruling.decision().clone(), arguments);
        let permit = ruling.permit()?;
        let selection = self.target.select(permit.call(), &self.hidden)?;
        let asks = permit.needs_approval();
        let approved = if asks {
            Box::pin(self.check_credentials()).await?;
            let answer = Box::pin(self.ask(permit, &selection)).await;
            self.journal.asked(answer.as_ref().err().map(Error::code));
            let approved = answer?;
            self.check_again(approved.call(), true)?;
            approved
        } else {
            permit.unasked()?
        };
        let call = approved.charge(&self.run.ledger, self.target.invoker().is_remote())?;
        Ok(Cleared { call, selection, approved: asks })
    }

    pub(super) async fn judge(&self, call: Call) -> Result<Ruling> {
        let (endpoint, principal) = (&self.target.endpoint, self.principal());
        let denied = |basis, error| {
            self.journal.decided(Decision::denial(basis), None);
            error
        };
        if !self.target.is_visible(principal) {
            let error = self.registry.missing(endpoint.route(), principal);
            return Err(denied(Basis::Concealed, error));
        }
        if self.run.terms.read_only && endpoint.effect != Effect::ReadOnly {
            let error = Decision::denial(Basis::ReadOnlyRun).refusal(endpoint);
            return Err(denied(Basis::ReadOnlyRun, error));
        }
        self.target
            .invoker()
            .serves(principal)
            .map_err(|error| denied(Basis::Credentials, error))?;
        self.validate_and_rule(call).await.map_err(|error| match error.code() {
            ErrorCode::PolicyDenied => denied(Basis::Pin, error),
            _ => error,
        })
    }

    async fn validate_and_rule(&self, call: Call) -> Result<Ruling> {
        let attempt = |by: &Deadline| self.target.judge(call.clone(), self.principal(), by);
        let is_small = is_within(call.arguments.values(), SMALL_BYTES);
        if let Some(done) = is_small.then(|| inline(attempt)).flatten() {
            return done;
        }
        let (registry, principal) = (Arc::clone(self.registry), self.principal().cloned());
        self.offload(move |by| {
            registry.visible(&call.route, principal.as_ref())?.judge(call, principal.as_ref(), by)
        })
        .await
    }

    /// A call that lacks its login troubles nobody, and leaves an answer that it has unspent.
    pub(super) async fn check_credentials(&self) -> Result<()> {
        let invoker = self.target.invoker();
        self.until_deadline(invoker.check_credentials(&self.target.endpoint, self.principal()))
            .await?
    }

    /// The request that an approver is shown.
    pub(super) async fn preview(
        &self,
        call: &ValidCall,
        selection: &Selection,
    ) -> Result<RequestPreview> {
        let invoker = self.target.entry.binding.invoker();
        if is_within(call.arguments().values(), SMALL_BYTES) {
            return invoker.preview_with(call, selection);
        }
        let (invoker, call, selection) = (Arc::clone(invoker), call.share(), selection.clone());
        self.offload(move |_| invoker.preview_with(&call, &selection)).await
    }

    async fn ask(&self, permit: Permit, selection: &Selection) -> Result<Approved> {
        // First, so that a call that cannot be encoded troubles nobody.
        let preview = self.preview(permit.call(), selection).await?;
        let own = self.run.terms.approver.as_deref();
        let Some(approver) = own.or(self.settings().approver.as_deref()) else {
            return permit.unasked();
        };
        self.run.ledger.check_time()?;
        let approver = Recorded { approver, journal: self.journal };
        let binding = &self.target.entry.binding;
        let asking = permit.ask_through(&approver, binding.digests(), preview);
        self.within_time(asking).await?
    }
}

/// Passes an approver's answer on, and notes it for the audit.
struct Recorded<'a> {
    approver: &'a dyn Approver,
    journal: &'a Journal<'a>,
}

impl Approver for Recorded<'_> {
    fn approve<'a>(&'a self, request: &'a ApprovalRequest) -> BoxFuture<'a, Result<Approval>> {
        Box::pin(async {
            self.approver.approve(request).await.inspect(|answer| self.journal.answered(answer))
        })
    }
}
