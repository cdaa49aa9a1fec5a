//! `schemarouter trace`

mod filters;
mod tables;

use std::collections::HashSet;

use clap::Args;
use schemarouter::{Error, ErrorCode, Result, extend::Event};
use serde::Serialize;
use serde_json::json;
use sr_ports::stores::{Page, RecordQuery, RecordStore, RunSummary};

use self::filters::Filters;
use crate::{App, console, setup::usage};

const LISTED: usize = 20;
const PAGE: usize = 500;

#[derive(Args)]
#[command(after_help = "With --principal, only that principal's records are listed.")]
pub(crate) struct Trace {
    /// A run's id, or the start of it; the latest runs are listed when absent
    run: Option<String>,
    /// List policy's decisions
    #[arg(long, conflicts_with = "run")]
    audit: bool,
    /// The most entries of a list [default: 20, or all with --jsonl]
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Export one line of JSON for each run with its events, each decision, or each event of RUN
    #[arg(long)]
    jsonl: bool,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Serialize)]
struct ExportedRun {
    #[serde(flatten)]
    summary: RunSummary,
    events: Vec<Event>,
}

impl Trace {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let Some(store) = app.options.load_storage()?.records()?.record_store() else {
            return Err(usage("runs are not recorded")
                .with_help("add `store: {path: schemarouter.db}` to the configuration"));
        };
        let query = self.filters.query(app.options.principal());
        match &self.run {
            Some(run) => self.show_run(app, &*store, run).await,
            None if self.audit => self.list_decisions(app, &*store, query).await,
            None => self.list_runs(app, &*store, query).await,
        }
    }

    async fn list_runs(
        &self,
        app: &App,
        store: &dyn RecordStore,
        query: RecordQuery,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        let read = async |query: &RecordQuery| {
            let mut page = store.runs(query).await?;
            page.items.retain(|run| seen.insert(run.id.clone()));
            Ok(page)
        };
        let line = async |summary: RunSummary| {
            Ok(ExportedRun { events: store.events(&summary.id).await?, summary })
        };
        if let Some(runs) = self.list(query, read, line).await? {
            app.console.result(&json!({"runs": runs}), || tables::runs(&runs));
        }
        Ok(())
    }

    async fn list_decisions(
        &self,
        app: &App,
        store: &dyn RecordStore,
        query: RecordQuery,
    ) -> Result<()> {
        let read = async |query: &RecordQuery| store.audit(query).await;
        if let Some(records) = self.list(query, read, async |record| Ok(record)).await? {
            app.console.result(&json!({"audit": records}), || tables::decisions(&records));
        }
        Ok(())
    }

    /// Reads pages up to the limit. An export prints each entry's `line` at once, and keeps none.
    async fn list<T, L: Serialize>(
        &self,
        mut query: RecordQuery,
        mut read: impl AsyncFnMut(&RecordQuery) -> Result<Page<T>>,
        line: impl AsyncFn(T) -> Result<L>,
    ) -> Result<Option<Vec<T>>> {
        let unlimited = if self.jsonl { usize::MAX } else { LISTED };
        let (mut left, mut kept) = (self.limit.map_or(unlimited, |it| it as usize), Vec::new());
        while left > 0 {
            query.limit = left.min(PAGE) as u32;
            let page = read(&query).await?;
            left = page.next.map_or(0, |_| left.saturating_sub(page.items.len()));
            query.before = page.next;
            for entry in page.items {
                if !self.jsonl {
                    kept.push(entry);
                } else if !console::json_line(&line(entry).await?) {
                    return Ok(None);
                }
            }
        }
        Ok((!self.jsonl).then_some(kept))
    }

    async fn show_run(&self, app: &App, store: &dyn RecordStore, prefix: &str) -> Result<()> {
        let events = store.events(prefix).await?;
        let Some(first) =
            events.first().filter(|first| events.iter().all(|event| event.run == first.run))
        else {
            let message = format!("`{prefix}` does not start the id of exactly one run");
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        };
        if self.jsonl {
            events.iter().for_each(|event| _ = console::json_line(event));
        } else {
            let run = json!({"run": first.run, "events": events});
            app.console.result(&run, || tables::timeline(first, &events));
        }
        Ok(())
    }
}
