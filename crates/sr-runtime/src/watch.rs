//! Refreshes one registration on an interval.

use std::sync::{Arc, Weak};
use std::time::Duration;

use sr_model::{Error, Fingerprint, Result, ToolSpec};
use sr_ports::options::WatchOptions;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use crate::router::Shared;
use crate::source::Source;
use crate::{Refreshed, Router};

/// A running watch. It goes on when this handle is dropped, and ends with its router.
#[derive(Clone, Debug)]
pub struct Watch {
    status: watch::Receiver<WatchStatus>,
    task: AbortHandle,
}

/// How a [`Watch`] stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum WatchStatus {
    /// It has not refreshed yet.
    Started,
    /// What its last refresh found.
    Refreshed(Refreshed),
    /// Its last refresh failed. It will try again.
    Failed(Error),
    /// It has ended: the name is gone, or was registered anew, perhaps with other credentials.
    StaleSource,
    /// It has ended: the name was registered anew, from the same place but with another contract.
    StaleContract,
}

impl Watch {
    /// How it stands now.
    pub fn status(&self) -> WatchStatus {
        self.status.borrow().clone()
    }

    /// Ends it.
    pub fn stop(&self) {
        self.task.abort();
    }
}

impl Router {
    /// Refreshes a tool on an interval, with the credentials that it was added with.
    /// A source whose options have `watch` needs no call of this.
    ///
    /// # Errors
    /// `unknown_route`.
    pub async fn watch(&self, name: &str, options: WatchOptions) -> Result<Watch> {
        Ok(self.start_watch(&self.source(name)?, options, Duration::ZERO))
    }

    /// The first interval is shorter by the time that has `passed` of it.
    pub(crate) fn start_watch(
        &self,
        source: &Arc<Source>,
        options: WatchOptions,
        passed: Duration,
    ) -> Watch {
        let (sender, status) = watch::channel(WatchStatus::Started);
        let watcher = Watcher {
            router: Arc::downgrade(&self.0),
            source: Arc::downgrade(source),
            name: source.name().to_owned(),
            identity: source.adapter.identity(),
            contract: self.tool(source.name()).ok(),
            options,
        };
        Watch { status, task: tokio::spawn(watcher.run(sender, passed)).abort_handle() }
    }
}

/// Keeps neither the router nor the credentials alive, and can use no others than its own.
struct Watcher {
    router: Weak<Shared>,
    source: Weak<Source>,
    name: String,
    identity: Fingerprint,
    /// The contract in force when it last looked.
    contract: Option<ToolSpec>,
    options: WatchOptions,
}

impl Watcher {
    async fn run(mut self, status: watch::Sender<WatchStatus>, mut passed: Duration) {
        loop {
            tokio::time::sleep(self.options.interval().saturating_sub(std::mem::take(&mut passed)))
                .await;
            let Some(router) = self.router.upgrade().map(Router) else { return };
            let own = self.source.upgrade().filter(|it| router.snapshot().check_holder(it).is_ok());
            let Some(source) = own else {
                status.send_replace(self.why_stale(&router));
                return;
            };
            source.note_refresh();
            let refreshed = router.refresh_source(&source, self.options.apply).await;
            self.log(&refreshed, &status.borrow());
            if router.snapshot().check_holder(&source).is_ok() {
                self.contract = router.tool(&self.name).ok();
            }
            status.send_replace(refreshed.map_or_else(WatchStatus::Failed, WatchStatus::Refreshed));
        }
    }

    fn why_stale(&self, router: &Router) -> WatchStatus {
        let registry = router.snapshot();
        let same_place = registry.entry(&self.name).ok();
        match same_place
            .filter(|now| now.source.adapter.identity() == self.identity)
            .zip(self.contract.as_ref())
        {
            Some((now, mine)) if !now.tool().same_contract(mine) => WatchStatus::StaleContract,
            _ => WatchStatus::StaleSource,
        }
    }

    fn log(&self, refreshed: &Result<Refreshed>, last: &WatchStatus) {
        let source = self.name.as_str();
        let was_logged = |candidate| matches!(last, WatchStatus::Refreshed(Refreshed::Pending(it)) if it.candidate == candidate);
        match refreshed {
            Ok(Refreshed::Unchanged) => {}
            Ok(Refreshed::Recovered) => tracing::info!(source, "imported at last"),
            Ok(Refreshed::Applied(diff)) => {
                tracing::info!(source, changes = diff.changes().len(), "refreshed");
            }
            Ok(Refreshed::Pending(drift)) if was_logged(drift.candidate) => {}
            Ok(Refreshed::Pending(drift)) => {
                tracing::warn!(source, candidate = %drift.candidate, "a change waits to be accepted");
            }
            Err(error) => tracing::warn!(source, error = error.message(), "the refresh failed"),
        }
    }
}
