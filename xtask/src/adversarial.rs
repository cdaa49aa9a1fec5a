//! Runs each crate's `tests/adversarial` suite by itself.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use cargo_metadata::Package;

use crate::workspace::Workspace;

const SUITE: &str = "adversarial";

pub(crate) fn run(workspace: &Workspace, only: Option<&str>) -> Result<()> {
    let mut crates: Vec<&Package> = workspace.members().iter().filter(has_suite).collect();
    if let Some(only) = only {
        let names: Vec<&str> = crates.iter().map(|package| package.name.as_str()).collect();
        ensure!(names.contains(&only), "{only} has no suite; these have: {}", names.join(", "));
        crates.retain(|package| package.name == only);
    }

    // `-p CRATE` would select other features than `cargo test --workspace` and compile every
    // dependency again, so the suites are built together and run apart.
    let built = workspace.build(&["test", "--workspace", "--test", SUITE, "--no-run"])?;
    let mut failed = Vec::new();
    for package in crates {
        let (suite, _) = built
            .iter()
            .find(|(_, artifact)| artifact.package_id == package.id && artifact.target.is_test())
            .with_context(|| format!("the suite of {} was not built", package.name))?;
        if !passes(package, suite)? {
            failed.push(package.name.as_str());
        }
    }
    ensure!(failed.is_empty(), "adversarial suites failed: {}", failed.join(", "));
    Ok(())
}

fn has_suite(package: &&Package) -> bool {
    package.targets.iter().any(|target| target.is_test() && target.name == SUITE)
}

fn passes(package: &Package, suite: &Path) -> Result<bool> {
    println!("== {}", package.name);
    let folder = package.manifest_path.parent().context("a manifest lies in a folder")?;
    let mut command = Command::new(suite);
    command.arg("--quiet").current_dir(folder).env("CARGO_MANIFEST_DIR", folder);
    Ok(command.status()?.success())
}
