//! Prism: an independent judge of whether a request fits its OpenAPI document.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::lab::{Lab, origin};
use crate::process::{Process, free_port};

/// An entry of `fixtures/openapi/NAME.calls.json`: a valid call to `NAME.yaml`.
#[derive(Deserialize)]
struct SampleCall {
    endpoint: String,
    args: Value,
}

/// Requests that are written as the specification says, and that Prism cannot read.
const MISREAD: &[(&str, &str)] = &[
    ("bodies.bookDays", "Prism takes the commas of a form's unexploded array for reserved data"),
    ("styles.simplePath", "Prism crashes on commas in a path"),
    ("styles.matrixPath", "Prism crashes on commas in a path"),
    ("styles.spacedQuery", "Prism looks for `%20` in a value that it has already decoded"),
    ("swagger.findBySpaced", "Prism looks for `%20` in a value that it has already decoded"),
];

pub(super) fn run(lab: &Lab) -> Result<()> {
    let folder = lab.root.join("fixtures/openapi");
    let mut names = Vec::new();
    for entry in fs::read_dir(&folder)? {
        let file = entry?.file_name().display().to_string();
        names.extend(file.strip_suffix(".calls.json").map(str::to_owned));
    }
    ensure!(!names.is_empty(), "no *.calls.json in {}", folder.display());
    names.sort();
    names.iter().try_for_each(|name| fixture(lab, &folder, name))
}

fn fixture(lab: &Lab, folder: &Path, name: &str) -> Result<()> {
    let document = folder.join(format!("{name}.yaml"));
    let calls = fs::read(folder.join(format!("{name}.calls.json")))?;
    let port = free_port()?;
    let mut prism = lab.programs.command("prism")?;
    prism.args(["mock", "--errors", "--multiprocess=false", "--host=127.0.0.1"]);
    let _prism = Process::serve(prism.arg(format!("--port={port}")).arg(&document), port)?;
    let cli = lab.cli(&json!({
        "sources": {"api": {"file": document, "base_url": origin(port)}},
        "policy": [{"allow": "*"}],
    }))?;

    // Prism answers a request that breaks the document with a 4xx, which fails the call.
    for SampleCall { endpoint, args } in serde_json::from_slice::<Vec<_>>(&calls)? {
        let sample = format!("{name}.{endpoint}");
        match MISREAD.iter().find(|(misread, _)| *misread == sample) {
            Some((_, reason)) => lab.not_applicable(&sample, reason),
            None => lab.check(&format!("accepts {sample}"), || {
                cli.call(&format!("api.{endpoint}"), args, &[]).map(drop)
            }),
        }
    }
    Ok(())
}
