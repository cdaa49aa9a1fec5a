//! `schemarouter login` against real authorization servers, with a person in Chromium.

pub(super) mod gitea;
pub(super) mod oidc;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::cli::Cli;
use super::lab::Lab;
use crate::process::{self, Process};

const LOGGED_IN: &str = "You are logged in";

/// A `login` command that waits for the person.
pub(super) struct Pending {
    process: Process,
    /// The words of the line that tells the person where to go.
    words: Vec<String>,
}

impl Pending {
    pub(super) fn start(cli: &Cli, source: &str, flag: &str) -> Result<Self> {
        let mut process = Process::spawn(cli.command().args(["--json", "login", source, flag]))?;
        let line = process.line(|line| line.starts_with("http") || line.contains("the code"))?;
        Ok(Self { process, words: line.split(' ').map(String::from).collect() })
    }

    pub(super) fn url(&self) -> &str {
        self.words.iter().find(|word| word.starts_with("http")).map_or("", String::as_str)
    }

    fn user_code(&self) -> &str {
        self.words.last().map_or("", String::as_str)
    }

    /// Takes these steps in Chromium, until a page shows `last_text`.
    fn browse(self, lab: &Lab, steps: Value, last_text: &str) -> Result<Self> {
        let mut browser = lab.programs.script("browser.cjs")?;
        process::output(browser.args([self.url(), &steps.to_string(), last_text]))?;
        Ok(self)
    }

    /// What the command printed when it ended with this status.
    pub(super) fn result(mut self, code: i32) -> Result<Value> {
        ensure!(self.process.wait()?.code() == Some(code), "{}", self.process.log());
        Ok(serde_json::from_str(&self.process.stdout()?)?)
    }
}
