//! Imports a configuration's sources, several at a time.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{Either, join_all, select};
use schemarouter::{Router, SourceSettings, drift::Baseline, extend::Adapter};
use tokio::sync::Semaphore;

use crate::Config;

/// Bounds how many imports run at once, and so how many documents are held in memory.
///
/// Files never queue behind servers, and a slow import gives up its place, so that sources which
/// hang keep no other waiting.
pub(crate) struct Lanes {
    files: Lane,
    servers: Lane,
}

#[derive(Clone)]
struct Lane {
    places: Arc<Semaphore>,
    longest_stay: Duration,
}

impl Default for Lanes {
    fn default() -> Self {
        let lane =
            |places, longest_stay| Lane { places: Semaphore::new(places).into(), longest_stay };
        Self {
            files: lane(8, Duration::from_secs(3)),
            servers: lane(16, Duration::from_millis(500)),
        }
    }
}

impl Config {
    /// Imports the sources whose names are `wanted` against the lock, and calls `done` after each.
    ///
    /// A source that fails leaves the others working, and shows in [`Router::failures`]. If it runs
    /// from the lock instead, it shows in [`Router::unread`].
    pub async fn import(
        &self,
        router: &Router,
        wanted: impl Fn(&str) -> bool,
        done: impl Fn(&str),
    ) {
        let lanes = Lanes::default();
        let import = async |settings: &SourceSettings| {
            let baseline = self.lock.as_ref().and_then(|lock| lock.baseline(&settings.name));
            self.import_one(settings, baseline, router, &lanes).await;
            done(&settings.name);
        };
        let sources: Vec<_> = self.sources.iter().filter(|source| wanted(&source.name)).collect();
        join_all(sources.into_iter().map(import)).await;
        self.lock.iter().for_each(|lock| lock.note_confirmed(router));
    }

    /// Adds one source to `router`, which keeps the error if that fails.
    pub(crate) fn import_one(
        &self,
        settings: &SourceSettings,
        baseline: Option<Baseline>,
        router: &Router,
        lanes: &Lanes,
    ) -> impl Future<Output = ()> + Send + use<> {
        let lane = if settings.file.is_some() { &lanes.files } else { &lanes.servers }.clone();
        let (adapter, router) = (self.adapter(settings), router.clone());
        async move {
            let place = lane.places.acquire().await;
            let import = Box::pin(async {
                match baseline {
                    Some(baseline) => router.add_against(adapter, baseline).await,
                    None => router.add(adapter).await,
                }
            });
            let overstayed = Box::pin(tokio::time::sleep(lane.longest_stay));
            if let Either::Right(((), import)) = select(import, overstayed).await {
                drop(place);
                let _kept_by_the_router = import.await;
            }
        }
    }

    pub(crate) fn adapter(&self, settings: &SourceSettings) -> Arc<dyn Adapter> {
        match self.ready_made.get(&settings.name) {
            Some(adapter) => Arc::clone(&adapter.0),
            None => {
                let protocols =
                    self.protocols.clone().unwrap_or_else(schemarouter::AnyProtocol::protocols);
                Arc::new(protocols.source(settings.clone()))
            }
        }
    }
}

/// The adapter of a source that no protocol serves: a plugin, or one that lacks a variable.
pub(crate) struct ReadyMade(pub(crate) Arc<dyn Adapter>);

impl std::fmt::Debug for ReadyMade {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("ReadyMade").field(&self.0.name()).finish()
    }
}
