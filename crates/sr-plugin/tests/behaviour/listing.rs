use serde_json::json;
use sr_plugin::{Catalog, Role};

use crate::support::*;

#[test]
fn a_manifest_of_version_1_is_read() {
    let catalog = Catalog::read([concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/plugins")]);
    let ledger = catalog.unwrap().manifests()[0].clone();
    assert_eq!((&*ledger.name, ledger.role), ("ledger", Role::Adapter));
    assert_eq!((&*ledger.package, &*ledger.version), ("ledger-plugin", "1.2.0"));
    assert_eq!(ledger.command, ["./ledger", "--stdio"]);
}

#[test]
fn a_manifest_that_windows_saved_is_read() {
    let plugin = Plugin::adapter("");
    let text = "manifest: 1\nname: w\nrole: backend\npackage: w\nversion: 1.0.0\ncommand: [w]\n";
    plugin.install("w", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(plugin.catalog().backend("w").unwrap().description().version, "1.0.0");
}

#[test]
fn a_plugin_that_is_reached_twice_is_one_plugin() {
    let plugin = Plugin::adapter("");
    let catalog = Catalog::read([plugin.folder(), &plugin.folder().join("p/../p")]).unwrap();
    assert_eq!((catalog.manifests().len(), catalog.problems().len()), (1, 0));
}

#[test]
fn a_faulty_manifest_names_its_fault_and_costs_no_other_plugin() {
    for (key, value, fault) in [
        ("manifest", json!(2), "needs `manifest: 1`"),
        ("name", json!("a.b"), "only letters"),
        ("role", json!("policy"), "`adapter` or `backend`"),
        ("package", json!(null), "`package` is missing"),
        ("version", json!(1.10), "in quotes"),
        ("command", json!("run me"), "a list"),
        ("command", json!([]), "names no program"),
        ("description", json!("x".repeat(70_000)), "at most"),
        ("allow", json!("*"), "unknown key"),
    ] {
        let (plugin, mut faulty) = (Plugin::adapter(""), manifest("q", "adapter"));
        faulty[key] = value;
        plugin.install("q", faulty.to_string());
        let catalog = plugin.catalog();
        assert!(catalog.problems()[0].message().contains(fault), "{:?}", catalog.problems());
        assert!(catalog.adapters(["q"]).unwrap_err().help().unwrap().contains(fault));
        assert!(catalog.adapters(["p"]).is_ok());
    }
}
