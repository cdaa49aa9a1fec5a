//! The options that choose a planner.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use schemarouter::{Result, Router};
use sr_config::{PlannerKind, Planning};

use crate::{
    App,
    setup::{Wanted, report_failures},
};

#[derive(Args)]
pub(crate) struct PlannerOptions {
    /// Who chooses the endpoints [default: as configured, or words]
    #[arg(long, value_name = "KIND")]
    planner: Option<Kind>,
    /// Let this decision backend plugin choose
    #[arg(long, value_name = "NAME", conflicts_with = "planner")]
    backend: Option<String>,
    /// The environment variable that holds the backend's settings, as a JSON object
    #[arg(long, value_name = "VARIABLE")]
    backend_settings: Option<String>,
    /// Look for the backend in this folder too (repeatable)
    #[arg(long = "plugin-folder", value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// The request's words, with no model
    Words,
    /// The configured model, which also proposes arguments and fields
    Analyzer,
    /// The configured backend plugin, or else the configured model
    Backend,
}

impl PlannerOptions {
    /// The router with all its sources, and the planner.
    pub(super) async fn open(&self, app: &App) -> Result<(Router, Planning)> {
        let mut config = app.options.load_config()?;
        let kind = self.planner.map(|kind| match kind {
            Kind::Words => PlannerKind::Words,
            Kind::Analyzer => PlannerKind::Analyzer,
            Kind::Backend => PlannerKind::Backend,
        });
        config.planner =
            kind.or(self.backend.as_ref().map(|_| PlannerKind::Backend)).or(config.planner);
        let plugins = &mut config.plugins;
        // Settings may hold a key, and are for the backend that they were configured with.
        if self.backend.is_some() && self.backend != plugins.backend {
            (plugins.backend, plugins.settings_variable) = (self.backend.clone(), None);
        }
        plugins.settings_variable =
            self.backend_settings.clone().or(plugins.settings_variable.take());
        plugins.folders.extend_from_slice(&self.folders);

        let planning = config.planning()?;
        let router = app.open_with(&config, Wanted::All).await?;
        report_failures(&router)?;
        Ok((router, planning))
    }
}
