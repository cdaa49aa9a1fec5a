//! From starting a process to the moment when a host can choose an operation.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::ROUNDS;
use super::stage::{Contender, Stage};
use crate::load::{self, Connection, Host, Server, median};

/// A start that takes longer is not repeated.
const SLOW_SECONDS: f64 = 10.0;

#[derive(Clone, Copy)]
pub(super) struct Start {
    pub(super) seconds: f64,
    pub(super) peak_mb: f64,
}

/// Starts each subject in turn, several times, and gives its medians or its failure.
pub(super) fn compare<T>(
    subjects: &[T],
    start: impl Fn(&T) -> Result<Start>,
) -> Vec<Result<Start>> {
    let mut tries: Vec<Result<Vec<Start>>> = subjects.iter().map(|_| Ok(Vec::new())).collect();
    for _ in 0..ROUNDS {
        for (subject, tries) in subjects.iter().zip(&mut tries) {
            let Ok(starts) = tries else { continue };
            if starts.iter().all(|start| start.seconds < SLOW_SECONDS) {
                match start(subject) {
                    Ok(start) => starts.push(start),
                    Err(error) => *tries = Err(error),
                }
            }
        }
    }
    let summary = |starts: Vec<Start>| Start {
        seconds: median(starts.iter().map(|start| start.seconds)),
        peak_mb: median(starts.iter().map(|start| start.peak_mb)),
    };
    tries.into_iter().map(|tries| tries.map(summary)).collect()
}

/// The peers are done when they have listed their tools. Ours must also answer a search.
pub(super) fn one(stage: &Stage, who: Contender, document: &Path, rules: usize) -> Result<Start> {
    #[derive(serde::Deserialize)]
    struct Listing<'a> {
        #[serde(borrow)]
        tools: Vec<&'a RawValue>,
    }

    let server = stage.start(who, document, rules)?;
    let mut host = Host::connect(server.port)?;
    let listing = host.ask("tools/list", "{}")?;
    let listed = Start::of(&server)?;
    ensure!(!serde_json::from_str::<Listing<'_>>(listing)?.tools.is_empty(), "it lists no tool");
    if who == Contender::Schemarouter { search(&server, &mut host) } else { Ok(listed) }
}

/// Ours with every document as a source. Only those in `split` may refer to other files.
pub(super) fn all(stage: &Stage, whole: &[PathBuf], split: &[PathBuf]) -> Result<Start> {
    let mut sources = Map::new();
    for document in whole.iter().chain(split) {
        let mut source = stage.source(document);
        let settings = source.as_object_mut().context("a source is a map")?;
        settings.insert("external_refs".into(), split.contains(document).into());
        sources.insert(format!("api{}", sources.len()), source);
    }
    let count = sources.len();
    let server = stage.gateway(sources.into(), 0)?;
    // A gateway starts serving without the sources that are slow.
    let mut connection = Connection::open(server.port)?;
    while imported(connection.send("GET /metrics", "")?)? < count {
        sleep(Duration::from_millis(20));
    }
    search(&server, &mut Host::connect(server.port)?)
}

fn imported(metrics: &str) -> Result<usize> {
    let sources = || metrics.lines().filter(|line| line.starts_with("schemarouter_source_up"));
    let failed: Vec<_> = sources().filter(|line| line.ends_with(" 0")).collect();
    ensure!(failed.is_empty(), "sources failed: {failed:?}");
    Ok(sources().count())
}

fn search(server: &Server, host: &mut Host) -> Result<Start> {
    let request = json!({"name": "search", "arguments": {"query": "list the newest orders"}});
    let found = load::result(host.ask("tools/call", &request.to_string())?)?;
    ensure!(found.pointer("/hits/0/route").is_some_and(Value::is_string), "no hit in {found}");
    Start::of(server)
}

impl Start {
    fn of(server: &Server) -> Result<Self> {
        Ok(Self { seconds: server.started.elapsed().as_secs_f64(), peak_mb: server.peak_mb()? })
    }
}
