//! Checks the builds that `--workspace` hides, because it merges every crate's features.

use anyhow::{Context, Result, ensure};

use crate::workspace::Workspace;

const UMBRELLA: &str = "schemarouter";
const COMMAND: &str = "sr-cli";

pub(crate) fn check(workspace: &Workspace) -> Result<()> {
    let umbrella = workspace.member(UMBRELLA).context("the umbrella crate is missing")?;
    let features = umbrella.features.keys().map(String::as_str).filter(|name| *name != "default");
    for feature in std::iter::once("").chain(features) {
        println!("== {UMBRELLA} with features [{feature}]");
        let arguments = ["check", "-p", UMBRELLA, "--no-default-features", "--features", feature];
        let status = workspace.cargo(arguments).arg("--quiet").status()?;
        ensure!(status.success(), "{UMBRELLA} does not build with features [{feature}] alone");
    }
    // The umbrella always has the HTTP invoker.
    println!("== sr-source without the HTTP invoker");
    let status = workspace.cargo(["check", "-p", "sr-source", "--quiet"]).status()?;
    ensure!(status.success(), "sr-source needs its `http` feature");
    // Each of the command's features switches one leaf crate, so one build with none covers them.
    println!("== {COMMAND} with no features");
    let arguments = ["check", "-p", COMMAND, "--no-default-features", "--quiet"];
    ensure!(workspace.cargo(arguments).status()?.success(), "{COMMAND} needs a default feature");
    Ok(())
}
