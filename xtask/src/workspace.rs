use std::env;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand, Package};

/// Names the binary under test.
pub(crate) const BINARY_VARIABLE: &str = "SCHEMAROUTER";

/// The Cargo workspace around the current folder.
pub(crate) struct Workspace(Metadata);

impl Workspace {
    pub(crate) fn find() -> Result<Self> {
        Ok(Self(MetadataCommand::new().no_deps().exec()?))
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.workspace_root.as_std_path()
    }

    pub(crate) fn target(&self) -> &Path {
        self.0.target_directory.as_std_path()
    }

    pub(crate) fn members(&self) -> &[Package] {
        &self.0.packages
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Package> {
        self.members().iter().find(|package| package.name == name)
    }

    /// A `cargo` command that runs in the workspace's root.
    pub(crate) fn cargo<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.current_dir(self.root()).args(arguments);
        cargo
    }

    /// The binary under test: the one that is named, or else one built with this profile.
    pub(crate) fn binary(&self, profile: &str) -> Result<PathBuf> {
        if let Some(given) = env::var_os(BINARY_VARIABLE) {
            return Ok(path::absolute(given)?);
        }
        let mut built = self.build(&["build", "--package", "sr-cli", "--profile", profile])?;
        Ok(built.pop().context("cargo built no binary")?.0)
    }

    /// Runs a cargo command that compiles, and returns the executables that it made.
    pub(crate) fn build(&self, arguments: &[&str]) -> Result<Vec<(PathBuf, Artifact)>> {
        let mut cargo = self.cargo(arguments.iter().copied());
        cargo.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
        let output = cargo.output().context("cannot start cargo")?;
        ensure!(output.status.success(), "`cargo {}` failed", arguments.join(" "));

        let mut executables = Vec::new();
        for message in Message::parse_stream(output.stdout.as_slice()) {
            if let Message::CompilerArtifact(artifact) = message?
                && let Some(path) = &artifact.executable
            {
                executables.push((path.into(), artifact));
            }
        }
        Ok(executables)
    }
}
