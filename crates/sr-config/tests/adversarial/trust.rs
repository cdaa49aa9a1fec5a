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
