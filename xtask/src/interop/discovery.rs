//! The Discovery documents that ship with Google's Python client, and the requests that it builds.
//!
//! Nothing is sent: the calls are dry runs, and their base URL is a closed port on loopback.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cli::Cli;
use super::lab::{Lab, origin};
use crate::process::{self, free_port};

const SCRIPT: &str = "discovery_client.py";
/// Without `--exhaustive`, every so manyth document is taken, and a few well-known ones.
const STRIDE: usize = 20;

#[derive(Deserialize)]
struct Api {
    file: PathBuf,
    methods: usize,
    calls: Vec<Sample>,
}

#[derive(Deserialize, Serialize)]
struct Sample {
    method: String,
    arguments: Value,
    content_type: Option<String>,
    /// The request of Google's client.
    built: Value,
    #[serde(default)]
    dry_run: Value,
}

pub(super) fn run(lab: &Lab) -> Result<()> {
    let (base_url, stride) = (origin(free_port()?), if lab.is_exhaustive { 1 } else { STRIDE });
    let apis: Vec<Api> = ask(lab, &["plan", &stride.to_string(), &base_url])?;
    let (documents, methods) = (apis.len(), apis.iter().map(|api| api.methods).sum::<usize>());
    let (mut callable, mut unloaded, mut differences) = (0, Vec::new(), Vec::new());
    let (mut samples, mut sampled) = (Vec::new(), 0);
    for Api { file, calls, .. } in apis {
        let source = json!({"file": file, "base_url": base_url});
        let cli = lab.cli(&json!({"sources": {"api": source}, "policy": [{"allow": "*"}]}))?;
        match cli.endpoints() {
            Ok(endpoints) => callable += endpoints.iter().filter(|it| it.callable).count(),
            Err(error) => unloaded.push(format!("{}: {error}", file.display())),
        }
        for sample in calls {
            sampled += 1;
            match dry_run(&cli, &sample) {
                Ok(dry_run) => samples.push(Sample { dry_run, ..sample }),
                Err(error) => differences.push(format!("{}: {error}", file.display())),
            }
        }
    }

    lab.check(&format!("{documents} documents load"), || none(&unloaded));
    lab.check(&format!("{callable} of {methods} methods are callable"), || {
        ensure!(methods > 0 && callable * 100 >= methods * 99, "that is less than 99%");
        Ok(())
    });
    lab.check(&format!("{sampled} dry runs agree with the client's requests"), || {
        ensure!(sampled >= documents, "too few calls were made up");
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, serde_json::to_vec(&samples)?)?;
        differences.extend(ask::<Vec<String>>(lab, &["compare", &file.path().to_string_lossy()])?);
        none(&differences)
    });
    Ok(())
}

fn dry_run(cli: &Cli, sample: &Sample) -> Result<Value> {
    let (route, arguments) = (format!("api.{}", sample.method), sample.arguments.to_string());
    let mut line = vec!["call", &route, "--dry-run", "--args", &arguments];
    line.extend(sample.content_type.iter().flat_map(|chosen| ["--content-type", chosen]));
    cli.json(&line)?.get_mut("request").map(Value::take).context("the dry run has no request")
}

fn ask<T: serde::de::DeserializeOwned>(lab: &Lab, arguments: &[&str]) -> Result<T> {
    Ok(serde_json::from_str(&process::output(lab.programs.script(SCRIPT)?.args(arguments))?)?)
}

fn none(failures: &[String]) -> Result<()> {
    ensure!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
    Ok(())
}
