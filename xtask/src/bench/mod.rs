//! Our gateway beside its peers, on loopback. `docs/performance.md` has the method.

mod activity;
mod calls;
mod report;
mod scripts;
mod shop;
mod stage;
mod starts;

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::{Args, ValueEnum};

use self::calls::{Subject, Workload};
use self::report::{Panel, cell, row, table};
use self::stage::Contender::{self, Nginx, Schemarouter};
use self::stage::Stage;
use self::starts::Start;
use crate::install::Programs;
use crate::workspace::Workspace;

const ROUNDS: usize = 5;
/// The size of our policy, where it is not what is measured.
const RULES: usize = 20;

#[derive(Args)]
pub(crate) struct Bench {
    /// Run these parts only.
    #[arg(value_name = "PART", default_values = ["calls", "starts", "scale", "scripts"])]
    parts: Vec<Part>,
    /// Compare with these peers only.
    #[arg(long, num_args = 0.., default_values = ["rmcp-openapi", "fastmcp", "nginx"])]
    peers: Vec<Contender>,
    /// OpenAPI documents in JSON, on each of which every contender is started.
    #[arg(long, num_args = 1.., value_name = "FILE", value_parser = file)]
    documents: Vec<PathBuf>,
    /// Documents that no peer reads, such as a GraphQL schema. Ours alone is started on each.
    #[arg(long, num_args = 1.., value_name = "FILE", value_parser = file)]
    alone: Vec<PathBuf>,
    /// OpenAPI documents that are all put into one router.
    #[arg(long, num_args = 1.., value_name = "FILE", value_parser = file)]
    corpus: Vec<PathBuf>,
    /// More for that router, which refer to other files.
    #[arg(long, num_args = 1.., value_name = "FILE", value_parser = file)]
    split: Vec<PathBuf>,
    /// Write a chart of the comparisons here, as SVG.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Processor time and latency of a call.
    Calls,
    /// Time and memory up to the first answer.
    Starts,
    /// Ours alone, on a document, a reply and a policy of ten times the size.
    Scale,
    /// Ours alone: the time that a script takes.
    Scripts,
    /// Ours alone: a page of a million audit records, on SQLite and PostgreSQL.
    Activity,
}

impl Bench {
    pub(crate) fn run(&self, workspace: &Workspace) -> Result<()> {
        let programs = Programs::of(workspace)?;
        // It runs the stores in this process, so alone it needs no build of the command.
        if self.parts.contains(&Part::Activity) {
            activity::measure(&programs)?;
            if self.parts.len() == 1 {
                return Ok(());
            }
        }
        for manager in self.peers.iter().chain(&[Nginx]).filter_map(|peer| peer.manager()) {
            programs.install(manager)?;
        }
        let stage = Stage::new(workspace.binary("release")?, programs)?;
        let everyone = [&[Schemarouter], &*self.peers].concat();
        let mut panels = Vec::new();
        for part in &self.parts {
            match part {
                Part::Calls => {
                    for (title, work) in [
                        ("1 KB reply", Workload::whole(1)),
                        ("1 MB reply, ours cut to two fields", Workload::two_fields(1000)),
                        ("1 MB reply, whole", Workload::whole(1000)),
                    ] {
                        panels.push(compare_calls(&stage, &everyone, title, work)?);
                    }
                }
                Part::Starts => {
                    for document in &self.documents {
                        panels.push(compare_starts(&stage, &everyone, document)?);
                    }
                    for document in &self.alone {
                        compare_starts(&stage, &[Schemarouter], document)?;
                    }
                    self.start_corpus(&stage)?;
                }
                Part::Scale => scale(&stage)?,
                Part::Scripts => scripts::measure(&stage)?,
                Part::Activity => {}
            }
        }
        match &self.chart {
            Some(path) => Ok(fs::write(path, report::chart(&panels)?)?),
            None => Ok(()),
        }
    }

    fn start_corpus(&self, stage: &Stage) -> Result<()> {
        let count = self.corpus.len() + self.split.len();
        if count > 0 {
            table(&format!("{count} documents"), &["first answer", "peak memory"]);
            for start in starts::compare(&[()], |()| starts::all(stage, &self.corpus, &self.split))
            {
                row(Schemarouter.name(), start_cells(start?, None));
            }
        }
        Ok(())
    }
}

fn compare_calls(
    stage: &Stage,
    everyone: &[Contender],
    title: &str,
    work: Workload,
) -> Result<Panel> {
    let subjects = everyone.iter().map(|&who| Subject::new(stage, who, work, RULES));
    let costs = calls::compare(&subjects.collect::<Result<Vec<_>>>()?)?;
    table(title, &["CPU a call", "p99", "calls a second", "peak memory"]);
    let mut bars = Vec::new();
    for (who, cost) in everyone.iter().zip(&costs) {
        let ours = costs.first().filter(|_| *who != Schemarouter);
        let cpu = cell(cost.cpu_ms, "ms", ours.map(|ours| ours.cpu_ms));
        let p99 = cell(cost.p99_ms, "ms", ours.map(|ours| ours.p99_ms));
        let peak = cell(cost.peak_mb, "MB", None);
        row(who.name(), [cpu, p99, report::rounded(cost.per_second), peak]);
        bars.push((who.name(), cost.cpu_ms));
    }
    Ok(Panel { title: format!("CPU a call, {title}"), unit: "ms", bars })
}

fn compare_starts(stage: &Stage, everyone: &[Contender], document: &Path) -> Result<Panel> {
    let gateways: Vec<_> = everyone.iter().copied().filter(|who| *who != Nginx).collect();
    let starts = starts::compare(&gateways, |&who| starts::one(stage, who, document, RULES));
    let title = document.file_name().unwrap_or_default().display().to_string();
    table(&title, &["first answer", "peak memory"]);
    let (mut ours, mut bars) = (None, Vec::new());
    for (who, start) in gateways.into_iter().zip(starts) {
        match start {
            Ok(start) => {
                row(who.name(), start_cells(start, ours));
                ours.get_or_insert(start);
                bars.push((who.name(), start.seconds));
            }
            Err(error) if who == Schemarouter => return Err(error),
            Err(error) => {
                row(who.name(), ["fails".to_owned(), String::new()]);
                eprintln!("{}: {:.400}", who.name(), error.to_string());
            }
        }
    }
    Ok(Panel { title: format!("Start to first answer, {title}"), unit: "s", bars })
}

fn scale(stage: &Stage) -> Result<()> {
    table("SchemaRouter", &["time", "peak memory", "time at ten times", "memory at ten times"]);
    let start = |document: &PathBuf, rules| starts::one(stage, Schemarouter, document, rules);
    let start_figures = |starts: Vec<Result<Start>>| -> Result<Vec<_>> {
        starts.into_iter().map(|start| start.map(|it| (it.seconds, it.peak_mb))).collect()
    };
    let call_figures = |sizes: [(Workload, usize); 2]| -> Result<Vec<_>> {
        let [usual, large] =
            sizes.map(|(work, rules)| Subject::new(stage, Schemarouter, work, rules));
        Ok(calls::compare(&[usual?, large?])?.iter().map(|it| (it.cpu_ms, it.peak_mb)).collect())
    };

    let [usual, large] = [4, 40].map(|mb| stage.document(mb * shop::COPIES_PER_MB));
    let by_size = starts::compare(&[usual?, large?], |document| start(document, RULES));
    growth("start, 4 MB document", "s", &start_figures(by_size)?)?;
    growth(
        "call, 1 MB reply",
        "ms",
        &call_figures([1000, 10_000].map(|kb| (Workload::two_fields(kb), RULES)))?,
    )?;
    let document = stage.document(1000)?;
    let by_rules = starts::compare(&[1000, 10_000], |&rules| start(&document, rules));
    growth("start, 1,000 rules", "s", &start_figures(by_rules)?)?;
    growth(
        "call, 1,000 rules",
        "ms",
        &call_figures([1000, 10_000].map(|rules| (Workload::whole(1), rules)))?,
    )
}

/// Prints time and memory at the usual size, and at ten times that.
fn growth(name: &str, unit: &str, figures: &[(f64, f64)]) -> Result<()> {
    let &[(time, memory), (more_time, more_memory)] = figures else {
        return Err(anyhow!("`{name}` needs two sizes"));
    };
    let usual = [cell(time, unit, None), cell(memory, "MB", None)];
    let large = [cell(more_time, unit, Some(time)), cell(more_memory, "MB", Some(memory))];
    row(name, usual.into_iter().chain(large));
    Ok(())
}

fn start_cells(start: Start, ours: Option<Start>) -> [String; 2] {
    let time = cell(start.seconds, "s", ours.map(|ours| ours.seconds));
    [time, cell(start.peak_mb, "MB", ours.map(|ours| ours.peak_mb))]
}

fn file(path: &str) -> std::io::Result<PathBuf> {
    fs::metadata(path).and_then(|_| path::absolute(path))
}
