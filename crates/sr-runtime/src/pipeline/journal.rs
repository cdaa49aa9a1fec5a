//! The records of one call: its audit and its events.
//!
//! Every call ends here, whether it succeeds, fails or is dropped halfway. So every refusal is
//! audited, and every call that may have been sent has an attempt and an outcome.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sr_model::{Endpoint, Error, ErrorCode, Outcome, Result};
use sr_policy::{Approval, AuditRecord, Basis, Decision};
use sr_ports::TraceParent;
use sr_ports::events::EventKind;

use crate::trace::{About, elapsed_ms};
use crate::{Router, Run};

/// How long a record waits for the audit sink.
const AUDIT_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct Journal<'a> {
    run: &'a Run,
    /// Absent when the route does not exist.
    endpoint: Option<&'a Endpoint>,
    about: About<'a>,
    started: Instant,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Absent until policy has judged the call.
    decision: Option<Decision>,
    arguments: Option<Value>,
    answer: Option<Approval>,
    approval_event: Option<EventKind>,
    is_decision_traced: bool,
    /// The number and start of the attempt that is under way.
    attempt: Option<(u32, Instant)>,
    /// What became of the attempts so far; absent before the first has ended.
    outcome: Option<Outcome>,
    has_ended: bool,
}

impl<'a> Journal<'a> {
    pub(super) fn new(run: &'a Run, number: u64, endpoint: Option<&'a Endpoint>) -> Self {
        let about = About { call: Some(number), route: endpoint.map(Endpoint::route) };
        Self { run, endpoint, about, started: Instant::now(), state: Mutex::default() }
    }

    pub(super) fn decided(&self, decision: Decision, arguments: Option<Value>) {
        let mut state = self.state();
        (state.decision, state.arguments) = (Some(decision), arguments);
    }

    pub(super) fn answered(&self, answer: &Approval) {
        self.state().answer = Some(answer.clone());
    }

    pub(super) fn asked(&self, refusal: Option<ErrorCode>) {
        self.state().approval_event = Some(EventKind::Approval { refusal });
    }

    /// Audits a call that is about to be sent. It fails only if the audit is strict.
    pub(super) async fn authorized(&self) -> Result<()> {
        let delivered = deliver(&self.run.router, self.record(None)).await;
        self.trace_decision(!matches!(delivered, Ok(true)));
        delivered.map(drop)
    }

    /// The `traceparent` for the attempt that is under way.
    pub(super) fn trace_parent(&self) -> Option<TraceParent> {
        let (attempt, _) = self.state().attempt?;
        self.run.trace.outgoing(self.about.call?, attempt)
    }

    pub(super) fn attempt_started(&self, number: u32) {
        self.state().attempt = Some((number, Instant::now()));
    }

    /// `reply` is the status of a success, or the failure.
    pub(super) fn attempt_ended(&self, reply: Result<Option<u16>, &Error>) {
        let mut state = self.state();
        let Some((attempt, started)) = state.attempt.take() else { return };
        let latest = reply.map_or_else(Error::outcome, |_| Outcome::Applied);
        state.outcome = Some(state.outcome.map_or(latest, |earlier| gravest(earlier, latest)));
        let kind = || {
            let status = reply.unwrap_or_else(|error| error.upstream()?.status);
            let error = reply.err().map(Error::code);
            EventKind::Attempt { attempt, status, error, duration_ms: elapsed_ms(started) }
        };
        self.run.trace.emit(self.about, kind, || None);
    }

    /// What became of the attempts so far.
    pub(super) fn outcome(&self) -> Outcome {
        self.state().outcome.unwrap_or(Outcome::NotSent)
    }

    /// Ends a call that passed a check. It is recorded when it is made.
    pub(super) fn passed(&self) {
        self.state().has_ended = true;
    }

    pub(super) fn succeeded(&self, data: impl FnOnce() -> Value) {
        self.state().has_ended = true;
        let kind = || EventKind::Result { duration_ms: elapsed_ms(self.started) };
        self.run.trace.emit(self.about, kind, || Some(data()));
    }

    /// Audits a refusal with its code. If the audit already has the call as authorised, this later
    /// record corrects that one.
    pub(super) async fn failed(&self, error: &Error) {
        let mut audit_failed = false;
        if error.code() == ErrorCode::AuditFailed {
            // The sink has just failed, and may still write the record that it was given.
            self.audit_later(error.code());
        } else if self.is_refusal(error) {
            let delivered = deliver(&self.run.router, self.record(Some(error.code()))).await;
            audit_failed = !matches!(delivered, Ok(true));
        }
        self.end(error, audit_failed);
    }

    /// Whether this process stopped the call. An upstream that cannot be reached is no refusal.
    fn is_refusal(&self, error: &Error) -> bool {
        use ErrorCode::{Timeout, UpstreamError, UpstreamUnreachable};
        let is_outage = matches!(error.code(), Timeout | UpstreamError | UpstreamUnreachable);
        error.outcome() == Outcome::NotSent && !(is_outage && self.state().outcome.is_some())
    }

    fn end(&self, error: &Error, audit_failed: bool) {
        self.state().has_ended = true;
        self.trace_decision(audit_failed);
        let (code, outcome) = (error.code(), error.outcome());
        let kind = || EventKind::Error { code, outcome, duration_ms: elapsed_ms(self.started) };
        self.run.trace.emit(self.about, kind, || Some(json!(error)));
    }

    /// The decision's event comes after the audit, because it says whether that failed.
    fn trace_decision(&self, audit_failed: bool) {
        let mut state = self.state();
        if std::mem::replace(&mut state.is_decision_traced, true) {
            return;
        }
        if let Some(decision) = state.decision.clone() {
            let kind = || EventKind::Decision { decision, audit_failed };
            self.run.trace.emit(self.about, kind, || state.arguments.take());
        }
        if let Some(approval) = state.approval_event.take() {
            self.run.trace.emit(self.about, || approval, || None);
        }
    }

    /// The call's audit record, if there is an audit.
    fn record(&self, refusal: Option<ErrorCode>) -> Option<AuditRecord> {
        self.run.router.0.settings.audit.as_ref()?;
        let (run, principal) = (self.run.id(), self.run.terms.principal.as_ref());
        let Some(endpoint) = self.endpoint else {
            return Some(AuditRecord::unknown_route(run, principal, refusal?));
        };
        let state = self.state();
        let decision = state.decision.clone().unwrap_or(Decision::denial(Basis::Contract));
        let record = AuditRecord::new(run, endpoint, principal, decision, refusal);
        Some(state.answer.iter().fold(record, AuditRecord::answered))
    }

    /// Audits a refusal on a task of its own, where nobody can wait for the sink.
    fn audit_later(&self, refusal: ErrorCode) {
        let Some(record) = self.record(Some(refusal)) else { return };
        let router = self.run.router.clone();
        match tokio::runtime::Handle::try_current() {
            Ok(runtime) => drop(runtime.spawn(async move { deliver(&router, Some(record)).await })),
            Err(cause) => tracing::warn!(route = record.route, %cause, "an audit record was lost"),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Ends a call whose future was dropped.
impl Drop for Journal<'_> {
    fn drop(&mut self) {
        if self.state().has_ended {
            return;
        }
        let error = Error::new(ErrorCode::Cancelled, "the caller went away before the call ended");
        self.attempt_ended(Err(&error.clone().with_outcome(Outcome::Unknown)));
        match self.outcome() {
            Outcome::NotSent => self.audit_later(error.code()),
            outcome => tracing::warn!(route = self.about.route, %outcome, "{error}"),
        }
        self.end(&error.with_outcome(self.outcome()), false);
    }
}

/// Says whether the sink took the record, and logs at once if it did not.
async fn deliver(router: &Router, record: Option<AuditRecord>) -> Result<bool> {
    let Some((audit, record)) = router.0.settings.audit.as_ref().zip(record) else {
        return Ok(true);
    };
    let delivered = audit.deliver(&record, async { tokio::time::sleep(AUDIT_TIMEOUT).await }).await;
    if !matches!(delivered, Ok(true)) {
        let cause = audit.status().last_error;
        tracing::warn!(route = record.route, cause, "an audit record was lost");
    }
    delivered
}

/// A later attempt that was refused does not undo an earlier one that may have taken effect.
fn gravest(earlier: Outcome, latest: Outcome) -> Outcome {
    match (earlier, latest) {
        (Outcome::NotSent, _) | (_, Outcome::Applied) | (Outcome::Rejected, Outcome::Unknown) => {
            latest
        }
        _ => earlier,
    }
}
