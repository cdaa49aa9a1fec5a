//! One configuration with its router, and the imports that are under way for it.

use std::collections::HashMap;
use std::time::Duration;

use schemarouter::{Router, SourceSettings, drift::Baseline};
use serde_json::json;
use sr_model::Fingerprint;
use tokio::task::{AbortHandle, JoinSet};

use super::upkeep::Upkeep;
use crate::{Config, import::Lanes, storage};

pub(super) struct Sources {
    pub(super) config: Config,
    pub(super) router: Router,
    /// For each source that a reload could keep, all that it was made from.
    pub(super) recipes: HashMap<String, Fingerprint>,
    pub(super) upkeep: Upkeep,
    imports: HashMap<String, Import>,
    tasks: JoinSet<()>,
    lanes: Lanes,
}

struct Import {
    task: AbortHandle,
    baseline: Option<Baseline>,
}

impl Sources {
    pub(super) fn new(config: Config, router: Router) -> Self {
        let recipe =
            |source: &SourceSettings| Some((source.name.clone(), recipe(&config, source)?));
        let recipes = config.sources.iter().filter_map(recipe).collect();
        let (upkeep, imports, tasks, lanes) = Default::default();
        Self { config, router, recipes, upkeep, imports, tasks, lanes }
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.config.sources.iter().map(|source| source.name.clone()).collect()
    }

    pub(super) fn settings(&self, name: &str) -> Option<&SourceSettings> {
        self.config.sources.iter().find(|source| source.name == name)
    }

    pub(super) fn locked(&self, name: &str) -> Option<Baseline> {
        self.config.lock.as_ref()?.baseline(name)
    }

    /// The contract in force, or the one that a source which has not arrived yet is held to.
    pub(super) fn in_force(&self, name: &str) -> Option<Baseline> {
        self.router.baseline(name).or_else(|| self.imports.get(name)?.baseline.clone())
    }

    pub(super) fn is_importing(&self, name: &str) -> bool {
        self.imports.get(name).is_some_and(|import| !import.task.is_finished())
    }

    /// Starts importing a source, in place of an import of it that is under way.
    pub(super) fn import(&mut self, name: &str, baseline: Option<Baseline>) {
        let Some(settings) = self.settings(name) else { return };
        let import = self.config.import_one(settings, baseline.clone(), &self.router, &self.lanes);
        let (router, source) = (self.router.clone(), name.to_owned());
        let task = self.tasks.spawn(async move {
            import.await;
            log_import(&router, &source);
        });
        if let Some(earlier) = self.imports.insert(name.to_owned(), Import { task, baseline }) {
            earlier.task.abort();
        }
    }

    /// Starts reading a source again that runs from its baseline.
    pub(super) fn retry(&mut self, name: &str) {
        let (router, source) = (self.router.clone(), name.to_owned());
        let task = self.tasks.spawn(async move {
            if router.refresh(&source).await.is_ok() {
                log_import(&router, &source);
            }
        });
        self.imports.insert(name.to_owned(), Import { task, baseline: None });
    }

    /// Waits for one import to end, and says whether there was any.
    pub(super) async fn next_import(&mut self) -> bool {
        self.tasks.join_next().await.is_some()
    }

    pub(super) fn forget_ended_imports(&mut self) {
        while self.tasks.try_join_next().is_some() {}
    }

    /// Waits for every import, or for `limit`. Baselines then stand in for the slow ones.
    pub(super) async fn wait_for_imports(&mut self, limit: Duration) {
        _ = tokio::time::timeout(limit, async { while self.next_import().await {} }).await;
        for settings in self.config.sources.iter().filter(|it| self.is_importing(&it.name)) {
            let baseline = self.imports.get(&settings.name).and_then(|it| it.baseline.as_ref());
            let stands_in =
                baseline.is_some_and(|it| self.router.stand_in(self.config.adapter(settings), it));
            tracing::warn!(source = settings.name, stands_in, "source is still being imported");
        }
    }
}

/// Covers a source's settings and the local files that they name. A file that may refer to others
/// has none, and neither has a source that was set up in code.
fn recipe(config: &Config, source: &SourceSettings) -> Option<Fingerprint> {
    let written = config.written.get(&source.name)?;
    if source.file.is_some() && source.external_refs {
        return None;
    }
    let files = source.file.iter().chain(&source.overlays).chain(&written.files);
    let stamps: Vec<_> = files.map(|file| format!("{:?}", storage::stamp(file))).collect();
    let identity = config.adapter(source).identity();
    Some(Fingerprint::of("source recipe", &json!([written.digest, identity, stamps])))
}

fn log_import(router: &Router, source: &str) {
    let unread = router.unread().into_iter().find(|(name, _)| name == source);
    match (router.tool(source), unread) {
        (Err(cause), _) => tracing::warn!(source, %cause, "source failed, and will be tried again"),
        (Ok(_), Some((_, cause))) => {
            tracing::warn!(source, %cause, "source cannot be read, and runs from its known contract");
        }
        (Ok(tool), None) => {
            tracing::info!(source, endpoints = tool.endpoints().len(), "source imported");
        }
    }
    if router.drift().iter().any(|drift| drift.tool == source) {
        tracing::warn!(source, "source has changed, and keeps its locked contract");
    }
}
