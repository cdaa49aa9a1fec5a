//! The dependency rules of the workspace. Dev-dependencies are exempt: a test may use any crate.

use std::process::Command;

use anyhow::{Result, ensure};
use cargo_metadata::{DependencyKind, Package};

use crate::process;
use crate::workspace::Workspace;

/// From the ground up. A crate depends only on crates of lower floors.
const FLOORS: &[&[&str]] = &[
    &["sr-model"],
    &["sr-validate", "sr-script"],
    &["sr-resolve", "sr-schema", "sr-transport"],
    &["sr-policy", "sr-change", "sr-tokens", "sr-paging", "sr-files"],
    &["sr-ports"],
    &[
        "sr-source",
        "sr-search",
        "sr-store",
        "sr-postgres",
        "sr-redis",
        "sr-otel",
        "sr-embed",
        "sr-llm",
    ],
    &["sr-http", "sr-plan", "sr-login"],
    &[
        "sr-runtime",
        "sr-openapi",
        "sr-graphql",
        "sr-openrpc",
        "sr-mcp",
        "sr-optimade",
        "sr-docs",
        "sr-plugin",
    ],
    &["sr-toolbox", "sr-discovery"],
    &["schemarouter", "sr-gateway", "sr-report"],
    &["sr-console"],
    &["sr-config"],
    &["sr-cli", "sr-fuzz", "xtask", DOWNSTREAM],
];

/// Stands beside the floors: it knows none of our crates, and only the top floor ships it.
const DEMO: &str = "sr-demo";

/// The example of an application that takes one adapter and nothing else.
const DOWNSTREAM: &str = "sr-openrpc-downstream";

const IO: &[&str] = &["tokio", "hyper", "rustls"];
const ADAPTERS: &[&str] = &[
    "sr-openapi",
    "sr-openrpc",
    "sr-graphql",
    "sr-discovery",
    "sr-mcp",
    "sr-optimade",
    "sr-docs",
    "sr-plugin",
];

/// What must not be anywhere in a crate's tree, when the crate is built with these features.
struct Ban {
    crates: &'static [&'static str],
    features: &'static str,
    never: &'static [&'static str],
}

const BANS: &[Ban] = &[
    Ban {
        crates: &[
            "sr-model",
            "sr-resolve",
            "sr-schema",
            "sr-validate",
            "sr-policy",
            "sr-change",
            "sr-paging",
            "sr-search",
            "sr-plan",
        ],
        features: "--all-features",
        never: IO,
    },
    Ban {
        crates: &["sr-openapi", "sr-openrpc", "sr-graphql", "sr-discovery", "sr-mcp"],
        features: "--no-default-features",
        never: IO,
    },
    Ban {
        crates: &["sr-runtime", "sr-toolbox"],
        features: "--all-features",
        never: &["sr-source", "sr-transport", "hyper", "rustls"],
    },
    Ban { crates: &["sr-mcp", "sr-plugin"], features: "--all-features", never: &["sr-http"] },
    Ban {
        crates: &["sr-toolbox", "sr-gateway", "sr-config", "schemarouter"],
        features: "--all-features",
        never: &["rquickjs"],
    },
    Ban { crates: &["sr-gateway", "sr-report"], features: "--all-features", never: ADAPTERS },
    Ban {
        crates: &["sr-config"],
        features: "--all-features",
        never: &["clap", "comfy-table", "indicatif"],
    },
    Ban {
        crates: &[DOWNSTREAM],
        features: "--all-features",
        never: &["rmcp", "sr-openapi", "sr-mcp", "sr-optimade", "sr-docs", "sr-plugin"],
    },
];

pub(crate) fn check(workspace: &Workspace) -> Result<()> {
    let mut violations = Vec::new();
    for package in workspace.members() {
        violations.extend(wrong_edges(workspace, package));
        violations.extend(tests_that_never_run(package)?);
        for ban in BANS.iter().filter(|ban| ban.crates.contains(&package.name.as_str())) {
            violations.extend(banned_in_tree(workspace, &package.name, ban)?);
        }
    }
    ensure!(violations.is_empty(), "the layers are broken:\n{}", violations.join("\n"));
    println!("layers: {} crates keep to their floors", workspace.members().len());
    Ok(())
}

/// A library without unit tests says `test = false`, which spares compiling it twice.
fn tests_that_never_run(package: &Package) -> Result<Option<String>> {
    let untested = package.targets.iter().find(|target| target.is_lib() && !target.test);
    let Some(sources) = untested.and_then(|library| library.src_path.parent()) else {
        return Ok(None);
    };
    let mut search = Command::new("grep");
    search.args(["-rqF", "cfg(test)"]).arg(sources);
    let advice = "has unit tests: take `test = false` out of its manifest";
    Ok(search.status()?.success().then(|| format!("{} {advice}", package.name)))
}

fn wrong_edges(workspace: &Workspace, package: &Package) -> Vec<String> {
    let name = package.name.as_str();
    if name != DEMO && floor(name).is_none() {
        return vec![format!("{name} has no floor: give it one in xtask/src/layers.rs")];
    }
    package
        .dependencies
        .iter()
        .filter(|dependency| dependency.kind != DependencyKind::Development)
        .map(|dependency| dependency.name.as_str())
        .filter(|dependency| workspace.member(dependency).is_some())
        .filter(|dependency| !may_depend(name, dependency))
        .map(|dependency| format!("{name} depends on {dependency}, which is not below it"))
        .collect()
}

fn may_depend(from: &str, on: &str) -> bool {
    match (floor(from), floor(on)) {
        (Some(upper), Some(lower)) => upper > lower,
        (Some(upper), None) => upper + 1 == FLOORS.len(),
        (None, _) => false,
    }
}

fn floor(name: &str) -> Option<usize> {
    FLOORS.iter().position(|crates| crates.contains(&name))
}

/// Asks `cargo tree`, since `cargo metadata` merges the features of the whole workspace.
fn banned_in_tree(workspace: &Workspace, name: &str, ban: &Ban) -> Result<Vec<String>> {
    let Ban { features, never, .. } = ban;
    let arguments = ["tree", "-p", name, features, "--edges=no-dev", "--prefix=none"];
    let tree = process::output(&mut workspace.cargo(arguments))?;
    Ok(never
        .iter()
        .filter(|banned| tree.lines().any(|line| line.split(' ').next() == Some(banned)))
        .map(|banned| {
            let trace = format!("cargo tree -p {name} {features} -e no-dev -i {banned}");
            format!("{name} must never know {banned}: see `{trace}`")
        })
        .collect())
}
