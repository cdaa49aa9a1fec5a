//! The official MCP conformance suite. Every scenario that it lists for a revision is run,
//! unless an exemption says why it does not apply.

pub(super) mod client;
pub(super) mod server;

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use tempfile::TempDir;

use super::BINARY_VARIABLE;
use super::lab::Lab;
use crate::install::Manager;
use crate::process::{self, Process};

const REVISIONS: [&str; 2] = ["2025-11-25", "2026-07-28"];

/// Scenarios, by the start of their names, or single checks (`SCENARIO:CHECK`), that do not apply.
struct Exemption {
    names: &'static [&'static str],
    reason: &'static str,
}

/// One side of the protocol, as the suite tests it.
struct Side<'a> {
    lab: &'a Lab<'a>,
    /// The suite's subcommand.
    role: &'static str,
    /// The option that tells the suite what to test.
    subject: String,
    exemptions: &'static [Exemption],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Check {
    id: String,
    status: String,
    error_message: Option<String>,
}

/// The checks that one start of the suite has saved, in a folder for each scenario.
struct Results {
    folder: TempDir,
    log: String,
    passed: bool,
}

impl Side<'_> {
    /// Starts the suite once for each scenario.
    fn run_each(&self) -> Result<()> {
        self.for_each_revision(|revision, scenarios| {
            for scenario in scenarios {
                self.lab.check(&format!("{revision} {scenario}"), || {
                    let results = self.start(revision, ["--scenario", scenario])?;
                    self.judge(scenario, &results)?;
                    ensure!(results.passed, "{}", results.log);
                    Ok(())
                });
            }
            Ok(())
        })
    }

    /// Starts it once for each revision, which is quicker but runs the exempt scenarios too.
    fn run_together(&self) -> Result<()> {
        self.for_each_revision(|revision, scenarios| {
            let results = self.start(revision, ["--suite", "all"])?;
            for scenario in scenarios {
                self.lab
                    .check(&format!("{revision} {scenario}"), || self.judge(scenario, &results));
            }
            Ok(())
        })
    }

    fn for_each_revision(&self, run: impl Fn(&str, Vec<&str>) -> Result<()>) -> Result<()> {
        let listing = process::output(self.suite()?.args(["list", &format!("--{}", self.role)]))?;
        // A scenario's line reads `  - NAME [REVISION,REVISION]`.
        let listed = listing.lines().filter_map(|line| line.strip_prefix("  - ")?.split_once(' '));
        for revision in REVISIONS {
            let due =
                listed.clone().filter(|(it, list)| list.contains(revision) && !self.exempts(it));
            let scenarios: Vec<_> = due.map(|(scenario, _)| scenario).collect();
            ensure!(!scenarios.is_empty(), "no scenario for {revision} in:\n{listing}");
            run(revision, scenarios)?;
        }
        for Exemption { names, reason } in self.exemptions {
            self.lab.not_applicable(&names.join(", "), reason);
        }
        Ok(())
    }

    fn start(&self, revision: &str, selection: [&str; 2]) -> Result<Results> {
        let (folder, mut suite) = (tempfile::tempdir()?, self.suite()?);
        suite.args([self.role, &self.subject, "--spec-version", revision]).args(selection);
        let mut suite = Process::spawn(suite.arg("--output-dir").arg(folder.path()))?;
        Ok(Results { passed: suite.wait()?.success(), log: suite.log(), folder })
    }

    fn judge(&self, scenario: &str, results: &Results) -> Result<()> {
        let checks = results.checks(scenario).with_context(|| results.log.clone())?;
        let is_tried = checks.iter().any(|check| check.status == "SUCCESS");
        let faults: Vec<String> = checks
            .into_iter()
            .filter(|check| matches!(check.status.as_str(), "FAILURE" | "WARNING"))
            .filter(|check| !self.exempts(&format!("{scenario}:{}", check.id)))
            .map(|check| format!("{}: {}", check.id, check.error_message.unwrap_or(check.status)))
            .collect();
        ensure!(faults.is_empty(), "{}", faults.join("\n      "));
        ensure!(is_tried, "it checked nothing");
        Ok(())
    }

    fn exempts(&self, name: &str) -> bool {
        self.exemptions.iter().flat_map(|it| it.names).any(|exempt| name.starts_with(exempt))
    }

    fn suite(&self) -> Result<Command> {
        let mut node = self.lab.programs.command("node")?;
        node.arg("--require").arg(self.lab.root.join("xtask/peers/loopback.cjs"));
        node.arg(self.lab.programs.bin(Manager::Npm).join("conformance"));
        node.env(BINARY_VARIABLE, self.lab.binary).env("XTASK", env::current_exe()?);
        Ok(node)
    }
}

impl Results {
    /// A folder is named `SCENARIO-TIME` or `server-SCENARIO-TIME`. A slash in it nests it.
    fn checks(&self, scenario: &str) -> Result<Vec<Check>> {
        const TIME: &str = "-2000-01-01T00-00-00-000Z";
        let (group, scenario) = scenario.rsplit_once('/').unwrap_or(("", scenario));
        let is_its = |name: &str| {
            let stem = name.get(..name.len().saturating_sub(TIME.len())).unwrap_or_default();
            stem == scenario || stem.strip_prefix("server-") == Some(scenario)
        };
        let mut runs = fs::read_dir(self.folder.path().join(group))?.flatten();
        let run = runs.find(|run| is_its(&run.file_name().to_string_lossy()));
        let checks = fs::read(run.context("it was not run")?.path().join("checks.json"))?;
        Ok(serde_json::from_slice(&checks)?)
    }
}
