//! Puts another configuration into force.

use std::time::Duration;

use schemarouter::{Router, drift::Baseline};
use sr_model::{Error, ErrorCode, Result};

use super::{Supervisor, sources::Sources};
use crate::Config;

/// How long new rules wait for changed sources. Within it, a mistake in one refuses the reload.
const GRACE: Duration = Duration::from_secs(2);

impl Supervisor {
    /// Serves new calls from `config`, with the router that `build` makes for it.
    ///
    /// A source whose settings and local files are unchanged is kept as it is, with its connections,
    /// child process and tokens. The others are imported; after two seconds the reload goes ahead
    /// without the slow ones. No change that waits to be accepted is put into force.
    /// A changed key that needs a restart draws a warning.
    ///
    /// # Errors
    /// `invalid_config`, also for a source that worked until now, and then nothing changes.
    pub async fn reload(
        &mut self,
        config: Config,
        build: impl FnOnce(&Config) -> Result<Router>,
    ) -> Result<()> {
        for key in self.started_with.changed_in(&config.restart_keys) {
            tracing::warn!(key, "this key has changed, and needs a restart to take effect");
        }
        self.replace(config, build).await.inspect_err(|_| self.gateway.count_failed_reload())
    }

    async fn replace(
        &mut self,
        config: Config,
        build: impl FnOnce(&Config) -> Result<Router>,
    ) -> Result<()> {
        let old = &self.sources;
        let config = config.with_records_of(&old.config)?;
        let router = build(&config)?;
        let mut new = Sources::new(config, router);
        let (kept, changed): (Vec<_>, Vec<_>) =
            new.names().into_iter().partition(|name| can_keep(old, &new, name));
        for name in changed {
            new.import(&name, baseline(old, &new, &name));
        }
        new.wait_for_imports(GRACE).await;
        let breaks = |(name, error): &(String, Error)| {
            error.code() == ErrorCode::InvalidConfig && old.router.tool(name).is_ok()
        };
        new.router.failures().into_iter().find(breaks).map_or(Ok(()), |(_, error)| Err(error))?;
        kept.iter().try_for_each(|name| new.router.adopt(&old.router, name))?;
        self.gateway.reload(new.router.clone(), new.config.gateway_settings()?)?;
        new.upkeep = std::mem::take(&mut self.sources.upkeep);
        self.sources = new;
        Ok(())
    }
}

fn can_keep(old: &Sources, new: &Sources, name: &str) -> bool {
    old.recipes.get(name).is_some_and(|recipe| new.recipes.get(name) == Some(recipe))
        && old.router.tool(name).is_ok()
        && !old.is_importing(name)
        && has_same_lock(old, new, name)
}

/// What a source that is imported anew is held to.
fn baseline(old: &Sources, new: &Sources, name: &str) -> Option<Baseline> {
    let identity = |it: &Sources| Some(it.config.adapter(it.settings(name)?).identity());
    let is_watched = |it: &Sources| it.settings(name).is_some_and(|it| it.options.watch.is_some());
    let carries_on = identity(old) == identity(new) && has_same_lock(old, new, name);
    match (old.in_force(name).filter(|_| carries_on), new.locked(name)) {
        (Some(in_force), None) if !is_watched(old) || !is_watched(new) => {
            Some(in_force.fallback_only())
        }
        (in_force, locked) => in_force.or(locked),
    }
}

/// Whether the lock says about the source what it said before, and is as far trusted.
fn has_same_lock(old: &Sources, new: &Sources, name: &str) -> bool {
    let entry = |it: &Sources| {
        let lock = it.config.lock.as_ref()?;
        Some((lock.contract(name)?.full_fingerprint(), lock.is_foreign(name)))
    };
    entry(new).is_none_or(|now| entry(old) == Some(now))
}
