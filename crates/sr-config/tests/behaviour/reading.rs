use std::{path::Path, time::Duration};

use sr_config::ConfigFile;
use sr_model::ErrorCode;

use crate::file;

const VERSION_1: &str = include_str!("../../../../fixtures/config/v1.yaml");

#[test]
fn the_version_1_sample_opens_whole_however_it_is_saved() {
    for text in [VERSION_1.to_owned(), format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"))] {
        let config = file(&text).resolve(|name| Some(format!("value of {name}"))).unwrap();
        let names: Vec<_> = config.sources.iter().map(|source| source.name.as_str()).collect();
        assert_eq!(names, ["shop", "chain", "files"]);
        assert_eq!(config.sources[0].timeout, Some(Duration::from_secs(10)));
        assert_eq!(config.sources[0].options.hide, ["customer.ssn"]);
        assert_eq!(config.sources[1].file.as_deref(), Some(Path::new("conf/chain.openrpc.json")));
        assert_eq!(config.policy.len(), 3);
    }
}

#[test]
fn empty_files_and_sections_mean_nothing() {
    for text in ["", "# nothing yet\n", "sources:\npolicy:\n  # - allow: '*'\n"] {
        let config = file(text).resolve(|_| None).unwrap();
        assert!(config.sources.is_empty() && config.policy.is_empty());
    }
}

#[test]
fn a_mistake_names_its_line_and_what_was_meant() {
    for (text, place, help) in [
        ("sources: {}\npolcy: []", ":2: `polcy`", "`policy`"),
        ("sources:\n  a:\n    file: x\n    hid: [a]", ":4: `sources.a.hid`", "`hide`"),
        ("sources:\n  a:\n    timeout: 5", ":3: `sources.a.timeout`", "`timeout_seconds`"),
        (
            "sources:\n  a:\n    retry:\n      attemps: 2",
            ":4: `sources.a.retry.attemps`",
            "`attempts`",
        ),
        ("sources:\n  a:\n    responses: selcted", ":3: `sources.a.responses`", "`selected`"),
        ("policy:\n  - allow: a\n    efects: []", ":3: `policy.0.efects`", "`effects`"),
        ("sources:\n  a.b: {file: x}", ":2: `sources.a.b`", "letters"),
    ] {
        let error = file(text).resolve(|_| None).unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(
            error.message().contains(place) && error.help().unwrap().contains(help),
            "{error:?}"
        );
    }
}

#[test]
fn a_later_version_is_refused_before_its_keys_are_judged() {
    let error = ConfigFile::parse("c.yaml".as_ref(), b"version: 2\nnew_key: 1").err().unwrap();
    assert!(error.message().contains("reads version 1"), "{error}");
}

#[test]
fn variables_are_text_unless_the_setting_wants_a_number() {
    let text = "sources: {a: {file: '${N}-$${N}', hide: ['${N}'], timeout_seconds: '${N}'}}";
    let config = file(text).resolve(|_| Some("7".to_owned())).unwrap();
    assert_eq!(config.sources[0].file.as_deref(), Some(Path::new("conf/7-${N}")));
    assert_eq!(config.sources[0].options.hide, ["7"]);
    assert_eq!(config.sources[0].timeout, Some(Duration::from_secs(7)));
}

#[test]
fn an_unset_or_malformed_variable_is_an_error() {
    let error = |text| file(text).resolve(|_| None).unwrap_err().message().to_owned();
    assert!(error("sources: {a: {file: '${GONE}'}}").contains("`GONE` is not set"));
    assert!(error("sources: {a: {file: '${A:-b}'}}").contains("does not start"));
}

#[test]
fn making_sources_lenient_keeps_a_stated_response_mode() {
    let text = "sources: {a: {file: x}, b: {file: x, responses: strict}}";
    let mut config = file(text).resolve(|_| None).unwrap();
    config.make_lenient();
    let modes: Vec<_> =
        config.sources.iter().map(|it| (it.lenient, it.options.responses)).collect();
    use schemarouter::ResponseMode::{Strict, Warn};
    assert_eq!(modes, [(true, Warn), (true, Strict)]);
}
