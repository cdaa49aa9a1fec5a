use sr_config::{ConfigFile, SourceEntry};
use sr_model::ErrorCode;

use crate::file;

fn added(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schemarouter.yaml");
    let entry = SourceEntry::new("new").unwrap().set("file", "a: b.json");
    let before = ConfigFile::parse(&path, text.as_bytes()).unwrap();
    before.with_source(&entry).unwrap().save().unwrap();
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn comments_order_indentation_and_line_ends_are_kept() {
    let head = "# mine\nsources:   # all\n    old:\n        file: x  # why\n";
    let tail = "\n# rules\npolicy: []\n";
    let expected = format!("{head}    new:\n        file: \"a: b.json\"\n{tail}");
    assert_eq!(added(&format!("{head}{tail}")), expected);
    assert_eq!(
        added(&format!("{head}{tail}").replace('\n', "\r\n")),
        expected.replace('\n', "\r\n")
    );
}

#[test]
fn a_missing_or_empty_section_is_filled() {
    let entry = "sources:\n  new:\n    file: \"a: b.json\"\n";
    assert_eq!(added(""), format!("version: 1\n{entry}"));
    assert_eq!(added("policy: []"), format!("policy: []\n{entry}"));
    assert_eq!(added("sources:"), entry);
    assert_eq!(added("sources: {}\n"), entry);
}

#[test]
fn json_stays_json() {
    let new = r#""new": {"file":"a: b.json"}"#;
    let text = added(r#"{"sources": {"old": {"file": "}"}}, "budget": {}}"#);
    assert_eq!(
        text,
        format!(r#"{{"sources": {{"old": {{"file": "}}"}}, {new}}}, "budget": {{}}}}"#)
    );
    assert_eq!(added("{}"), format!(r#"{{"sources": {{{new}}}}}"#));
}

#[test]
fn a_taken_name_is_refused() {
    let entry = SourceEntry::new("old").unwrap();
    let error = file("sources: {old: {file: x}}").with_source(&entry).err().unwrap();
    assert_eq!(error.code(), ErrorCode::InvalidConfig);
}

#[test]
fn removing_a_source_leaves_the_rest_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("schemarouter.yaml");
    for (text, left) in [
        (
            "sources:\n  a:\n    file: x\n\n    hide: [y]\n  # b\n  b: {}\n",
            "sources:\n  # b\n  b: {}\n",
        ),
        ("sources:\r\n  a: {file: x}\r\npolicy: []", "sources:\r\npolicy: []"),
        (r#"{"sources": {"a": {"pin": {}}, "b": {}}}"#, r#"{"sources": {"b": {}}}"#),
        (r#"{"sources": {"b": {}, "a": {"pin": {}}}}"#, r#"{"sources": {"b": {}}}"#),
        ("sources: {b: {}}", "sources: {b: {}}"),
    ] {
        let file = ConfigFile::parse(&path, text.as_bytes()).unwrap();
        file.without_source("a").unwrap().save().unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), left);
    }
}
