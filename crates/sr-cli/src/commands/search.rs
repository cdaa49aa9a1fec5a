//! `schemarouter search`

use std::io::{self, BufRead};

use clap::Args;
use schemarouter::{Effect, Hits, Result, View, policy::Verdict};

use crate::{
    App,
    console::{self, Console},
    setup::{Wanted, local_failure, report_failures},
};

#[derive(Args)]
pub(crate) struct Search {
    /// What you need, in plain words; `-` reads one query a line and answers one JSON line each
    #[arg(required = true)]
    query: Vec<String>,
    /// The most hits
    #[arg(short = 'k', value_name = "N", default_value_t = 5)]
    limit: usize,
    /// Search only this source
    #[arg(long = "in", value_name = "NAME")]
    within: Option<String>,
    /// Search only endpoints that are read_only, mutating, destructive or unclassified
    #[arg(long, value_parser = effect)]
    effect: Option<Effect>,
}

impl Search {
    pub(crate) async fn run(&self, app: &App) -> Result<()> {
        let router = app.open(self.within.as_deref().map_or(Wanted::All, Wanted::SourceOf)).await?;
        report_failures(&router)?;
        let view = router.view(app.options.principal());
        if self.query != ["-"] {
            return self.answer(&view, &self.query.join(" "), app.console).await;
        }
        for line in io::stdin().lock().split(b'\n') {
            let line = line.map_err(|error| local_failure("read a query", &error))?;
            self.answer(&view, &String::from_utf8_lossy(&line), Console { json: true }).await?;
        }
        Ok(())
    }

    async fn answer(&self, view: &View, query: &str, console: Console) -> Result<()> {
        let search = schemarouter::Search::new(query).limit(self.limit);
        let hits = view.search(search.source(self.within.as_deref()).effect(self.effect)).await?;
        console.result(&hits, || hits_text(&hits));
        Ok(())
    }
}

fn effect(name: &str) -> serde_json::Result<Effect> {
    serde_json::from_value(name.into())
}

pub(super) fn hits_text(hits: &Hits) -> String {
    if hits.hits.is_empty() {
        return "Nothing matches.".to_owned();
    }
    let rows = hits.hits.iter().map(|hit| {
        let policy = match hit.policy {
            Verdict::Allow => "allowed",
            Verdict::Ask => "asks",
            Verdict::Deny => "denied",
        };
        [hit.route.clone(), hit.effect.to_string(), policy.to_owned(), hit.summary.clone()]
    });
    let doubt = if hits.confident { "" } else { "\n\nNone of these is a confident match." };
    console::table(["route", "effect", "policy", "summary"], rows) + doubt
}
