//! `schemarouter inspect`

use std::process::ExitCode;

use clap::Args;
use schemarouter::{Result, contract::Finding, inspect::ToolReport};
use serde::Serialize;
use serde_json::{Value, json};
use sr_config::Config;

use super::{login::status_text, status};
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
        let config = app.options.load_config()?;
        let router = app.open_with(&config, name.map_or(Wanted::All, Wanted::SourceOf)).await?;
        report_failures(&router)?;
        let progress = console::progress("compiling validators");
        let inspection = router.inspect(name)?;
        drop(progress);
        let (logins, lines) = logins(&config, name).await;
        app.console.result(&WithLogins { inspection: &inspection, logins }, || {
            let tools = inspection.tools.iter().map(tool_text);
            tools.chain(lines).collect::<Vec<_>>().join("\n\n")
        });
        Ok(status(inspection.failed.is_empty()))
    }
}

#[derive(Serialize)]
struct WithLogins<T> {
    #[serde(flatten)]
    inspection: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    logins: Vec<Value>,
}

/// The state of each source's login, as JSON and as a sentence.
async fn logins(config: &Config, only: Option<&str>) -> (Vec<Value>, Vec<String>) {
    let names = config.sources.iter().map(|source| source.name.as_str());
    let mut all = Vec::new();
    for source in names.filter(|name| only.is_none_or(|only| only == *name)) {
        let Some(login) = config.login(source) else { continue };
        all.push(match login.status().await {
            Ok(Some(status)) => {
                (json!({"source": source, "login": status}), status_text(source, &status) + ".")
            }
            Ok(None) => (
                json!({"source": source, "login": null}),
                format!("Nobody is logged in to {source}. Run `schemarouter login {source}`."),
            ),
            Err(error) => (
                json!({"source": source, "login": null, "error": error}),
                format!("The login to {source} cannot be used: {error}"),
            ),
        });
    }
    all.into_iter().unzip()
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
