//! `schemarouter check`

use std::process::ExitCode;

use schemarouter::{ErrorCode, Result};
use serde_json::json;

use super::{inspect::findings_text, status};
use crate::{App, setup::Wanted};

pub(crate) async fn run(app: &App) -> Result<ExitCode> {
    let config = app.options.load_config()?;
    let router = app.open_with(&config, Wanted::All).await?;
    let mut failures = router.failures().into_iter().map(|(_, error)| error);
    failures.find(|error| error.code() == ErrorCode::InvalidConfig).map_or(Ok(()), Err)?;

    let gateway = config.gateway(router.clone())?;
    let notes = [router.notes(), gateway.notes()].concat();
    let findings = [router.check(), gateway.check()].concat();
    let result = json!({"ok": findings.is_empty(), "findings": findings, "notes": notes});
    app.console.result(&result, || {
        let verdict = match findings.is_empty() {
            true => "Every source imports, and every rule matches something.".to_owned(),
            false => findings_text(&findings),
        };
        match notes.is_empty() {
            true => verdict,
            false => format!("{verdict}\n\nNotes:\n{}", findings_text(&notes)),
        }
    });
    Ok(status(findings.is_empty()))
}
