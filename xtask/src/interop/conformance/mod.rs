//! The official MCP conformance suite. Every scenario that it lists for a revision is run,
//! unless an exemption says why it does not apply.

pub(super) mod client;
pub(super) mod server;

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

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

impl Side<'_> {
    fn run(&self) -> Result<()> {
        let listing = process::output(self.suite()?.args(["list", &format!("--{}", self.role)]))?;
        // A scenario's line reads `  - NAME [REVISION,REVISION]`.
        let scenarios =
            listing.lines().filter_map(|line| line.strip_prefix("  - ")?.split_once(' '));
        for revision in REVISIONS {
            let mut listed =
                scenarios.clone().filter(|(_, list)| list.contains(revision)).peekable();
            ensure!(listed.peek().is_some(), "no scenario for {revision} in:\n{listing}");
            for (scenario, _) in listed.filter(|(scenario, _)| !self.exempts(scenario)) {
                let what = format!("{revision} {scenario}");
                self.lab.check(&what, || self.scenario(scenario, revision));
            }
        }
        for Exemption { names, reason } in self.exemptions {
            self.lab.not_applicable(&names.join(", "), reason);
        }
        Ok(())
    }

    fn scenario(&self, scenario: &str, revision: &str) -> Result<()> {
        let results = tempfile::tempdir()?;
        let mut suite = self.suite()?;
        suite.args([self.role, &self.subject, "--scenario", scenario, "--spec-version", revision]);
        let mut suite = Process::spawn(suite.arg("--output-dir").arg(results.path()))?;
        let status = suite.wait()?;

        let run = fs::read_dir(&results)?.next().with_context(|| suite.log())??;
        let checks = fs::read(run.path().join("checks.json")).with_context(|| suite.log())?;
        let (exempt, faults): (Vec<Check>, Vec<Check>) =
            serde_json::from_slice::<Vec<Check>>(&checks)?
                .into_iter()
                .filter(|check| matches!(check.status.as_str(), "FAILURE" | "WARNING"))
                .partition(|check| self.exempts(&format!("{scenario}:{}", check.id)));
        let faults: Vec<String> = faults
            .into_iter()
            .map(|check| format!("{}: {}", check.id, check.error_message.unwrap_or(check.status)))
            .collect();
        ensure!(faults.is_empty(), "{}", faults.join("\n      "));
        ensure!(status.success() || !exempt.is_empty(), "{}", suite.log());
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
