//! The steps from a valid call to an authorised one. Each consumes the proof of the one before.

use sr_model::{Fingerprint, RequestPreview, Result};
use sr_schema::ValidCall;

use crate::{
    ApprovalRequest, Approver, Basis, BindingDigests, Decision, Ledger, Principal, Verdict,
};

/// A call that rules, approval and budget have all let through. An invoker accepts nothing else.
///
/// It cannot be built, copied or read from data:
///
/// ```compile_fail,E0599
/// fn forge(call: sr_schema::ValidCall) -> sr_policy::Authorized {
///     sr_policy::Authorized::new(call)
/// }
/// ```
/// ```compile_fail,E0308
/// fn replay(proof: &sr_policy::Authorized) -> sr_policy::Authorized {
///     proof.clone()
/// }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Authorized(Judged);

/// A call and what policy says about it.
#[derive(Debug)]
#[must_use]
pub struct Ruling(Judged);

/// A call that no rule denies.
#[derive(Debug)]
#[must_use]
pub struct Permit(Judged);

/// A permitted call that has its approval, or needs none.
#[derive(Debug)]
#[must_use]
pub struct Approved(Judged);

#[derive(Debug)]
struct Judged {
    call: ValidCall,
    principal: Option<Principal>,
    decision: Decision,
}

impl Authorized {
    /// The call, pinned arguments included.
    pub fn call(&self) -> &ValidCall {
        &self.0.call
    }

    /// Who it is made for.
    pub fn principal(&self) -> Option<&Principal> {
        self.0.principal.as_ref()
    }
}

impl Ruling {
    pub(crate) fn new(call: ValidCall, principal: Option<Principal>, decision: Decision) -> Self {
        Self(Judged { call, principal, decision })
    }

    /// The call, pinned arguments included.
    pub fn call(&self) -> &ValidCall {
        &self.0.call
    }

    /// What policy says.
    pub fn decision(&self) -> &Decision {
        &self.0.decision
    }

    /// Denies the call on grounds that the rules do not know, unless they deny it already.
    pub fn deny(mut self, basis: Basis) -> Self {
        if !self.0.decision.is_denial() {
            self.0.decision = Decision::denial(basis);
        }
        self
    }

    /// Goes on unless the call is denied.
    ///
    /// # Errors
    /// `policy_denied`.
    pub fn permit(self) -> Result<Permit> {
        match self.0.decision.verdict() {
            Verdict::Allow | Verdict::Ask => Ok(Permit(self.0)),
            Verdict::Deny => Err(self.0.decision.refusal(self.0.call.endpoint())),
        }
    }
}

impl Permit {
    /// The call, pinned arguments included.
    pub fn call(&self) -> &ValidCall {
        &self.0.call
    }

    /// Whether somebody must approve the call.
    pub fn needs_approval(&self) -> bool {
        self.0.decision.verdict() != Verdict::Allow
    }

    /// Goes on without asking anybody.
    ///
    /// # Errors
    /// `approval_required` when the call needs approval.
    pub fn unasked(self) -> Result<Approved> {
        if self.needs_approval() {
            return Err(self.0.decision.refusal(self.0.call.endpoint()));
        }
        Ok(Approved(self.0))
    }

    /// Asks `approver` about this call, which would go through `binding` as `preview` shows.
    ///
    /// # Errors
    /// `approval_required` while nobody has answered; `approval_denied` when somebody refused or
    /// the approver failed.
    pub async fn ask(
        self,
        approver: &dyn Approver,
        binding: Fingerprint,
        preview: RequestPreview,
    ) -> Result<Approved> {
        self.ask_through(approver, BindingDigests::new(binding), preview).await
    }

    /// [`Permit::ask`], where the approval must also cover a binding's settings.
    ///
    /// # Errors
    /// Those of [`Permit::ask`].
    pub async fn ask_through(
        self,
        approver: &dyn Approver,
        binding: BindingDigests,
        preview: RequestPreview,
    ) -> Result<Approved> {
        let Judged { call, principal, decision } = &self.0;
        let request = ApprovalRequest::new(call, principal.as_ref(), decision, binding, preview);
        let answer = approver.approve(&request).await.map_err(|error| request.failed(error))?;
        answer.into_result(call.endpoint(), decision)?;
        Ok(Approved(self.0))
    }
}

impl Approved {
    /// The call, pinned arguments included.
    pub fn call(&self) -> &ValidCall {
        &self.0.call
    }

    /// Charges the call and its first attempt to the run's budget.
    ///
    /// # Errors
    /// `budget_exceeded`, in which case nothing is charged.
    pub fn charge(self, ledger: &Ledger, remote: bool) -> Result<Authorized> {
        ledger.charge_call(self.0.call.endpoint(), remote)?;
        Ok(Authorized(self.0))
    }
}
