use sr_config::{ConfigFile, TrustStore};
use sr_model::ErrorCode;

use crate::file;

#[test]
fn trust_covers_one_path_with_one_set_of_settings() {
    let folder = tempfile::tempdir().unwrap();
    let store = TrustStore::at(folder.path().join("trusted"));
    let check = |path, text| store.check(&file(path, text)).map_err(|error| error.code());
    let text = "sources: {a: {command: [server]}}";
    assert_eq!(check("a.yaml", text), Err(ErrorCode::InvalidConfig));

    store.trust(&file("a.yaml", text)).unwrap();
    assert_eq!(check("a.yaml", text), Ok(()));
    assert_eq!(check("a.yaml", "# a comment\nsources:\n  a:\n    command: [server]"), Ok(()));
    assert_eq!(check("a.yaml", "sources: {a: {command: [other]}}"), Err(ErrorCode::InvalidConfig));
    assert_eq!(check("copy/a.yaml", text), Err(ErrorCode::InvalidConfig));
}

#[test]
fn no_spelling_hides_a_privilege() {
    for text in [
        r#"sources: {a: {url: "https://a.example/?k=\u0024{HOME}"}}"#,
        "sources: {a: {<<: {command: [sh]}}}",
        r#"{"sources": {"a": {"\u0063ommand": ["sh"]}}}"#,
        "policy: [{allow: '${HOME}'}]",
        "plugins: {adapters: [a]}",
        "plugins: {backend: a}",
        "plugins: {folders: [.]}",
        "plugins: {settings_variable: HOME}",
        "plugins: [[], [], a]",
        "sources: {a: {overlays: [fix.yaml]}}",
        "sources: {a: {ref_root: /}}",
        "sources: {a: {follow_redirects: ['https://a.example']}}",
        "sources: {a: {auth: {login: }}}",
        "sources: {a: {credentials_by_principal: [{auth: {login: {}}}]}}",
        "local_files: {read: [/]}",
    ] {
        assert_eq!(file("a.yaml", text).privileges().len(), 1, "{text}");
    }
    assert!(file("a.yaml", "sources: {a: {file: '$${HOME}'}}").privileges().is_empty());
}

#[test]
fn a_second_policy_cannot_replace_the_first() {
    let text = b"policy: [{deny: '*'}]\npolicy: [{allow: '*'}]";
    let error = ConfigFile::parse("a.yaml".as_ref(), text).err().unwrap();
    assert_eq!(error.code(), ErrorCode::InvalidConfig);
}

#[test]
fn trust_ends_when_an_overlay_changes_or_appears() {
    let folder = tempfile::tempdir().unwrap();
    let store = TrustStore::at(folder.path().join("trusted"));
    let path = folder.path().join("a.yaml");
    let file = ConfigFile::parse(&path, b"sources: {a: {overlays: [fix.yaml]}}").unwrap();
    for content in ["actions: []", "actions: [{remove: true}]"] {
        store.trust(&file).unwrap();
        store.check(&file).unwrap();
        std::fs::write(folder.path().join("fix.yaml"), content).unwrap();
        assert_eq!(store.check(&file).unwrap_err().code(), ErrorCode::InvalidConfig);
    }
}

#[cfg(unix)]
#[test]
fn the_version_1_record_gives_trust_to_its_own_settings_alone() {
    let store = TrustStore::at(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/trust/v1"));
    store.check(&file("/dev/stdin", "sources: {a: {command: [server]}}")).unwrap();
    store.check(&file("/dev/stdin", "sources: {a: {command: [other]}}")).unwrap_err();
}

#[test]
fn the_review_names_a_file_of_saved_operations() {
    let file = file("a.yaml", "sources: {a: {file: s.graphql, operations_file: saved.graphql}}");
    assert!(file.review().contains(&r#"source `a` operations_file: "saved.graphql""#.to_owned()));
}
