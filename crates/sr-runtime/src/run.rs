//! Calls that share a principal, a budget and a trace.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;
use sr_model::{Call, Error, Result};
use sr_policy::{Approval, ApprovalRequest, Approver, Budget, Ledger, Principal, Usage};
use sr_ports::events::EventKind;
use sr_ports::{Progress, ProgressSink, TraceParent};
use sr_schema::Answer;

use crate::trace::{About, Trace};
use crate::{Admission, Output, Router, View, pipeline};

/// One piece of work for one principal. Its calls may be concurrent, and draw on one budget.
/// It ends when it is dropped.
pub struct Run {
    pub(crate) router: Router,
    pub(crate) terms: Terms,
    pub(crate) ledger: Ledger,
    pub(crate) trace: Trace,
    calls: AtomicU64,
}

/// What a run has over and above its router.
#[derive(Default)]
pub(crate) struct Terms {
    pub(crate) principal: Option<Principal>,
    pub(crate) approver: Option<Box<dyn Approver>>,
    pub(crate) admissions: Vec<Box<dyn Admission>>,
    pub(crate) read_only: bool,
    pub(crate) progress: Option<Box<ProgressSink>>,
}

/// Makes a [`Run`].
#[must_use]
pub struct RunBuilder {
    router: Router,
    terms: Terms,
    budget: Option<Budget>,
    metadata: BTreeMap<String, String>,
    parent: Option<TraceParent>,
}

impl Run {
    /// Makes one call.
    ///
    /// # Errors
    /// Any refusal or failure. Its [`outcome`](sr_model::Error::outcome) says what became of the call.
    pub async fn call(&self, call: Call) -> Result<Output> {
        pipeline::into_output(self.answer(call).await?).await
    }

    /// Makes one call, and gives its result as JSON text or as bytes, without building a tree.
    ///
    /// # Errors
    /// Those of [`Run::call`].
    pub async fn answer(&self, call: Call) -> Result<Answer> {
        pipeline::execute(self, self.next_call(), call).await
    }

    /// Judges a call without making it, and gives what an approver would be shown, also if the
    /// call needs no approval. It asks nobody and grants nothing. A refusal is audited.
    ///
    /// # Errors
    /// Whatever would refuse the call before approval.
    pub async fn check(&self, call: Call) -> Result<ApprovalRequest> {
        pipeline::check(self, call).await
    }

    /// Finds out whether a [checked](Self::check) call has the login that it needs, before anybody
    /// is asked to approve it. A refusal is audited.
    ///
    /// # Errors
    /// `login_required`, or why the login cannot be read or refreshed.
    pub async fn check_credentials(&self, call: &ApprovalRequest) -> Result<()> {
        pipeline::check_credentials(self, call).await
    }

    /// Audits that a [checked](Self::check) call is not made, because of its approver's `answer`.
    pub async fn record_refusal(&self, call: &ApprovalRequest, answer: &Approval, error: &Error) {
        pipeline::record_refusal(self, call, answer, error).await;
    }

    pub(crate) fn next_call(&self) -> u64 {
        self.calls.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// The catalogue as it is now, as far as this run's principal may see it.
    pub fn view(&self) -> View {
        self.router.view(self.terms.principal.clone())
    }

    /// The id that its events and audit records carry.
    pub fn id(&self) -> &str {
        self.trace.id()
    }

    /// What it has been charged so far.
    pub fn usage(&self) -> Usage {
        self.ledger.usage()
    }

    /// Puts a plan into the trace. It grants nothing: each call is judged when it is made.
    pub fn announce_plan(&self, routes: Vec<String>, plan: &impl Serialize) {
        let payload = || serde_json::to_value(plan).ok();
        self.trace.emit(About::default(), || EventKind::Plan { routes }, payload);
    }
}

impl RunBuilder {
    pub(crate) fn new(router: Router) -> Self {
        Self {
            router,
            terms: Terms::default(),
            budget: None,
            metadata: BTreeMap::new(),
            parent: None,
        }
    }

    /// Who the calls are made for.
    pub fn principal(mut self, principal: impl Into<Option<Principal>>) -> Self {
        self.terms.principal = principal.into();
        self
    }

    /// The budget, in place of the router's.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.budget = Some(budget);
        self
    }

    /// Adds a label to the run's first event.
    pub fn metadata(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.metadata.insert(name.into(), value.into());
        self
    }

    /// Makes the run a part of its caller's distributed trace. It keeps an id of its own.
    pub fn trace_parent(self, parent: impl Into<Option<TraceParent>>) -> Self {
        Self { parent: parent.into(), ..self }
    }

    /// Who answers for calls that need approval, in place of the router's approver.
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.terms.approver = Some(Box::new(approver));
        self
    }

    /// Adds a check that every attempt must pass, after those of the router.
    pub fn admission(mut self, admission: impl Admission + 'static) -> Self {
        self.terms.admissions.push(Box::new(admission));
        self
    }

    /// Is told how far long calls have come, where their source says so. It must not block.
    pub fn on_progress(mut self, sink: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.terms.progress = Some(Box::new(sink));
        self
    }

    /// Denies every endpoint that is not read-only, whatever the rules allow.
    pub fn read_only(mut self) -> Self {
        self.terms.read_only = true;
        self
    }

    /// Starts the run, and its budget's clock.
    pub fn start(self) -> Run {
        let Self { router, terms, budget, metadata, parent } = self;
        let settings = &router.0.settings;
        let ledger = Ledger::new(budget.map_or_else(|| Arc::clone(&settings.budget), Arc::new));
        let trace = Trace::start(&settings.sinks, terms.principal.as_ref(), metadata, parent);
        Run { router, terms, ledger, trace, calls: AtomicU64::new(0) }
    }
}

impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Run({})", self.id())
    }
}

impl fmt::Debug for RunBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RunBuilder").finish_non_exhaustive()
    }
}
