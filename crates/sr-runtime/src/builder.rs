//! What is fixed when a router is made.

use std::fmt;
use std::sync::Arc;

use sr_model::Result;
use sr_policy::{Approver, Audit, AuditMode, AuditSink, Authorized, Budget, Policy};
use sr_ports::events::EventSink;
use sr_ports::models::Embedder;
use sr_search::{SemanticSearch, WordLists};

use crate::hooks::{After, Before};
use crate::trace::Sinks;
use crate::{Admission, Hook, Output, Router};

/// Makes a [`Router`]. With nothing set, read-only endpoints run and nothing else does.
#[derive(Default)]
#[must_use]
pub struct RouterBuilder {
    policy: Policy,
    audit_mode: AuditMode,
    audit_sink: Option<Arc<dyn AuditSink>>,
    sinks: Sinks,
    settings: Settings,
}

#[derive(Default)]
pub(crate) struct Settings {
    pub(crate) budget: Arc<Budget>,
    pub(crate) approver: Option<Arc<dyn Approver>>,
    pub(crate) audit: Option<Audit>,
    pub(crate) has_strict_audit: bool,
    pub(crate) sinks: Arc<Sinks>,
    pub(crate) hooks: Vec<Box<dyn Hook>>,
    pub(crate) admissions: Vec<Box<dyn Admission>>,
    pub(crate) semantic: Option<SemanticSearch>,
    pub(crate) words: WordLists,
}

impl RouterBuilder {
    /// The rules.
    pub fn policy(mut self, policy: Policy) -> Self {
        self.policy = policy;
        self
    }

    /// The budget that each run gets, unless it is given its own.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.settings.budget = Arc::new(budget);
        self
    }

    /// Who answers for calls that need approval, unless their run has its own approver.
    pub fn approver(mut self, approver: impl Approver + 'static) -> Self {
        self.settings.approver = Some(Arc::new(approver));
        self
    }

    /// What a failure of the audit sink means.
    pub fn audit(mut self, mode: AuditMode) -> Self {
        self.audit_mode = mode;
        self
    }

    /// Where each decision is recorded.
    pub fn audit_sink(mut self, sink: Arc<dyn AuditSink>) -> Self {
        self.audit_sink = Some(sink);
        self
    }

    /// Adds a receiver of events.
    pub fn event_sink(mut self, sink: Arc<dyn EventSink>) -> Self {
        self.sinks.list.push(sink);
        self
    }

    /// Whether events carry arguments, results and error messages. They do not by default.
    pub fn include_payloads(mut self, include: bool) -> Self {
        self.sinks.include_payloads = include;
        self
    }

    /// Adds a hook. Hooks run in the order in which they were added.
    pub fn hook(mut self, hook: impl Hook + 'static) -> Self {
        self.settings.hooks.push(Box::new(hook));
        self
    }

    /// Adds a hook that sees each call, pinned arguments included, before it is sent.
    /// An error stops the call.
    pub fn before(self, hook: impl Fn(&Authorized) -> Result<()> + Send + Sync + 'static) -> Self {
        self.hook(Before(hook))
    }

    /// Adds a hook that sees each projected result. An error withholds the result.
    pub fn after(
        self,
        hook: impl Fn(&Authorized, &Output) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.hook(After(hook))
    }

    /// Adds a check that every attempt must pass.
    pub fn admission(mut self, admission: impl Admission + 'static) -> Self {
        self.settings.admissions.push(Box::new(admission));
        self
    }

    /// Makes [`View::search`](crate::View::search) go by meaning as well as by words.
    pub fn embedder(mut self, embedder: Arc<dyn Embedder>) -> Self {
        self.settings.semantic = Some(SemanticSearch::new(embedder));
        self
    }

    /// The word lists that search uses, in place of the built-in ones.
    pub fn words(mut self, words: WordLists) -> Self {
        self.settings.words = words;
        self
    }

    /// A router with no tools.
    ///
    /// # Errors
    /// `invalid_config` when the audit is strict and has no sink.
    pub fn build(self) -> Result<Router> {
        let audit = Audit::new(self.audit_mode, self.audit_sink)?;
        let has_strict_audit = self.audit_mode == AuditMode::Strict;
        let settings =
            Settings { audit, has_strict_audit, sinks: Arc::new(self.sinks), ..self.settings };
        Ok(Router::new(self.policy, settings))
    }
}

impl fmt::Debug for RouterBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RouterBuilder").finish_non_exhaustive()
    }
}
