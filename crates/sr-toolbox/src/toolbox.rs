//! A toolbox, and how one is made.

use std::fmt;
use std::sync::Arc;

use sr_model::{Finding, Result};
use sr_ports::stores::{ApprovalStore, CounterStore, ResultStore};
use sr_runtime::{Principal, Router};
use tokio_util::task::TaskTracker;

use crate::backlog::Backlog;
use crate::direct::DirectTools;
use crate::limits::Limits;
use crate::queue::Queues;
use crate::quota::Quota;
use crate::report::Observer;
use crate::{CallReport, Definition, Definitions, MemoryStore, Mode, Reservation};
use crate::{ToolboxSettings, tools};

/// A router's sources as tools for a model. Clones share everything.
#[derive(Clone)]
pub struct Toolbox(pub(crate) Arc<Parts>);

pub(crate) struct Parts {
    pub(crate) router: Router,
    pub(crate) settings: ToolboxSettings,
    pub(crate) limits: Limits,
    pub(crate) direct: DirectTools,
    pub(crate) queues: Arc<Queues>,
    /// For requests as text, and for their parsed arguments. A request that has the first waits
    /// for the second, so one quota for both could deadlock.
    pub(crate) texts: Arc<Quota>,
    pub(crate) trees: Arc<Quota>,
    pub(crate) scripts: Arc<Quota>,
    pub(crate) lasting: Lasting,
}

/// What a toolbox hands on to its successor unchanged.
#[derive(Clone)]
pub(crate) struct Lasting {
    pub(crate) approvals: Arc<dyn ApprovalStore>,
    pub(crate) counters: Arc<dyn CounterStore>,
    pub(crate) results: Arc<dyn ResultStore>,
    pub(crate) observer: Option<Observer>,
    pub(crate) writes: TaskTracker,
    pub(crate) backlog: Arc<Backlog>,
    /// For the files that calls have loaded.
    pub(crate) loading: Arc<Quota>,
}

impl Toolbox {
    /// Starts making a toolbox, with the default settings and its stores in memory.
    pub fn builder(router: Router) -> ToolboxBuilder {
        let memory = Arc::new(MemoryStore::default());
        let lasting = Lasting {
            approvals: memory.clone(),
            counters: memory.clone(),
            results: memory,
            observer: None,
            writes: TaskTracker::new(),
            backlog: Arc::default(),
            loading: Arc::new(Quota::new(4 * sr_files::MAX_BYTES)),
        };
        ToolboxBuilder { router, settings: ToolboxSettings::default(), lasting }
    }

    /// A toolbox for another router and other settings. It has the same stores, and shares each
    /// queue and quota whose size has not changed.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn successor(&self, router: Router, settings: ToolboxSettings) -> Result<Self> {
        let earlier = &*self.0;
        let mut next = Parts::new(router, settings, earlier.lasting.clone())?;
        if next.queues.has_size_of(&earlier.queues) {
            next.queues = Arc::clone(&earlier.queues);
        }
        if next.settings.max_held_bytes == earlier.settings.max_held_bytes {
            (next.texts, next.trees) = (Arc::clone(&earlier.texts), Arc::clone(&earlier.trees));
        }
        if next.settings.scripts.max_running == earlier.settings.scripts.max_running {
            next.scripts = Arc::clone(&earlier.scripts);
        }
        Ok(Self(Arc::new(next)))
    }

    /// Every tool that the principal may use.
    pub fn definitions(&self, principal: Option<Principal>) -> Vec<Definition> {
        let page = |cursor: Option<&str>| self.definitions_after(principal.clone(), cursor);
        let mut all = page(None);
        while let Some(cursor) = all.next_cursor {
            let more = page(Some(&cursor));
            all.tools.extend(more.tools);
            all.next_cursor = more.next_cursor;
        }
        all.tools
    }

    /// About 4 MiB of those tools: the first, or those after a `next_cursor`.
    pub fn definitions_after(
        &self,
        principal: Option<Principal>,
        cursor: Option<&str>,
    ) -> Definitions {
        let view = self.0.router.view(principal);
        match self.0.settings.mode {
            Mode::Router => Definitions {
                tools: tools::definitions(&view, &self.0.settings),
                next_cursor: None,
            },
            Mode::Direct => self.0.direct.list(&self.0.router, &view, cursor),
        }
    }

    /// What to tell a model about using the tools, as in a system prompt.
    pub fn instructions(&self) -> Option<&'static str> {
        (self.0.settings.mode == Mode::Router).then_some(tools::INSTRUCTIONS)
    }

    /// The router that makes the calls.
    pub fn router(&self) -> &Router {
        &self.0.router
    }

    /// Where parked calls are listed and answered. Keep it out of a model's reach.
    pub fn approvals(&self) -> &dyn ApprovalStore {
        &*self.0.lasting.approvals
    }

    /// Where files, staged batches and the rest of cut results are kept.
    pub fn results(&self) -> &dyn ResultStore {
        &*self.0.lasting.results
    }

    /// Finds limits and their prices that match nothing among the router's tools.
    pub fn check(&self) -> Vec<Finding> {
        self.0.limits.lint(&self.0.router.tools())
    }

    /// Waits for room to hold a request of `bytes` bytes, which a server does before reading it.
    /// A principal has a quarter of `max_held_bytes` for this.
    ///
    /// # Errors
    /// `budget_exceeded` after 30 seconds.
    pub async fn reserve(
        &self,
        principal: Option<&Principal>,
        bytes: usize,
    ) -> Result<Reservation> {
        self.0.texts.reserve(principal, bytes).await
    }

    /// Waits until no write is under way. One that was sent goes on after its caller has left.
    pub async fn drain(&self) {
        self.0.lasting.writes.close();
        self.0.lasting.writes.wait().await;
    }
}

impl Parts {
    fn new(router: Router, settings: ToolboxSettings, lasting: Lasting) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            limits: Limits::new(&settings.limits).map_err(|e| e.context("`gateway.limits`"))?,
            direct: DirectTools::new(&router, &settings),
            queues: Arc::new(Queues::new(&settings, &lasting.backlog)),
            texts: Arc::new(Quota::new(settings.max_held_bytes / 4)),
            trees: Arc::new(Quota::new(settings.max_held_bytes)),
            scripts: Arc::new(tools::script_places(&settings)),
            router,
            settings,
            lasting,
        })
    }
}

/// Makes a [`Toolbox`]. Several of them agree with each other as far as they share stores.
#[must_use]
pub struct ToolboxBuilder {
    router: Router,
    settings: ToolboxSettings,
    lasting: Lasting,
}

impl ToolboxBuilder {
    /// Replaces the settings.
    pub fn settings(self, settings: ToolboxSettings) -> Self {
        Self { settings, ..self }
    }

    /// Where calls wait for a person's answer.
    pub fn approvals(mut self, approvals: Arc<dyn ApprovalStore>) -> Self {
        self.lasting.approvals = approvals;
        self
    }

    /// Where rate limits and budgets are counted, and staged batches are marked as started.
    pub fn counters(mut self, counters: Arc<dyn CounterStore>) -> Self {
        self.lasting.counters = counters;
        self
    }

    /// Where files, staged batches and the rest of cut results are kept.
    pub fn results(mut self, results: Arc<dyn ResultStore>) -> Self {
        self.lasting.results = results;
        self
    }

    /// Is told of every call of a route when it ends, also of one that was abandoned.
    pub fn observer(mut self, observe: impl Fn(&CallReport<'_>) + Send + Sync + 'static) -> Self {
        self.lasting.observer = Some(Arc::new(observe));
        self
    }

    /// Checks the settings.
    ///
    /// # Errors
    /// `invalid_config`.
    pub fn build(self) -> Result<Toolbox> {
        Parts::new(self.router, self.settings, self.lasting).map(Arc::new).map(Toolbox)
    }
}

impl fmt::Debug for Toolbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Toolbox").field("router", self.router()).finish_non_exhaustive()
    }
}

impl fmt::Debug for ToolboxBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ToolboxBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}
