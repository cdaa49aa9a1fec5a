//! `schemarouter trace`

use clap::Args;
use schemarouter::{Error, ErrorCode, Result, extend::Event};
use serde_json::json;
use sr_store::Store;

use crate::{App, console, setup::usage};

#[derive(Args)]
pub(crate) struct Trace {
    /// A run's id, or the start of it; the latest runs are listed when absent
    run: Option<String>,
    /// List policy's decisions
    #[arg(long, conflicts_with = "run")]
    audit: bool,
    /// The most entries of a list
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: u32,
}

impl Trace {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let config = app.options.load_storage()?;
        if config.store.is_none() {
            return Err(usage("runs are not recorded")
                .with_help("add `store: {path: schemarouter.db}` to the configuration"));
        }
        let records = config.records()?;
        match &self.run {
            Some(run) => show_run(app, records.store(), run).await,
            None if self.audit => list_decisions(app, records.store(), self.limit).await,
            None => list_runs(app, records.store(), self.limit).await,
        }
    }
}

async fn list_runs(app: &App, store: &Store, limit: u32) -> Result<()> {
    let runs = store.runs(limit).await?;
    app.console.result(&json!({"runs": runs}), || {
        let rows = runs.iter().map(|run| {
            let errors: Vec<_> = run.errors.iter().map(ErrorCode::to_string).collect();
            [
                format!("{:.12}", run.id),
                sr_report::time(run.started_at_ms),
                run.routes.join(", "),
                errors.join(", "),
            ]
        });
        console::table(["run", "started", "routes", "errors"], rows)
    });
    Ok(())
}

async fn list_decisions(app: &App, store: &Store, limit: u32) -> Result<()> {
    let records = store.audit_records(limit).await?;
    app.console.result(&json!({"audit": records}), || {
        let rows = records.iter().map(|record| {
            let (run, decision) = (format!("{:.12}", record.run), record.decision.to_string());
            [
                sr_report::time(record.at_ms),
                run,
                record.route.clone(),
                decision,
                record.refusal.map_or("authorised".to_owned(), |code| code.to_string()),
            ]
        });
        console::table(["time", "run", "route", "decision", "result"], rows)
    });
    Ok(())
}

async fn show_run(app: &App, store: &Store, prefix: &str) -> Result<()> {
    let events = store.events(prefix).await?;
    let Some(first) =
        events.first().filter(|first| events.iter().all(|event| event.run == first.run))
    else {
        let message = format!("`{prefix}` does not start the id of exactly one run");
        return Err(Error::new(ErrorCode::InvalidArguments, message));
    };
    app.console.result(&json!({"run": first.run, "events": events}), || {
        let rows = events.iter().map(|event| {
            let offset = format!("+{} ms", event.at_ms.saturating_sub(first.at_ms));
            [
                offset,
                event.kind.name().to_owned(),
                event.route.clone().unwrap_or_default(),
                details(event),
            ]
        });
        let table = console::table(["time", "event", "route", "details"], rows);
        format!("Run {} at {}\n\n{table}", first.run, sr_report::time(first.at_ms))
    });
    Ok(())
}

fn details(event: &Event) -> String {
    let summary = sr_report::summary(&event.kind);
    event.payload.iter().fold(summary, |summary, payload| format!("{summary} {payload}"))
}
