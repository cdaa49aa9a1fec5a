//! Compares the public API of the published crates with that of an earlier revision.

use anyhow::{Result, ensure};

use crate::workspace::Workspace;

pub(crate) fn check(workspace: &Workspace, revision: &str, only: Option<&str>) -> Result<()> {
    ensure!(
        workspace.cargo(["semver-checks", "--version"]).output()?.status.success(),
        "run `cargo install --locked cargo-semver-checks` first"
    );
    // No release may break a program, whatever its version number says.
    let mut cargo = workspace.cargo(["semver-checks", "--release-type=minor", "--baseline-rev"]);
    cargo.arg(revision).args(only.map_or(vec!["--workspace"], |name| vec!["--package", name]));
    ensure!(cargo.status()?.success(), "the API of {revision} is not kept");
    Ok(())
}
