use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use super::lab::{has, origin};
use crate::process::{Process, free_port};

/// The `schemarouter` binary with one configuration, in a scratch folder of its own.
pub(super) struct Cli {
    binary: PathBuf,
    folder: TempDir,
    variables: Vec<(String, String)>,
}

/// How flags and settings refer to the token that a [`Cli`] has in its environment.
pub(super) const TOKEN_REFERENCE: &str = "${INTEROP_TOKEN}";
const CONFIGURATION: &str = "config.yaml";

/// An endpoint as `inspect` lists it.
#[derive(Deserialize)]
pub(super) struct Endpoint {
    pub(super) route: String,
    pub(super) callable: bool,
    pub(super) effect: String,
    #[serde(default)]
    pub(super) path: String,
}

impl Cli {
    pub(super) fn new(binary: &Path, configuration: &Value) -> Result<Self> {
        Self::with_text(binary, &configuration.to_string())
    }

    pub(super) fn with_text(binary: &Path, configuration: &str) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(CONFIGURATION), configuration)?;
        Ok(Self { binary: binary.to_owned(), folder, variables: Vec::new() })
    }

    /// Sets these in the environment of its commands.
    pub(super) fn with_variables(mut self, variables: &[(&str, &str)]) -> Self {
        self.variables.extend(variables.iter().map(|&(name, value)| (name.into(), value.into())));
        self
    }

    /// The binary with the configuration that `add` writes from these arguments.
    pub(super) fn added(binary: &Path, arguments: &[&str], token: &str) -> Result<Self> {
        let cli =
            Self { binary: binary.into(), folder: tempfile::tempdir()?, variables: Vec::new() };
        let cli = cli.with_variables(&[("INTEROP_TOKEN", token)]);
        cli.json(&[&["add"], arguments].concat())?;
        Ok(cli)
    }

    /// A copy of what `add` wrote, with a policy.
    pub(super) fn with_policy(&self, policy: Value) -> Result<Self> {
        let (folder, text) = (tempfile::tempdir()?, self.configuration()?);
        fs::write(folder.path().join(CONFIGURATION), format!("{text}\npolicy: {policy}\n"))?;
        Ok(Self { binary: self.binary.clone(), folder, variables: self.variables.clone() })
    }

    pub(super) fn configuration(&self) -> Result<String> {
        Ok(fs::read_to_string(self.folder.path().join(CONFIGURATION))?)
    }

    /// The binary with this configuration, and no subcommand yet.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.binary);
        command
            .current_dir(&self.folder)
            // Logins stay in the scratch folder, away from the developer's own and their keyring.
            .env("HOME", self.folder.path())
            .env("SCHEMAROUTER_KEYRING", "off")
            .envs(self.variables.iter().cloned())
            .env("XDG_DATA_HOME", self.folder.path())
            .arg("--config")
            .arg(self.folder.path().join(CONFIGURATION));
        command
    }

    /// Starts the gateway over HTTP and returns it with its URL.
    pub(super) fn serve(&self, mode: &str) -> Result<(Process, String)> {
        self.serve_on_port(mode).map(|(gateway, port)| (gateway, origin(port) + "/mcp"))
    }

    pub(super) fn serve_on_port(&self, mode: &str) -> Result<(Process, u16)> {
        let port = free_port()?;
        let arguments = ["serve", "--mode", mode, "--http", &format!("127.0.0.1:{port}")];
        Ok((Process::serve(self.command().args(arguments), port)?, port))
    }

    /// The JSON that a successful command prints.
    pub(super) fn json(&self, arguments: &[&str]) -> Result<Value> {
        self.exiting_with(0, arguments)
    }

    /// The endpoints of the only source.
    pub(super) fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let report = self.json(&["inspect"])?;
        let endpoints = report.pointer("/tools/0/endpoints");
        Ok(Vec::deserialize(endpoints.with_context(|| format!("no endpoints in {report}"))?)?)
    }

    /// The source has at least this many endpoints, and each can be called.
    pub(super) fn imports(&self, at_least: usize) -> Result<()> {
        let endpoints = self.endpoints()?;
        ensure!(endpoints.len() >= at_least, "only {} endpoints", endpoints.len());
        let blocked: Vec<_> =
            endpoints.into_iter().filter(|it| !it.callable).map(|it| it.route).collect();
        ensure!(blocked.is_empty(), "not callable: {}", blocked.join(", "));
        Ok(())
    }

    /// The route is among the first five hits.
    pub(super) fn finds(&self, query: &str, route: &str) -> Result<()> {
        let found = self.json(&["search", query, "-k", "5"])?;
        let mut hits = found.get("hits").and_then(Value::as_array).into_iter().flatten();
        ensure!(hits.any(|hit| has(hit, "/route", route).is_ok()), "{route} is not in {found}");
        Ok(())
    }

    /// The data of a successful call; no fields means all.
    pub(super) fn call(&self, route: &str, arguments: Value, fields: &[&str]) -> Result<Value> {
        let (arguments, fields) = (arguments.to_string(), fields.join(","));
        let mut line = vec!["call", route, "--args", &arguments];
        if !fields.is_empty() {
            line.extend(["--fields", &fields]);
        }
        self.json(&line)?.get_mut("data").map(Value::take).context("the result has no data")
    }

    /// The error of a call that must fail with this code and outcome.
    pub(super) fn fails(
        &self,
        route: &str,
        arguments: Value,
        code: &str,
        outcome: &str,
    ) -> Result<Value> {
        let failure = self.exiting_with(1, &["call", route, "--args", &arguments.to_string()])?;
        has(&failure, "/error/code", code)?;
        has(&failure, "/error/outcome", outcome)?;
        Ok(failure)
    }

    fn exiting_with(&self, code: i32, arguments: &[&str]) -> Result<Value> {
        let mut process = Process::spawn(self.command().arg("--json").args(arguments))?;
        let status = process.wait()?;
        ensure!(
            status.code() == Some(code),
            "{arguments:?} ended with {status}: {}",
            process.log()
        );
        serde_json::from_str(&process.stdout()?).with_context(|| process.log())
    }
}
