//! `schemarouter eval`

use std::{fs, path::PathBuf, time::Instant};

use clap::Args;
use schemarouter::{
    ErrorCode, Result, Search, View,
    plan::Planner,
    plugins::BackendDescription,
    search::{Case, Evaluation, Miss, Report},
};
use serde::Serialize;

use super::planner::PlannerOptions;
use crate::{App, console, setup::usage};

const MISSES_SHOWN: usize = 10;
/// A backend that fails this often in a row is down, and each try may take its whole deadline.
const FAILURES_IN_A_ROW: usize = 5;

#[derive(Args)]
pub(crate) struct Eval {
    /// One {"query": "…", "relevant": ["ROUTE"]} on each line; an empty list means "abstain"
    queries: PathBuf,
    /// How many hits count
    #[arg(short = 'k', value_name = "N", default_value_t = 5)]
    limit: usize,
    #[command(flatten)]
    planner: PlannerOptions,
}

#[derive(Serialize)]
struct Measured {
    #[serde(skip_serializing_if = "Option::is_none")]
    backend: Option<BackendDescription>,
    #[serde(flatten)]
    report: Report,
}

impl Eval {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let name = self.queries.display().to_string();
        let text = fs::read_to_string(&self.queries)
            .map_err(|error| usage(format!("cannot read {name}: {error}")))?;
        let cases = Case::parse_lines(&name, &text)?;
        let (router, planning) = self.planner.open(app).await?;

        let view = router.view(app.options.principal());
        let report = self.measure(&view, &planning.planner, &cases).await?;
        for label in &report.unknown_labels {
            console::warn(format_args!("no endpoint is called `{}`", console::one_line(label)));
        }
        let measured = Measured { backend: planning.backend, report };
        app.console.result(&measured, || report_text(&measured));
        Ok(())
    }

    async fn measure(&self, view: &View, planner: &Planner, cases: &[Case]) -> Result<Report> {
        let catalogue = view.routes().into_iter().map(|route| route.endpoint().clone());
        let mut evaluation = Evaluation::new(self.limit, catalogue);
        // The first search builds the index and loads the model, which is no query's latency.
        view.search(Search::new("warm up")).await?;
        let mut failures = 0;
        for case in cases {
            let started = Instant::now();
            let (answer, took) =
                (view.rank(planner, &case.query, self.limit).await, started.elapsed());
            failures = if answer.is_ok() { 0 } else { failures + 1 };
            match answer {
                Ok(found) => evaluation.record(case, &found.endpoints, found.confident, took),
                Err(error)
                    if failures == FAILURES_IN_A_ROW
                        || error.code() == ErrorCode::InvalidConfig =>
                {
                    return Err(error);
                }
                Err(error) => evaluation.record_failure(case, &error, took),
            }
        }
        Ok(evaluation.finish())
    }
}

fn report_text(Measured { backend, report }: &Measured) -> String {
    let Report { k, served, unserved, median_ms, p95_ms, misses, .. } = report;
    let recall = report.recall.map_or("-".to_owned(), |recall| format!("{recall:.3}"));
    let figures = [
        [format!("recall@{k}"), recall],
        ["right first".to_owned(), format!("{} of {served}", report.first_right)],
        ["abstained, unserved".to_owned(), format!("{} of {unserved}", report.abstained_unserved)],
        ["abstained, served".to_owned(), format!("{} of {served}", report.abstained_served)],
        ["latency".to_owned(), format!("{median_ms:.2} ms median, {p95_ms:.2} ms p95")],
    ];
    let failed = (report.failed > 0).then(|| ["failed".to_owned(), report.failed.to_string()]);
    let rows = backend.iter().flat_map(backend_rows).chain(figures).chain(failed);
    let mut text = console::table(["measure", "result"], rows);
    if !misses.is_empty() {
        let rows = misses.iter().take(MISSES_SHOWN).map(miss_row);
        text += &format!("\n\n{}", console::table(["query", "fault", "first hit"], rows));
    }
    if misses.len() > MISSES_SHOWN {
        text += &format!("\n\n`--json` lists all {} misses.", misses.len());
    }
    text
}

fn backend_rows(backend: &BackendDescription) -> impl Iterator<Item = [String; 2]> {
    let BackendDescription { name, package, version, settings_variable, setting_keys, .. } =
        backend;
    let settings = settings_variable.iter().map(|variable| {
        ["settings".to_owned(), format!("{variable}: {}", setting_keys.join(", "))]
    });
    [["backend".to_owned(), format!("{name} ({package} {version})")]].into_iter().chain(settings)
}

fn miss_row(miss: &Miss) -> [String; 3] {
    let fault = match (miss.missing.as_slice(), miss.confident) {
        _ if let Some(code) = miss.error => format!("failed: {code}"),
        ([], true) => "did not abstain".to_owned(),
        ([], false) => "abstained".to_owned(),
        (missing, _) => format!("missed {}", missing.join(", ")),
    };
    [miss.query.clone(), fault, miss.found.first().cloned().unwrap_or_default()]
}
