//! The router: one snapshot of tools and rules, replaced whole.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwap;
use futures::future::join_all;
use sr_model::{Call, Error, Result, ToolSpec};
use sr_policy::{Audit, AuditStatus, Policy, Principal};
use tokio::sync::{Semaphore, watch};

use crate::builder::Settings;
use crate::registry::Registry;
use crate::{Describe, Description, DryRun, Explanation, Hits, Output, RouterBuilder, RunBuilder};
use crate::{Search, View};

/// More searches at once would only take the processor, and the threads, from calls.
const MOST_LOOKUPS: usize = 4;

/// Holds tools, finds their endpoints, and calls them behind a policy.
///
/// Clones share everything. Reading and calling take no lock: they work on an immutable snapshot,
/// and each change publishes a new one.
#[derive(Clone)]
pub struct Router(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) settings: Settings,
    registry: ArcSwap<Registry>,
    writer: Mutex<()>,
    changes: watch::Sender<u64>,
    pub(crate) failed_refreshes: AtomicU64,
    /// The places of [`View::on_thread`].
    pub(crate) lookups: Arc<Semaphore>,
}

impl Router {
    /// Starts making a router.
    pub fn builder() -> RouterBuilder {
        RouterBuilder::default()
    }

    pub(crate) fn new(policy: Policy, settings: Settings) -> Self {
        let registry = ArcSwap::from_pointee(Registry::new(policy, settings.words.clone()));
        let changes = watch::Sender::new(0);
        Self(Arc::new(Shared {
            settings,
            registry,
            writer: Mutex::new(()),
            changes,
            failed_refreshes: AtomicU64::new(0),
            lookups: Arc::new(Semaphore::new(MOST_LOOKUPS)),
        }))
    }

    /// Makes one call, as a run of its own with no principal.
    ///
    /// # Errors
    /// Any refusal or failure. Its [`outcome`](Error::outcome) says what became of the call.
    pub async fn call(&self, call: Call) -> Result<Output> {
        self.run().start().call(call).await
    }

    /// Starts a run: calls that share a principal, a budget and a trace.
    pub fn run(&self) -> RunBuilder {
        RunBuilder::new(self.clone())
    }

    /// The catalogue as it is now, as far as the principal may see it.
    pub fn view(&self, principal: Option<Principal>) -> View {
        View::new(self.clone(), principal)
    }

    /// The `limit` endpoints whose words fit `query` best. [`View::search`] has more options.
    pub fn search(&self, query: &str, limit: usize) -> Hits {
        self.view(None).search_words(Search::new(query).limit(limit))
    }

    /// [`View::describe`] with no principal.
    ///
    /// # Errors
    /// Those of [`View::describe`].
    pub fn describe<'a>(&self, request: impl Into<Describe<'a>>) -> Result<Description> {
        self.view(None).describe(request)
    }

    /// [`View::dry_run`] with no principal.
    ///
    /// # Errors
    /// Those of [`View::dry_run`].
    pub fn dry_run(&self, call: Call) -> Result<DryRun> {
        self.view(None).dry_run(call)
    }

    /// [`View::explain`] with no principal.
    ///
    /// # Errors
    /// Those of [`View::explain`].
    pub fn explain(&self, call: &Call) -> Result<Explanation> {
        self.view(None).explain(call)
    }

    /// The contracts in force, sorted by name.
    pub fn tools(&self) -> Vec<ToolSpec> {
        self.snapshot().entries().map(|entry| entry.tool().clone()).collect()
    }

    /// The contract in force under `name`.
    ///
    /// # Errors
    /// `unknown_route`, or the error of the source's import.
    pub fn tool(&self, name: &str) -> Result<ToolSpec> {
        Ok(self.snapshot().entry(name)?.tool().clone())
    }

    /// The sources that could not be imported, by name, and why.
    pub fn failures(&self) -> Vec<(String, Error)> {
        let registry = self.snapshot();
        registry.failures().map(|(name, error)| (name.to_owned(), error.clone())).collect()
    }

    /// Replaces the rules. A call that is waiting is judged again before it is sent.
    pub fn set_policy(&self, policy: Policy) {
        self.update(|registry| registry.set_policy(policy));
    }

    /// A number that grows whenever tools or rules change.
    pub fn subscribe(&self) -> watch::Receiver<u64> {
        self.0.changes.subscribe()
    }

    /// How deliveries to the audit sink have gone, if there is one.
    pub fn audit_status(&self) -> Option<AuditStatus> {
        self.0.settings.audit.as_ref().map(Audit::status)
    }

    /// Whether it refuses calls that it cannot audit.
    pub fn has_strict_audit(&self) -> bool {
        self.0.settings.has_strict_audit
    }

    /// How often a source could not be read again, by a watch or by [`Router::refresh`].
    pub fn failed_refreshes(&self) -> u64 {
        self.0.failed_refreshes.load(Relaxed)
    }

    /// How many events its sinks could not keep or pass on.
    pub fn lost_events(&self) -> u64 {
        self.0.settings.sinks.list.iter().map(|sink| sink.lost()).sum()
    }

    /// Removes every tool, ends the watches, and closes connections and child processes.
    /// It does not wait for calls that are under way.
    pub async fn shutdown(&self) {
        let sources = self.update(Registry::clear);
        join_all(sources.iter().map(|source| source.close())).await;
    }

    pub(crate) fn snapshot(&self) -> Arc<Registry> {
        self.0.registry.load_full()
    }

    pub(crate) fn is_current(&self, registry: &Arc<Registry>) -> bool {
        Arc::ptr_eq(&self.0.registry.load(), registry)
    }

    /// Publishes a changed copy of the registry. The copy shares every tool with the original.
    pub(crate) fn update<T>(&self, change: impl FnOnce(&mut Registry) -> T) -> T {
        let _only_writer = self.0.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let mut registry = Registry::clone(&self.snapshot());
        let result = change(&mut registry);
        let generation = registry.generation();
        self.0.registry.store(Arc::new(registry));
        self.0.changes.send_if_modified(|seen| std::mem::replace(seen, generation) != generation);
        result
    }
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("tools", &self.tools()).finish_non_exhaustive()
    }
}
