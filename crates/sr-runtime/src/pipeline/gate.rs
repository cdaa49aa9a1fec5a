//! From a caller's request to an authorised call, with a record of the decision.

use std::time::Duration;

use serde_json::Value;
use sr_model::{Call, Effect, Error, ErrorCode, Result};
use sr_policy::{Approved, AuditRecord, Authorized, Basis, Decision, Permit, Ruling};
use sr_ports::events::EventKind;
use sr_schema::Selection;

use super::Flight;

/// How long a call waits for the audit sink.
const AUDIT_PATIENCE: Duration = Duration::from_secs(5);

/// A call that may be sent.
pub(super) struct Cleared {
    pub(super) call: Authorized,
    pub(super) selection: Selection,
    /// Whether somebody approved it.
    pub(super) approved: bool,
}

impl Flight<'_> {
    pub(super) async fn clear(&self, call: Call) -> Result<Cleared> {
        let (endpoint, principal) = (&self.target.endpoint, self.principal());
        if !self.target.is_visible(principal) {
            let error = self.registry.missing(endpoint.route(), principal);
            return self.deny(Basis::Concealed, error).await;
        }
        if self.run.terms.read_only && endpoint.effect != Effect::ReadOnly {
            let error = Decision::denial(Basis::ReadOnlyRun).refusal(endpoint);
            return self.deny(Basis::ReadOnlyRun, error).await;
        }
        if let Err(error) = self.target.invoker().serves(principal) {
            return self.deny(Basis::Credentials, error).await;
        }
        let ruling = match self.target.judge(call, principal) {
            Ok(ruling) => ruling,
            Err(error) if error.code() == ErrorCode::PolicyDenied => {
                return self.deny(Basis::Pin, error).await;
            }
            Err(error) => return Err(error),
        };
        let decision = ruling.decision().clone();
        let arguments =
            self.run.trace.payload(|| sr_policy::caller_arguments(ruling.call()).into());
        let mut approval = None;
        let cleared = self.authorize(ruling, &mut approval).await;
        let recorded = self.record(decision, arguments, cleared.as_ref().err()).await;
        if let Some(approval) = approval {
            self.run.trace.emit(self.about, || approval, || None);
        }
        recorded.and(cleared)
    }

    /// Leaves an event in `approval` if the call gets as far as needing one.
    async fn authorize(&self, ruling: Ruling, approval: &mut Option<EventKind>) -> Result<Cleared> {
        let permit = ruling.permit()?;
        let selection = self.target.select(permit.call(), &self.hidden)?;
        let asks = permit.needs_approval();
        let approved = if asks {
            let answer = self.ask(permit).await;
            *approval =
                Some(EventKind::Approval { refusal: answer.as_ref().err().map(Error::code) });
            let approved = answer?;
            self.check_again(approved.call(), true)?;
            approved
        } else {
            permit.unasked()?
        };
        let call = approved.charge(&self.run.ledger, self.target.invoker().is_remote())?;
        Ok(Cleared { call, selection, approved: asks })
    }

    async fn ask(&self, permit: Permit) -> Result<Approved> {
        // First, so that a call that cannot be encoded troubles nobody.
        let preview = self.target.invoker().preview(permit.call())?;
        let own = self.run.terms.approver.as_deref();
        let Some(approver) = own.or(self.settings().approver.as_deref()) else {
            return permit.unasked();
        };
        self.run.ledger.check_time()?;
        self.within_time(permit.ask(approver, self.target.entry.binding.identity(), preview))
            .await?
    }

    async fn deny(&self, basis: Basis, error: Error) -> Result<Cleared> {
        self.record(Decision::denial(basis), None, Some(&error)).await?;
        Err(error)
    }

    /// Audits and traces a decision. It fails only for a strict audit of a call that would run.
    async fn record(
        &self,
        decision: Decision,
        arguments: Option<Value>,
        refusal: Option<&Error>,
    ) -> Result<()> {
        let delivered = match &self.settings().audit {
            Some(audit) => {
                let (endpoint, refusal) = (&self.target.endpoint, refusal.map(Error::code));
                let record = AuditRecord::new(
                    self.run.id(),
                    endpoint,
                    self.principal(),
                    decision.clone(),
                    refusal,
                );
                audit.deliver(&record, async { tokio::time::sleep(AUDIT_PATIENCE).await }).await
            }
            None => Ok(true),
        };
        let audit_failed = !matches!(delivered, Ok(true));
        let kind = || EventKind::Decision { decision, audit_failed };
        self.run.trace.emit(self.about, kind, || arguments);
        delivered.map(drop)
    }
}
