//! JSON and YAML text to values, and values back to their lines.
#![cfg_attr(fuzzing, no_main)]

sr_fuzz::target!(|bytes: &[u8]| {
    let Some(document) = sr_fuzz::parse(bytes) else { return };
    let _located = document.findings();
    for key in sr_fuzz::members(document.root()).keys() {
        let span = document.span(&format!("/{key}/0"));
        assert!(document.text().get(span).is_some(), "a span lies outside the text");
    }
    if let Some(again) = sr_fuzz::parse(document.root().to_string().as_bytes()) {
        assert_eq!(again.root(), document.root());
    }
});
