use std::cell::Cell;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::cli::Cli;
use crate::install::Programs;
use crate::process::{Process, free_port};
use crate::workspace::Workspace;

/// What one peer's checks work with, and where their results are printed.
pub(super) struct Lab<'a> {
    peer: &'static str,
    pub(super) root: &'a Path,
    pub(super) binary: &'a Path,
    pub(super) programs: Programs,
    /// Whether a peer takes all its documents, however long that takes.
    pub(super) is_exhaustive: bool,
    failed: Cell<bool>,
}

impl<'a> Lab<'a> {
    pub(super) fn new(
        peer: &'static str,
        workspace: &'a Workspace,
        binary: &'a Path,
        is_exhaustive: bool,
    ) -> Result<Self> {
        let programs = Programs::of(workspace)?;
        Ok(Self {
            peer,
            root: workspace.root(),
            binary,
            programs,
            is_exhaustive,
            failed: Cell::new(false),
        })
    }

    /// The binary under test, with this configuration.
    pub(super) fn cli(&self, configuration: &Value) -> Result<Cli> {
        Cli::new(self.binary, configuration)
    }

    /// Starts a script of `xtask/peers` that takes a port, and returns it with its origin.
    pub(super) fn serve_script(&self, name: &str) -> Result<(Process, String)> {
        let port = free_port()?;
        let server = Process::serve(self.programs.script(name)?.arg(port.to_string()), port)?;
        Ok((server, origin(port)))
    }

    /// Runs one check and prints its line. A failure does not stop the following checks.
    pub(super) fn check(&self, what: &str, check: impl FnOnce() -> Result<()>) {
        match check() {
            Ok(()) => println!("ok    {}: {what}", self.peer),
            Err(error) => {
                self.failed.set(true);
                println!("FAIL  {}: {what}\n      {error:#}", self.peer);
            }
        }
    }

    /// Prints why something is not checked.
    pub(super) fn not_applicable(&self, what: &str, reason: &str) {
        println!("n/a   {}: {what}: {reason}", self.peer);
    }

    pub(super) fn passed(&self) -> bool {
        !self.failed.get()
    }
}

pub(super) fn origin(port: u16) -> String {
    format!("http://127.0.0.1:{port}")
}

pub(super) fn same(actual: &Value, expected: Value) -> Result<()> {
    ensure!(*actual == expected, "expected {expected}, got {actual}");
    Ok(())
}

/// The value at a JSON Pointer equals `expected`; a failure shows the whole value.
pub(super) fn has(value: &Value, pointer: &str, expected: impl Into<Value>) -> Result<()> {
    let expected = expected.into();
    ensure!(
        value.pointer(pointer) == Some(&expected),
        "expected {expected} at {pointer} of {value}"
    );
    Ok(())
}

/// The text occurs somewhere in the value.
pub(super) fn mentions(value: &Value, text: &str) -> Result<()> {
    ensure!(value.to_string().contains(text), "expected {text:?} in {value}");
    Ok(())
}
