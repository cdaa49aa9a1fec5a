//! `schemarouter report`

use std::{fs, path::PathBuf};

use clap::Args;
use schemarouter::Result;
use serde_json::json;
use sr_ports::stores::RecordQuery;

use crate::{
    App,
    setup::{Wanted, local_failure},
};

#[derive(Args)]
pub(crate) struct Report {
    /// The page to write
    #[arg(short, long, value_name = "FILE", default_value = "schemarouter-report.html")]
    output: PathBuf,
    /// The most runs to show
    #[arg(long, value_name = "N", default_value_t = 50)]
    runs: u32,
}

impl Report {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = app.options.load_config()?;
        let router = app.import(&config, Wanted::All).await?;
        let mut report = sr_report::Report::new(&router).principal(app.options.principal());
        if let Some(store) = config.records()?.record_store() {
            for run in store.run_ids(&RecordQuery::latest(self.runs)).await?.items {
                report = report.run(store.events(&run).await?);
            }
        }
        let path = self.output.display().to_string();
        fs::write(&self.output, report.to_html()?)
            .map_err(|e| local_failure(&format!("write {path}"), &e))?;
        app.console.result(&json!({"ok": true, "path": path}), || format!("Wrote {path}."));
        Ok(())
    }
}
