//! `schemarouter inspect`

use std::process::ExitCode;

use clap::Args;
use schemarouter::{Result, contract::Finding, inspect::ToolReport};

use super::status;
use crate::{
    App, console,
    setup::{Wanted, report_failures},
};

#[derive(Args)]
pub(crate) struct Inspect {
    /// One source; all of them when absent
    name: Option<String>,
}

impl Inspect {
    pub(crate) async fn run(&self, app: &App) -> Result<ExitCode> {
        let name = self.name.as_deref();
        let router = app.open(name.map_or(Wanted::All, Wanted::SourceOf)).await?;
        report_failures(&router)?;
        let progress = console::progress("compiling validators");
        let inspection = router.inspect(name)?;
        drop(progress);
        app.console.result(&inspection, || {
            inspection.tools.iter().map(tool_text).collect::<Vec<_>>().join("\n\n")
        });
        Ok(status(inspection.failed.is_empty()))
    }
}

fn tool_text(tool: &ToolReport) -> String {
    let rows = tool.endpoints.iter().map(|endpoint| {
        let request =
            [&endpoint.method, &endpoint.path].map(|part| part.as_deref().unwrap_or_default());
        [
            endpoint.route.clone(),
            endpoint.effect.to_string(),
            endpoint.state().to_owned(),
            request.join(" "),
        ]
    });
    let callable = tool.endpoints.iter().filter(|endpoint| endpoint.callable).count();
    let mut text = format!(
        "{} ({}): {} endpoints, {callable} callable, fingerprint {:.12}\n\n{}",
        tool.name,
        tool.kind,
        tool.endpoints.len(),
        tool.fingerprint,
        console::table(["route", "effect", "state", "request"], rows),
    );
    if !tool.findings.is_empty() {
        text += &format!("\n\n{}", findings_text(&tool.findings));
    }
    text
}

/// Findings as a compiler lists its warnings: the message, then its place.
pub(super) fn findings_text(findings: &[Finding]) -> String {
    let entry = |finding: &Finding| {
        let place = console::one_line(&finding.place());
        let place = if place.is_empty() { place } else { format!("\n    at {place}") };
        format!("{}: {}{place}", finding.code, console::one_line(&finding.message))
    };
    findings.iter().map(entry).collect::<Vec<_>>().join("\n")
}
