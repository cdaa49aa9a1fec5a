//! Hostile texts and schemas.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

#[path = "../support/mod.rs"]
mod support;

use serde_json::json;
use sr_model::ErrorCode;
use sr_validate::{Deadline, Options, Shape};
use support::Schema;

#[test]
fn a_repeated_or_escaped_key_cannot_slip_a_value_past_its_schema() {
    let schema = Schema::new(&json!({"properties": {"role": {"const": "user"}}}));
    for text in [r#"{"role":"user","role":"admin"}"#, r#"{"role":"user","r\u006fle":"admin"}"#] {
        assert_eq!(schema.violations(text), [r#"`role` must be "user" (const)"#]);
    }
    let (parsed, report) = schema.read(r#"{"role":"admin","role":"user"}"#).unwrap();
    assert!(parsed.had_repeated_keys && report.violations.is_empty());
    assert_eq!(parsed.text.as_str(), r#"{"role":"user"}"#);
}

#[test]
fn deep_nesting_is_refused_where_serde_would_refuse_it() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let schema = Schema::new(&json!(true));
    assert!(schema.read(&nested(127)).unwrap().0.text.to_value().is_ok());
    for depth in [128, 100_000] {
        assert_eq!(schema.read(&nested(depth)).unwrap_err().code(), ErrorCode::InvalidResponse);
    }
}

#[test]
fn a_violation_in_every_item_is_kept_once() {
    let schema = Schema::new(&json!({"items": {"type": "string"}}));
    let text = json!(vec![0; 50_000]).to_string();
    assert_eq!(schema.violations(&text), ["`[0]` must be string (type)"]);
}

#[test]
fn reading_stops_when_the_call_is_cancelled() {
    let deadline = Deadline::default();
    deadline.cancel();
    let text = json!(vec![json!({}); 10_000]).to_string();
    let refusal = Schema::new(&json!(true)).read_with(&text, &Options::new(&deadline)).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::Timeout);
}

#[test]
fn a_long_string_gets_few_backtracking_steps() {
    let (pattern, text) = ("(?=.*[A-Z])x", json!("a".repeat(50_000)).to_string());
    let bounded = Schema::new(&json!({"pattern": pattern, "maxLength": 64}));
    assert_eq!(
        bounded.violations(&text),
        ["the value must have at most 64 characters (maxLength)"]
    );
    let refusal = Schema::new(&json!({"pattern": "(?=b)(?!c)"})).read(&text).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::LimitExceeded);
}

#[test]
fn overlapping_selections_cannot_multiply_a_reply() {
    let text = format!("{}\"{}\"{}", r#"{"a":"#.repeat(60), "x".repeat(100_000), "}".repeat(60));
    let mut shape = Shape::default();
    for depth in 1..=60 {
        shape.member(&depth.to_string(), &vec!["a"; depth]).keep_whole();
    }
    let (parsed, _) = Schema::new(&json!(true)).read(&text).unwrap();
    let refusal = parsed.text.select(&shape, &Deadline::default()).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::ResponseTooLarge);
}
