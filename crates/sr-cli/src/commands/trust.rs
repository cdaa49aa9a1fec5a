//! `schemarouter trust`

use std::process::ExitCode;

use clap::Args;
use schemarouter::Result;
use serde_json::json;
use sr_config::{ConfigFile, Lock, TrustStore};

use super::status;
use crate::{App, console, prompt};

#[derive(Args)]
pub(crate) struct Trust {
    /// Do not ask for confirmation on a terminal
    #[arg(long, short)]
    yes: bool,
    /// Show what the file does, and do not trust it
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
}

impl Trust {
    pub(crate) async fn run(&self, app: &App) -> Result<ExitCode> {
        let file = ConfigFile::read(&app.options.config_path())?;
        let (path, privileges) = (file.path().display().to_string(), file.privileges());
        let mut review = file.review();
        if file.path().with_file_name(Lock::NAME).exists() {
            review.push(format!("the contracts in {} are trusted too", Lock::NAME));
        }
        let lines = privileges.iter().chain(&review);
        let listed: String =
            lines.map(|line| format!("\n  {}", line.replace('\n', "\\n"))).collect();
        let shown = format!("{path}:{listed}");
        let asks = !self.yes && !self.dry_run && !app.console.json && prompt::is_attended();
        let is_trusted = match asks {
            true => prompt::confirm(&format!("{shown}\n\nTrust it?")).await,
            false => !self.dry_run,
        };
        if !asks && !app.console.json {
            console::print(&shown);
        }
        if is_trusted {
            TrustStore::for_user()?.trust(&file)?;
        }
        let trusted = is_trusted.then_some(&path);
        let result =
            json!({"ok": true, "trusted": trusted, "privileges": privileges, "review": review});
        app.console.result(&result, || match is_trusted {
            true => format!("Trusted {path} until its settings or overlays change."),
            false => "Nothing was trusted.".to_owned(),
        });
        Ok(status(is_trusted || self.dry_run))
    }
}
