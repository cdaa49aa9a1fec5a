//! `schemarouter add`

mod flags;
mod login;
mod trial;

use std::path::{Path, PathBuf};
use std::slice;

use clap::Args;
use futures::{StreamExt, stream};
use schemarouter::Result;
use serde_json::json;
use sr_config::{ConfigFile, HostServers, SourceEntry, TrustStore};

use self::{flags::SourceFlags, trial::Trial};
use crate::{App, console};

const CONCURRENT_TRIALS: usize = 8;

#[derive(Args)]
#[command(after_help = "Examples:
  schemarouter add shop https://shop.example/openapi.json --bearer '${SHOP_TOKEN}'
  schemarouter add files -- mcp-server-filesystem ./notes
  schemarouter add --from claude_desktop_config.json

A credential is saved as a ${VARIABLE} reference, never as its value.")]
pub(crate) struct Add {
    /// The name that will start the source's routes
    #[arg(required_unless_present = "from")]
    name: Option<String>,
    /// Add every server in an MCP host's settings file
    #[arg(long, value_name = "FILE", conflicts_with = "name")]
    from: Option<PathBuf>,
    /// Hold the source to the letter of its document: do not write `lenient: true`
    #[arg(long)]
    literal: bool,
    /// Write the entry without trying the source
    #[arg(long)]
    no_check: bool,
    /// Replace the whole entry of a source that has this name
    #[arg(long)]
    replace: bool,
    #[command(flatten)]
    source: SourceFlags,
}

impl Add {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let path = app.options.config_path();
        let (mut entries, skipped) = match &self.from {
            Some(file) => HostServers::read(file).map(|host| (host.entries, host.skipped))?,
            None => {
                let name = self.name.as_deref().unwrap_or_default();
                (vec![self.source.entry(name, &app.options)?], Vec::new())
            }
        };
        if !self.literal {
            entries = entries.into_iter().map(|entry| entry.set("lenient", true)).collect();
        }
        let is_found = app.options.config.is_none();
        let mut needs_trust = save(&path, &entries, self.replace)? && is_found;
        let file = ConfigFile::read(&path)?;
        let is_trusted = app.options.may_read_variables(&file);
        let mut trials =
            if self.no_check { Vec::new() } else { try_all(&entries, &file, is_trusted).await };
        for (entry, trial) in entries.iter_mut().zip(&mut trials) {
            if let Some(with_login) = trial.settle_login(entry, &self.source) {
                *entry = with_login;
                needs_trust = save(&path, slice::from_ref(entry), true)? && is_found;
            }
        }

        let names: Vec<_> = entries.iter().map(SourceEntry::name).collect();
        let mut variables: Vec<_> = entries.iter().flat_map(SourceEntry::variables).collect();
        variables.retain(|name| !file.has_secret(name));
        let result = json!({
            "ok": true, "added": names, "variables": variables,
            "tried": trials, "skipped": skipped, "needs_trust": needs_trust,
        });
        app.console.result(&result, || {
            let added = if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
            let mut lines = vec![format!("Added {added} to {}.", path.display())];
            lines.extend(trials.iter().map(Trial::text));
            lines.extend(skipped.iter().map(|it| format!("Skipped {:?}: {}.", it.name, it.reason)));
            if !variables.is_empty() {
                let variables = variables.join(", ");
                lines.push(format!("No secret was saved. Set in the environment: {variables}"));
            }
            if needs_trust {
                lines.push(
                    "The file is not trusted. Read it, then run `schemarouter trust`.".into(),
                );
            }
            lines.join("\n")
        });
        Ok(())
    }
}

async fn try_all(entries: &[SourceEntry], file: &ConfigFile, is_trusted: bool) -> Vec<Trial> {
    let _progress = console::progress("trying the source");
    let trials = stream::iter(entries).map(|entry| Trial::of(entry, file, is_trusted));
    trials.buffered(CONCURRENT_TRIALS).collect().await
}

/// Adds `entries` to the configuration at `path`, and says whether that now waits for trust.
pub(super) fn save(path: &Path, entries: &[SourceEntry], replace: bool) -> Result<bool> {
    let trust = TrustStore::for_user().ok();
    let file = ConfigFile::edit(path, trust.as_ref(), |file| {
        entries.iter().try_fold(file, |file, entry| match replace {
            true => file.without_source(entry.name())?.with_source(entry),
            false => file.with_source(entry),
        })
    })?;
    Ok(trust.is_some_and(|trust| trust.check(&file).is_err()))
}
