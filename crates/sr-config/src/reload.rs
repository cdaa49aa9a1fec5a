//! Reloading by hand, for a program that has no gateway and so no [`Supervisor`](crate::Supervisor).

use std::time::{Duration, SystemTime};

use schemarouter::Router;
use sr_model::Result;

use crate::{Config, Lock};

const LOCK_CHECK: Duration = Duration::from_secs(1);

impl Config {
    /// Prepares to take over from `earlier`, which `router` was made from.
    ///
    /// The stores and the exporter carry on. A watched source that is not locked is held to the
    /// contract in force, so that reloading accepts no change.
    pub fn succeeding(mut self, earlier: &Self, router: &Router) -> Result<Self> {
        let watched = |config: &Self, name: &str| {
            let mut watched = config.sources.iter().filter(|it| it.options.watch.is_some());
            watched
                .find(|source| source.name == name)
                .map(|source| config.adapter(source).identity())
        };
        for name in earlier.sources.iter().map(|source| source.name.as_str()) {
            let now = watched(&self, name);
            let is_same = now.is_some() && now == watched(earlier, name);
            if let Some(lock) = self.lock.as_mut().filter(|_| is_same)
                && lock.contract(name).is_none()
                && let Some(baseline) = router.baseline(name).filter(|it| !it.is_foreign())
            {
                lock.set(baseline.contract().clone());
            }
        }
        self.records = Ok(earlier.records()?).into();
        Ok(self)
    }

    /// Puts each waiting change into force once the lock file has it. It never returns.
    pub async fn follow_lock(&self, router: &Router, accepted: impl Fn(&str, Result<()>)) {
        let mut seen: Option<(SystemTime, Vec<_>)> = None;
        loop {
            tokio::time::sleep(LOCK_CHECK).await;
            let Some(path) = self.lock.as_ref().map(Lock::path) else { continue };
            let Ok(written) = path.metadata().and_then(|file| file.modified()) else { continue };
            let waiting: Vec<_> =
                router.drift().into_iter().map(|drift| (drift.tool, drift.candidate)).collect();
            let now = Some((written, waiting.clone()));
            if waiting.is_empty() || std::mem::replace(&mut seen, now.clone()) == now {
                continue;
            }
            let Ok(lock) = Lock::read(path) else { continue };
            for (name, candidate) in waiting {
                if lock.contract(&name).is_some_and(|locked| locked.full_fingerprint() == candidate)
                {
                    accepted(&name, router.accept(&name, candidate).await.map(drop));
                }
            }
        }
    }
}
