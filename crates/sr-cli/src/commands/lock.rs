//! `schemarouter sync`, `diff` and `accept`

use std::process::ExitCode;

use clap::Args;
use schemarouter::{Error, Fingerprint, Result, Router, drift::Severity};
use serde_json::json;
use sr_config::{Config, Lock, SourceChanges};

use super::status;
use crate::{
    App, console,
    setup::{Wanted, usage},
};

#[derive(Args)]
pub(crate) struct Accept {
    /// The source
    name: String,
    /// The candidate's fingerprint, as `diff` shows it
    fingerprint: Fingerprint,
}

impl Accept {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let (config, mut lock) = locked(app)?;
        let router = import(app, &config, Wanted::SourceOf(&self.name)).await?;
        let in_force = router
            .source_contracts()
            .iter()
            .any(|now| [now.fingerprint(), now.full_fingerprint()].contains(&self.fingerprint));
        if !in_force || !router.drift().is_empty() {
            router.accept(&self.name, self.fingerprint).await?;
        }
        lock.update(&router);
        lock.save()?;
        let result = json!({"ok": true, "name": self.name, "fingerprint": self.fingerprint});
        app.console.result(&result, || format!("Accepted the change to `{}`.", self.name));
        Ok(())
    }
}

pub(crate) async fn sync(app: &App) -> Result<ExitCode> {
    let (config, mut lock) = configured(app)?;
    let router = import(app, &config, Wanted::All).await?;
    let mut pending = lock.changes(&router)?;
    pending.retain(|source| source.pending);
    let is_configured = |name: &str| config.sources.iter().any(|source| source.name == name);
    for gone in lock.contracts().map(|tool| tool.name()).filter(|name| !is_configured(name)) {
        console::warn(format_args!(
            "`{gone}` is not in this configuration, and leaves the lock; a folder has one lock"
        ));
    }
    lock.retain(is_configured);
    lock.update(&router);
    lock.save()?;

    let locked = lock
        .contracts()
        .map(|tool| json!({"name": tool.name(), "fingerprint": tool.fingerprint()}));
    let result =
        json!({"ok": pending.is_empty(), "locked": locked.collect::<Vec<_>>(), "pending": pending});
    app.console.result(&result, || {
        let names: Vec<_> = lock.contracts().map(|tool| tool.name()).collect();
        format!(
            "Locked {} in {}.\n\n{}",
            names.join(", "),
            lock.path().display(),
            changes_text(&pending)
        )
    });
    Ok(status(pending.is_empty()))
}

pub(crate) async fn diff(app: &App) -> Result<ExitCode> {
    let (config, lock) = locked(app)?;
    let sources = lock.changes(&import(app, &config, Wanted::All).await?)?;
    let harmless = sources.iter().all(|source| source.severity < Some(Severity::Breaking));
    app.console.result(&json!({"ok": harmless, "sources": sources}), || {
        if sources.is_empty() {
            "The sources match the lock.".to_owned()
        } else {
            changes_text(&sources)
        }
    });
    Ok(status(harmless))
}

fn configured(app: &App) -> Result<(Config, Lock)> {
    let config = app.options.load_config()?;
    let lock = config.lock.clone().ok_or_else(|| {
        usage("a lock belongs to a configuration")
            .with_help("run `schemarouter add` in place of `--source`")
    })?;
    Ok((config, lock))
}

fn locked(app: &App) -> Result<(Config, Lock)> {
    let (config, lock) = configured(app)?;
    if !lock.path().exists() {
        return Err(usage(format!("there is no {}", lock.path().display()))
            .with_help("run `schemarouter sync`"));
    }
    Ok((config, lock))
}

/// A source that cannot be read must not pass for unchanged.
async fn import(app: &App, config: &Config, wanted: Wanted<'_>) -> Result<Router> {
    let router = app.import(config, wanted).await?;
    let failure = router.failures().into_iter().chain(router.unread()).next();
    failure.map_or(Ok(router), |(name, error)| {
        Err(Error::context(error, format_args!("source `{name}`")))
    })
}

fn changes_text(sources: &[SourceChanges]) -> String {
    let section = |source: &SourceChanges| {
        let rows = source.changes.iter().map(|change| {
            [change.severity.to_string(), change.path.clone(), change.message.clone()]
        });
        let next = if source.pending {
            format!(
                "The locked contract stays in force until you run:\n  schemarouter accept {} {}",
                source.name, source.candidate
            )
        } else {
            "This is in force already, and `schemarouter sync` locks it.".to_owned()
        };
        format!("{}\n{}\n{next}", source.name, console::table(["severity", "path", "change"], rows))
    };
    sources.iter().map(section).collect::<Vec<_>>().join("\n\n")
}
