//! `schemarouter plan`

use clap::Args;
use schemarouter::{
    Result, Router,
    plan::{Evidence, Plan, PlanRequest, PlannedCall},
    policy::Verdict,
};

use super::{planner::PlannerOptions, request::read_arguments};
use crate::{App, console};

/// A request to plan, as it is written on a command line.
#[derive(Args)]
#[command(after_help = "Examples:
  schemarouter plan 'status and total of order 7'
  schemarouter run 'add a note to order 7' text='Ring twice'
  schemarouter run 'band gap of silicon' --unit eV --source-type measured")]
pub(crate) struct Ask {
    /// What you need, in plain words; a NAME=VALUE after them gives an argument
    #[arg(required = true)]
    query: Vec<String>,
    /// Arguments as a JSON object; @FILE and @- read it
    #[arg(long = "args", value_name = "JSON")]
    json_arguments: Option<String>,
    /// Demand that the answering fields declare this unit; `*` is any
    #[arg(long)]
    unit: Option<String>,
    /// Demand that they declare this source type; `*` is any
    #[arg(long, value_name = "TYPE")]
    source_type: Option<String>,
    /// Demand that they declare this licence; `*` is any
    #[arg(long, alias = "licence")]
    license: Option<String>,
    /// The most calls [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=32))]
    max_calls: Option<u8>,
    /// The most fallbacks of each call [default: 2]
    #[arg(long, value_name = "N")]
    max_fallbacks: Option<usize>,
    #[command(flatten)]
    planner: PlannerOptions,
}

impl Ask {
    pub(crate) async fn show(&self, app: &App) -> Result<()> {
        let (_, plan) = self.plan(app).await?;
        app.console.result(&plan, || plan_text(&plan));
        Ok(())
    }

    pub(super) async fn plan(&self, app: &App) -> Result<(Router, Plan)> {
        let request = self.request()?;
        let (router, planning) = self.planner.open(app).await?;
        let view = router.view(app.options.principal());
        Ok((router, view.plan_with(&planning.planner, request).await?))
    }

    fn request(&self) -> Result<PlanRequest> {
        let (mut words, mut pairs) = (Vec::new(), Vec::new());
        for word in &self.query {
            let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
            match word.split_once('=').filter(|(name, _)| !words.is_empty() && is_name(name)) {
                Some(pair) => pairs.push(pair),
                None => words.push(word.as_str()),
            }
        }
        let evidence = Evidence::default().unit(self.unit.clone()).license(self.license.clone());
        let request = PlanRequest::new(words.join(" "));
        let request = request.evidence(evidence.source_type(self.source_type.clone()));
        let request =
            self.max_calls.into_iter().map(usize::from).fold(request, PlanRequest::max_calls);
        let request = self.max_fallbacks.into_iter().fold(request, PlanRequest::max_fallbacks);
        let typed = read_arguments(self.json_arguments.as_deref())?.into_iter();
        let request = typed.fold(request, |request, (name, value)| request.arg(name, value));
        Ok(pairs.into_iter().fold(request, |request, (name, text)| request.arg_text(name, text)))
    }
}

fn plan_text(plan: &Plan) -> String {
    let calls =
        (1..).zip(&plan.calls).map(|(number, call)| format!("{number}. {}", call_text(call)));
    let unserved = plan.unserved.iter().map(|part| {
        console::one_line(&format!("Nothing is planned for \"{}\": {}.", part.text, part.reason))
    });
    calls.chain(unserved).collect::<Vec<_>>().join("\n\n")
}

fn call_text(call: &PlannedCall) -> String {
    let policy = match call.policy {
        Verdict::Allow => "",
        Verdict::Ask => ", needs approval",
        Verdict::Deny => ", denied by policy",
    };
    let fields = if call.fields.is_empty() { "all".to_owned() } else { call.fields.join(", ") };
    let fallbacks: Vec<_> = call.fallbacks.iter().map(|other| other.route.as_str()).collect();
    let rows = [
        ("missing", call.missing.join(", ")),
        ("fields", fields),
        ("fallbacks", fallbacks.join(", ")),
    ];
    let rows = rows.into_iter().chain(call.reasons.iter().map(|reason| ("why", reason.clone())));
    let rows = rows.filter(|(_, text)| !text.is_empty());
    let rows = rows.map(|(name, text)| format!("\n   {name:10}{}", console::one_line(&text)));
    format!("{}  ({}{policy}){}", call_line(call), call.effect, rows.collect::<String>())
}

/// The route with its arguments.
pub(super) fn call_line(call: &PlannedCall) -> String {
    let pair = |(name, value)| format!(" {}={value}", console::one_line(name));
    let arguments = call.arguments.iter().map(|(name, value)| pair((name.as_str(), value)));
    console::one_line(&call.route) + &arguments.collect::<String>()
}
