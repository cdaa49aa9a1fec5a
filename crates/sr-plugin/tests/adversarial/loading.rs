use sr_model::ErrorCode;

use crate::support::*;

#[test]
fn listing_and_loading_run_nothing() {
    let plugin = Plugin::adapter("");
    assert_eq!(plugin.catalog().manifests().len(), 1);
    let _unused = plugin.source();
    assert_eq!(plugin.starts(), 0);
}

#[test]
fn an_adapter_loads_only_by_its_exact_name_on_an_allowlist() {
    let plugin = Plugin::adapter("");
    plugin.install("q", manifest("q", "adapter").to_string());
    let catalog = plugin.catalog();
    for allowlist in [&[][..], &["*"], &["P"], &["p "], &[""], &["./p"], &["p", "absent"]] {
        assert_eq!(catalog.adapters(allowlist).unwrap_err().code(), ErrorCode::InvalidConfig);
    }
    let only_q = catalog.adapters(["q"]).unwrap();
    assert_eq!(only_q.source("s", "p").unwrap_err().code(), ErrorCode::InvalidConfig);
    assert_eq!(catalog.backend("p").unwrap_err().code(), ErrorCode::InvalidConfig);
    assert_eq!(plugin.starts(), 0);
}

#[test]
fn a_backend_loads_only_by_its_exact_name() {
    let plugin = Plugin::backend("");
    for name in ["", "*", "P", "p,q", "../p"] {
        assert_eq!(plugin.catalog().backend(name).unwrap_err().code(), ErrorCode::InvalidConfig);
    }
    assert_eq!(plugin.catalog().adapters(["p"]).unwrap_err().code(), ErrorCode::InvalidConfig);
    assert_eq!(plugin.starts(), 0);
}

#[test]
fn nothing_loads_while_two_plugins_share_a_name() {
    let plugin = Plugin::adapter("");
    plugin.install("impostor", manifest("p", "backend").to_string());
    plugin.install("q", manifest("q", "adapter").to_string());
    let catalog = plugin.catalog();
    let refusals = [catalog.adapters(["p"]), catalog.adapters(["q"])].map(Result::unwrap_err);
    for error in refusals.into_iter().chain(catalog.backend("p").err()).chain(catalog.problems()) {
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(error.message().starts_with("two plugins are named `p`"), "{error}");
    }
    assert_eq!((catalog.problems().len(), plugin.starts()), (1, 0));
}
