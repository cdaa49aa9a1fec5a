//! The report page in Chromium, for a document whose every text is markup.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::json;

use super::lab::Lab;
use crate::process::Process;

const MARKUP: &str = "\"'></td></script><script>document.title = 'taken'</script><img src=x>";

const OFFLINE: [&str; 7] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

pub(super) fn run(lab: &Lab) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (source, page) = (folder.path().join("api.json"), folder.path().join("report.html"));
    let item = json!({
        "get": {"operationId": "listPets", "summary": MARKUP},
        "delete": {"operationId": "dropPets", "parameters": [{"name": MARKUP, "in": MARKUP}]},
    });
    let paths = json!({format!("/pets/{MARKUP}"): item});
    fs::write(&source, json!({"openapi": "3.1.0", "paths": paths}).to_string())?;
    let cli = lab.cli(&json!({"sources": {"zoo": {"file": source}}}))?;
    cli.json(&["report", "--output", &page.to_string_lossy()])?;

    let mut chromium = Command::new("chromium");
    chromium.args(OFFLINE).arg(format!("--user-data-dir={}/profile", folder.path().display()));
    chromium.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    chromium.arg("--dump-dom").arg(format!("file://{}?q=pets+destructive", page.display()));
    let mut browser = Process::spawn(&mut chromium)?;
    ensure!(browser.wait()?.success(), "{}", browser.log());
    let dom = browser.stdout()?;

    lab.check("its search narrows the catalogue", || {
        ensure!(dom.contains("<output>1 of 2 routes</output>"), "{dom}");
        Ok(())
    });
    lab.check("foreign text stays text", || {
        ensure!(dom.contains("&lt;img src=x&gt;") && !dom.contains("<img"), "{dom}");
        ensure!(dom.matches("<script").count() == 1, "{dom}");
        Ok(())
    });
    Ok(())
}
