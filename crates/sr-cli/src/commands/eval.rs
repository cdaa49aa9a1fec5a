//! `schemarouter eval`

use std::{fs, path::PathBuf, time::Instant};

use clap::Args;
use schemarouter::{
    Result, Search, View,
    search::{Case, Evaluation, Miss, Report},
};

use crate::{
    App, console,
    setup::{Wanted, report_failures, usage},
};

const MISSES_SHOWN: usize = 10;

#[derive(Args)]
pub(crate) struct Eval {
    /// One {"query": "…", "relevant": ["ROUTE"]} on each line; an empty list means "abstain"
    queries: PathBuf,
    /// How many hits count
    #[arg(short = 'k', value_name = "N", default_value_t = 5)]
    limit: usize,
}

impl Eval {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let name = self.queries.display().to_string();
        let text = fs::read_to_string(&self.queries)
            .map_err(|error| usage(format!("cannot read {name}: {error}")))?;
        let cases = Case::parse_lines(&name, &text)?;
        let router = app.open(Wanted::All).await?;
        report_failures(&router)?;

        let report = self.measure(&router.view(app.options.principal()), &cases).await?;
        for label in &report.unknown_labels {
            console::warn(format_args!("no endpoint is called `{}`", console::one_line(label)));
        }
        app.console.result(&report, || report_text(&report));
        Ok(())
    }

    async fn measure(&self, view: &View, cases: &[Case]) -> Result<Report> {
        let catalogue = view.routes().into_iter().map(|route| route.endpoint().clone());
        let mut evaluation = Evaluation::new(self.limit, catalogue);
        // The first search builds the index and loads the model, which is no query's latency.
        view.search(Search::new("warm up")).await?;
        for case in cases {
            let started = Instant::now();
            let found = view.search(Search::new(&case.query).limit(self.limit)).await?;
            let answer = found.hits.iter().map(|hit| &hit.endpoint);
            evaluation.record(case, answer, found.confident, started.elapsed());
        }
        Ok(evaluation.finish())
    }
}

fn report_text(report: &Report) -> String {
    let Report { k, served, unserved, median_ms, p95_ms, misses, .. } = report;
    let recall = report.recall.map_or("-".to_owned(), |recall| format!("{recall:.3}"));
    let figures = [
        [format!("recall@{k}"), recall],
        ["right first".to_owned(), format!("{} of {served}", report.first_right)],
        ["abstained, unserved".to_owned(), format!("{} of {unserved}", report.abstained_unserved)],
        ["abstained, served".to_owned(), format!("{} of {served}", report.abstained_served)],
        ["latency".to_owned(), format!("{median_ms:.2} ms median, {p95_ms:.2} ms p95")],
    ];
    let mut text = console::table(["measure", "result"], figures);
    if !misses.is_empty() {
        let rows = misses.iter().take(MISSES_SHOWN).map(miss_row);
        text += &format!("\n\n{}", console::table(["query", "fault", "first hit"], rows));
    }
    if misses.len() > MISSES_SHOWN {
        text += &format!("\n\n`--json` lists all {} misses.", misses.len());
    }
    text
}

fn miss_row(miss: &Miss) -> [String; 3] {
    let fault = match (miss.missing.as_slice(), miss.confident) {
        ([], true) => "did not abstain".to_owned(),
        ([], false) => "abstained".to_owned(),
        (missing, _) => format!("missed {}", missing.join(", ")),
    };
    [miss.query.clone(), fault, miss.found.first().cloned().unwrap_or_default()]
}
