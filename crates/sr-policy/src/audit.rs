//! A record of each decision, for somebody else to keep.

use std::fmt;
use std::pin::pin;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use futures::future::{self, BoxFuture, Either};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_model::{Effect, Endpoint, Error, ErrorCode, Fingerprint, Result};

use crate::{Approval, Basis, Decision, Principal};

/// Delivers records to a sink, and says what a failed delivery means for the call.
pub struct Audit {
    mode: AuditMode,
    sink: Arc<dyn AuditSink>,
    status: Mutex<AuditStatus>,
}

/// Keeps audit records. A closure `Fn(&AuditRecord) -> Result<()>` is one.
pub trait AuditSink: Send + Sync {
    /// Returns once the record is kept.
    fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>>;
}

impl<F: Fn(&AuditRecord) -> Result<()> + Send + Sync> AuditSink for F {
    fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        Box::pin(future::ready(self(record)))
    }
}

/// What a failed delivery means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AuditMode {
    /// It changes no decision, and shows in the [`AuditStatus`].
    #[default]
    BestEffort,
    /// An allowed call stops before anything is sent. A sink is required.
    Strict,
}

/// One decision. It never holds arguments, pinned values or a principal's claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuditRecord {
    /// When it was made, in milliseconds since the Unix epoch.
    pub at_ms: u64,
    /// The id of the run.
    pub run: String,
    /// The route that was asked for, or `(unknown)`: a route that does not exist is the caller's
    /// own text, which is never recorded.
    pub route: String,
    /// Its effect.
    pub effect: Effect,
    /// Its contract.
    pub fingerprint: Fingerprint,
    /// The principal's [pseudonym](Principal::pseudonym).
    pub principal: Option<String>,
    /// What policy said.
    #[serde(flatten)]
    pub decision: Decision,
    /// Why the call was stopped; absent when it was authorised.
    pub refusal: Option<ErrorCode>,
    /// The pseudonym of whoever granted or refused its approval, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approver: Option<String>,
    /// When its approval was granted or refused, in milliseconds since the Unix epoch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answered_at_ms: Option<u64>,
    /// What the approver wrote about the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub comment: Option<String>,
}

/// How deliveries have gone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct AuditStatus {
    /// Records that the sink took.
    pub delivered: u64,
    /// Records that it did not take.
    pub failed: u64,
    /// Why the last of those failed. Callers and traces never see this.
    pub last_error: Option<String>,
}

impl Audit {
    /// Pairs a mode with its sink. Without a sink there is nothing to deliver.
    ///
    /// # Errors
    /// `invalid_config` when the mode is strict and there is no sink.
    pub fn new(mode: AuditMode, sink: Option<Arc<dyn AuditSink>>) -> Result<Option<Self>> {
        if mode == AuditMode::Strict && sink.is_none() {
            return Err(Error::new(ErrorCode::InvalidConfig, "a strict audit needs a sink"));
        }
        Ok(sink.map(|sink| Self { mode, sink, status: Mutex::default() }))
    }

    /// Hands `record` to the sink, waiting until `timeout` ends at most, and says whether the
    /// sink took it.
    ///
    /// # Errors
    /// `audit_failed` when it did not, the mode is strict and the call would otherwise run.
    pub async fn deliver(
        &self,
        record: &AuditRecord,
        timeout: impl Future<Output = ()>,
    ) -> Result<bool> {
        let failure = match future::select(self.sink.record(record), pin!(timeout)).await {
            Either::Left((result, _)) => result.err().map(|error| error.to_string()),
            Either::Right(_) => Some("the sink did not answer in time".to_owned()),
        };
        let mut status = self.lock();
        if failure.is_none() {
            status.delivered += 1;
            return Ok(true);
        }
        status.failed += 1;
        status.last_error = failure;
        if self.mode == AuditMode::Strict && record.refusal.is_none() {
            let message = format!("the decision on `{}` could not be audited", record.route);
            return Err(Error::new(ErrorCode::AuditFailed, message)
                .with_help("the audit is strict, so no call runs until its sink works again"));
        }
        Ok(false)
    }

    /// How deliveries have gone.
    pub fn status(&self) -> AuditStatus {
        self.lock().clone()
    }

    fn lock(&self) -> MutexGuard<'_, AuditStatus> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Audit({:?})", self.mode)
    }
}

impl AuditRecord {
    /// Records a decision that is made now.
    pub fn new(
        run: impl Into<String>,
        endpoint: &Endpoint,
        principal: Option<&Principal>,
        decision: Decision,
        refusal: Option<ErrorCode>,
    ) -> Self {
        Self {
            route: endpoint.route().to_owned(),
            effect: endpoint.effect,
            fingerprint: endpoint.fingerprint(),
            ..Self::without_endpoint(run.into(), principal, decision, refusal)
        }
    }

    /// Records the refusal of a call to a route that does not exist, or whose source is down.
    pub fn unknown_route(
        run: impl Into<String>,
        principal: Option<&Principal>,
        refusal: ErrorCode,
    ) -> Self {
        let decision = Decision::denial(Basis::Contract);
        Self::without_endpoint(run.into(), principal, decision, Some(refusal))
    }

    /// Adds who gave this answer, and when.
    #[must_use]
    pub fn answered(mut self, answer: &Approval) -> Self {
        match answer {
            Approval::GrantedBy { approver, at_ms, comment }
            | Approval::RefusedBy { approver, at_ms, comment } => {
                self.approver = approver.as_ref().map(|name| Principal::new(name).pseudonym());
                self.answered_at_ms = Some(*at_ms);
                self.comment.clone_from(comment);
            }
            Approval::Granted | Approval::Refused => self.answered_at_ms = Some(self.at_ms),
            Approval::Pending(_) | Approval::Unanswered => {}
        }
        self
    }

    fn without_endpoint(
        run: String,
        principal: Option<&Principal>,
        decision: Decision,
        refusal: Option<ErrorCode>,
    ) -> Self {
        static NO_CONTRACT: LazyLock<Fingerprint> =
            LazyLock::new(|| Fingerprint::of("endpoint", &Value::Null));
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            at_ms: u64::try_from(now.as_millis()).unwrap_or(u64::MAX),
            run,
            route: "(unknown)".to_owned(),
            effect: Effect::Unclassified,
            fingerprint: *NO_CONTRACT,
            principal: principal.map(Principal::pseudonym),
            decision,
            refusal,
            approver: None,
            answered_at_ms: None,
            comment: None,
        }
    }
}
