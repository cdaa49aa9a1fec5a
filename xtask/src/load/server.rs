//! A server on loopback, and what Linux says that it has used.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Process, free_port};

/// Linux reports processor time in hundredths of a second on every architecture.
const MS_PER_TICK: f64 = 10.0;

pub(crate) struct Server {
    pub(crate) port: u16,
    pub(crate) started: Instant,
    process: Process,
    _folder: TempDir,
}

impl Server {
    /// Starts the command that `command` makes for a scratch folder and a free port.
    pub(crate) fn start(command: impl FnOnce(&Path, u16) -> Result<Command>) -> Result<Self> {
        let (folder, port) = (tempfile::tempdir()?, free_port()?);
        let mut command = command(folder.path(), port)?;
        command.current_dir(&folder).env("NO_PROXY", "127.0.0.1").env("no_proxy", "127.0.0.1");
        let started = Instant::now();
        Ok(Self { port, started, process: Process::serve(&mut command, port)?, _folder: folder })
    }

    /// Our gateway, with this configuration.
    pub(crate) fn gateway(binary: &Path, configuration: &Value) -> Result<Self> {
        Self::start(|folder, port| {
            fs::write(folder.join("config.json"), configuration.to_string())?;
            let mut command = Command::new(binary);
            command.args(["--config", "config.json", "serve", "--http", &port.to_string()]);
            Ok(command)
        })
    }

    /// User and system time so far, of all its threads.
    pub(crate) fn cpu_ms(&self) -> Result<f64> {
        let stat = self.read("stat")?;
        let (_, after_name) = stat.rsplit_once(')').context("the process has no name")?;
        let ticks = after_name.split_whitespace().skip(11).take(2).map(str::parse::<f64>);
        Ok(ticks.sum::<Result<f64, _>>()? * MS_PER_TICK)
    }

    pub(crate) fn resident_mb(&self) -> Result<f64> {
        self.memory_mb("VmRSS:")
    }

    pub(crate) fn peak_mb(&self) -> Result<f64> {
        self.memory_mb("VmHWM:")
    }

    fn memory_mb(&self, label: &str) -> Result<f64> {
        let status = self.read("status")?;
        let kibibytes = status.split_whitespace().skip_while(|word| *word != label).nth(1);
        let ended = || format!("the server has ended:\n{:.2000}", self.process.log());
        Ok(kibibytes.with_context(ended)?.parse::<f64>()? * 1024.0 / 1e6)
    }

    fn read(&self, file: &str) -> Result<String> {
        let path = format!("/proc/{}/{file}", self.process.id());
        fs::read_to_string(path).context("cannot read /proc; measuring needs Linux")
    }
}
