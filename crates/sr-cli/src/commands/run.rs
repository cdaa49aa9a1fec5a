//! `schemarouter run`

use std::{fs, path::PathBuf, process::ExitCode};

use clap::Args;
use schemarouter::{
    Result, Router,
    plan::{Plan, PlanResults, Step},
};
use serde::Serialize;

use super::plan::{Ask, call_line};
use crate::{
    App, console,
    setup::{Wanted, usage},
};

#[derive(Args)]
#[command(mut_arg("query", |query| query.required(false).required_unless_present("saved")))]
pub(crate) struct Run {
    #[command(flatten)]
    ask: Ask,
    /// Run the plan that `plan --json` wrote to this file
    #[arg(long = "plan", value_name = "FILE", conflicts_with_all = [
        "query", "json_arguments", "unit", "source_type", "license", "max_calls", "max_fallbacks"
    ])]
    saved: Option<PathBuf>,
}

#[derive(Serialize)]
struct Ran<'a> {
    /// Whether all of the request was answered.
    ok: bool,
    results: &'a [Step],
    plan: &'a Plan,
}

impl Run {
    pub(crate) async fn run(&self, app: &App) -> Result<ExitCode> {
        let (router, plan) = self.plan(app).await?;
        let results = app.start_run(&router).execute(&plan).await?;
        let ok = results.is_ok() && plan.unserved.is_empty();
        if app.console.json {
            app.console.result(&Ran { ok, results: &results.steps, plan: &plan }, String::new);
        } else {
            show(app, &plan, &results);
        }
        Ok(super::status(ok))
    }

    async fn plan(&self, app: &App) -> Result<(Router, Plan)> {
        let Some(path) = &self.saved else { return self.ask.plan(app).await };
        let unusable = |cause: &dyn std::fmt::Display| {
            usage(format!("cannot read a plan from {}: {cause}", path.display()))
        };
        let bytes = fs::read(path).map_err(|cause| unusable(&cause))?;
        let parsed = sr_resolve::parse_json(&bytes).map_err(|cause| unusable(&cause))?;
        if let Some(pointer) = parsed.oversized_integers.iter().chain(&parsed.duplicate_keys).next()
        {
            return Err(unusable(&format_args!(
                "`{pointer}` is given twice, or needs over 64 bits"
            )));
        }
        let plan = serde_json::from_value(parsed.value).map_err(|cause| unusable(&cause))?;
        Ok((app.open(Wanted::All).await?, plan))
    }
}

/// Data goes to stdout, and what was called to stderr.
fn show(app: &App, plan: &Plan, results: &PlanResults) {
    for (call, step) in plan.calls.iter().zip(&results.steps) {
        console::note(call_line(call));
        if step.in_place_of.is_some() {
            console::warn(format_args!("it is down, and `{}` answered in its place", step.route));
        }
        match &step.result {
            Ok(output) => console::print(&super::call::output_text(output)),
            Err(error) => app.console.failure(error),
        }
    }
    for part in &plan.unserved {
        console::warn(format_args!("nothing is planned for {:?}: {}", part.text, part.reason));
    }
}
