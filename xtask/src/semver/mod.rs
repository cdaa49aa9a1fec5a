//! Compares the public API of the published crates with the record of the last release.
//!
//! cargo-semver-checks does not fit here: it reports an item that moved to another crate as
//! missing although it is re-exported, and it does not compare signatures.

mod listing;

use std::collections::{BTreeMap, HashMap};
use std::fs;

use anyhow::{Context, Result, ensure};

use crate::workspace::Workspace;
use listing::Listing;

const RECORD: &str = "fixtures/api/released.txt";

pub(crate) fn check(workspace: &Workspace) -> Result<()> {
    let record = fs::read_to_string(workspace.root().join(RECORD)).context(RECORD)?;
    let released: BTreeMap<&str, &str> =
        record.lines().filter_map(|line| line.split_once(' ')).map(|(a, b)| (b, a)).collect();
    let breaks = breaks(&released, &list(workspace)?);
    ensure!(breaks.is_empty(), "the released API is not kept:\n  {}", breaks.join("\n  "));
    println!("all {} promises of the released API are kept", released.len());
    Ok(())
}

pub(crate) fn record(workspace: &Workspace) -> Result<()> {
    let listing = list(workspace)?;
    let promises = listing.iter().filter(|(_, promise)| !promise.repeated);
    let lines: String =
        promises.map(|(name, promise)| format!("{} {name}\n", promise.digest)).collect();
    Ok(fs::write(workspace.root().join(RECORD), lines)?)
}

fn breaks(released: &BTreeMap<&str, &str>, now: &Listing) -> Vec<String> {
    let broken = released.iter().filter_map(|(name, digest)| match now.get(*name) {
        None => Some(format!("gone: {name}")),
        Some(promise) if promise.digest != *digest => Some(format!("changed: {name}")),
        Some(_) => None,
    });
    let demanded = now.iter().filter(|(name, promise)| {
        let owner = promise.demanded_by.as_deref();
        owner.is_some_and(|owner| released.contains_key(owner))
            && !released.contains_key(name.as_str())
    });
    broken.chain(demanded.map(|(name, _)| format!("new, and not optional: {name}"))).collect()
}

fn list(workspace: &Workspace) -> Result<Listing> {
    let folder = tempfile::tempdir()?;
    let mut cargo = workspace.cargo(["test", "--workspace", "--doc", "--quiet"]);
    cargo.env("RUSTDOC", workspace.root().join("xtask/rustdoc-json"));
    cargo.env("JSON_FOLDER", folder.path());
    ensure!(cargo.status()?.success(), "rustdoc failed");

    let published = workspace.members().iter().filter(|package| package.publish.is_none());
    let libraries = published.flat_map(|package| &package.targets).filter(|target| target.is_lib());
    let mut crates = HashMap::new();
    for library in libraries {
        let file = folder.path().join(format!("{}.json", library.name));
        let text = fs::read(&file).with_context(|| file.display().to_string())?;
        crates.insert(library.name.clone(), serde_json::from_slice(&text)?);
    }
    Ok(listing::of(&crates))
}

#[cfg(test)]
mod tests {
    use super::listing::Promise;
    use super::*;

    #[test]
    fn only_what_a_released_program_would_notice_is_a_break() {
        let released = [("a::gone", "1"), ("a::changed", "1"), ("a::Closed {}", "1")].into();
        let promise = |digest: &str, owner: Option<&str>| Promise {
            digest: digest.into(),
            repeated: false,
            demanded_by: owner.map(Into::into),
        };
        let now = Listing::from([
            ("a::changed".into(), promise("2", None)),
            ("a::added".into(), promise("1", None)),
            ("a::Closed {}".into(), promise("1", None)),
            ("a::Closed::Third".into(), promise("1", Some("a::Closed {}"))),
            ("a::Fresh::First".into(), promise("1", Some("a::Fresh {}"))),
        ]);
        assert_eq!(
            breaks(&released, &now),
            ["changed: a::changed", "gone: a::gone", "new, and not optional: a::Closed::Third"]
        );
    }
}
