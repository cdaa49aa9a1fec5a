//! `xtask layers` on small workspaces that keep or break the rules.
#![expect(clippy::unwrap_used, reason = "a failed step should fail the test")]

use std::fs;
use std::process::Command;

/// Checks a workspace of crates, given as names and manifest tails. `tokio` lies outside it.
fn layers(crates: &[(&str, &str)]) -> Result<(), String> {
    let root = tempfile::tempdir().unwrap();
    for (name, tail) in crates.iter().chain(&[("tokio", "")]) {
        let folder = root.path().join(name);
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("src/lib.rs"), "").unwrap();
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n{tail}");
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
    }
    let workspace = "[workspace]\nresolver = '3'\nmembers = ['sr-*']\nexclude = ['tokio']";
    fs::write(root.path().join("Cargo.toml"), workspace).unwrap();

    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
    let output = xtask.arg("layers").current_dir(&root).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

fn on(name: &str) -> String {
    format!("[dependencies.{name}]\npath = '../{name}'\n")
}

fn assert_refused(crates: &[(&str, &str)], reason: &str) {
    let message = layers(crates).unwrap_err();
    assert!(message.contains(reason), "{message}");
}

#[test]
fn edges_down_and_edges_of_tests_pass() {
    let upward_in_tests = "[dev-dependencies.sr-policy]\npath = '../sr-policy'";
    layers(&[("sr-policy", &on("sr-model")), ("sr-model", upward_in_tests)]).unwrap();
}

#[test]
fn an_edge_up_or_sideways_fails() {
    for (from, to) in [
        ("sr-model", "sr-policy"),
        ("sr-runtime", "sr-openapi"),
        ("sr-demo", "sr-model"),
        ("sr-http", "sr-demo"),
    ] {
        assert_refused(&[(from, &on(to)), (to, "")], &format!("{from} depends on {to}"));
    }
}

#[test]
fn an_optional_edge_counts() {
    let optional = on("sr-mcp") + "optional = true";
    assert_refused(&[("sr-openapi", &optional), ("sr-mcp", "")], "sr-openapi depends on sr-mcp");
}

#[test]
fn a_crate_without_a_floor_fails() {
    assert_refused(&[("sr-extra", "")], "sr-extra has no floor");
}

#[test]
fn io_reached_through_a_lower_floor_fails() {
    let crates = [("sr-policy", &*on("sr-transport")), ("sr-transport", &on("tokio"))];
    assert_refused(&crates, "sr-policy must never know tokio");
}

#[test]
fn an_adapter_keeps_io_behind_a_feature() {
    let gated = on("tokio") + "optional = true\n[features]\ndefault = ['dep:tokio']";
    layers(&[("sr-openapi", &gated)]).unwrap();
    assert_refused(&[("sr-openapi", &on("tokio"))], "sr-openapi must never know tokio");
}
