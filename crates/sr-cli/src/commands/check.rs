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

    let findings = [router.check(), config.gateway(router)?.check()].concat();
    app.console.result(&json!({"ok": findings.is_empty(), "findings": findings}), || {
        if findings.is_empty() {
            return "Every source imports, and every rule matches something.".to_owned();
        }
        findings_text(&findings)
    });
    Ok(status(findings.is_empty()))
}
