use serde_json::{Map, Value, json};
use sr_model::{Endpoint, ErrorCode, Outcome, RawOutput};
use sr_schema::{Fields, Hidden, ResponseMode, ValidationSettings, Validators};

use crate::support::*;

/// Definitions `0` to `length`, each but the last made from a reference to the next.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let links = (0..length).map(|n| (n.to_string(), link(reference(n + 1))));
    links.chain([(length.to_string(), json!({"type": "integer"}))]).collect()
}

fn nested(depth: usize, key: &str, innermost: Value) -> Value {
    (0..depth).fold(innermost, |inner, _| Map::from_iter([(key.to_owned(), inner)]).into())
}

#[track_caller]
fn assert_limited(endpoint: &Endpoint, setting: &str) {
    let refusal = give(endpoint, json!(1)).unwrap_err();
    assert_eq!((refusal.code(), refusal.outcome()), (ErrorCode::LimitExceeded, Outcome::NotSent));
    assert!(refusal.message().contains(setting), "{refusal}");
    let checked = validators(endpoint).check(endpoint);
    assert!(!checked.callable);
    assert_eq!(checked.findings.first().unwrap().code.as_str(), "schema_complexity");
}

#[test]
fn schemas_past_a_bound_are_refused_by_name() {
    let doubling = chain(40, |next| json!({"anyOf": [next, next]}));
    assert_limited(&taking(reference(0), doubling.clone()), "validation.max_branches");
    assert_limited(
        &returning(object(json!({"a": reference(0)})), doubling),
        "validation.max_branches",
    );
    assert_limited(&taking(reference(0), chain(5000, |next| next)), "validation.max_ref_chain");
    assert_limited(&taking(nested(500, "items", json!({})), json!({})), "validation.max_depth");
    let wide = object((0..20_001).map(|n| (n.to_string(), true)).collect());
    assert_limited(&taking(wide, json!({})), "validation.max_subschemas");
}

#[test]
fn a_definition_past_a_bound_costs_only_the_endpoints_that_reach_it() {
    let endpoint = taking(reference(39), chain(40, |next| json!({"anyOf": [next, next]})));
    assert!(give(&endpoint, json!(1)).is_ok());
}

#[test]
fn raised_bounds_still_cost_neither_the_stack_nor_exponential_time() {
    let mut settings = ValidationSettings::default();
    (settings.max_branches, settings.max_ref_chain) = (usize::MAX, 2001);
    let endpoint = taking(reference(0), chain(2000, |next| json!({"anyOf": [next, next]})));
    let validators = Validators::with_settings(endpoint.tool().clone(), settings);
    let refusal =
        validators.validate_call(&endpoint, members(json!({"v": "x"})), &Map::new(), Vec::new());
    assert!(refusal.unwrap_err().message().ends_with("`v` must be integer (type)"));
}

#[test]
fn branching_at_each_level_of_a_deep_value_is_not_exponential() {
    let step = json!({"type": "object", "properties": {"a": reference("S")}});
    for keyword in ["anyOf", "allOf", "oneOf"] {
        let endpoint = taking(reference("S"), json!({"S": {keyword: [step, step, step]}}));
        let refusal = give(&endpoint, nested(120, "a", json!(1))).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::InvalidArguments);
    }
}

#[test]
fn the_deepest_schema_and_value_fit_a_small_stack() {
    let work = || {
        let endpoint =
            taking(nested(126, "additionalProperties", json!({"type": "null"})), json!({}));
        give(&endpoint, nested(126, "a", json!(1))).unwrap_err().code()
    };
    let thread = std::thread::Builder::new().stack_size(512 << 10).spawn(work).unwrap();
    assert_eq!(thread.join().unwrap(), ErrorCode::InvalidArguments);
}

#[test]
fn values_nested_too_deeply_are_refused() {
    let endpoint = taking(json!({}), json!({}));
    assert_eq!(
        give(&endpoint, nested(200, "a", json!(1))).unwrap_err().code(),
        ErrorCode::LimitExceeded
    );

    let mut definitions = chain(100, |next| next);
    definitions["100"] = object(json!({"a": reference(0)}));
    let refusal = select(&returning(reference(0), definitions), nested(120, "a", json!({})), &[])
        .unwrap_err();
    assert_eq!((refusal.code(), refusal.outcome()), (ErrorCode::LimitExceeded, Outcome::Applied));
}

#[test]
fn a_long_schema_times_a_long_reply_does_not_fill_memory_with_violations() {
    let names: Vec<_> = (0..1000).map(|n| n.to_string()).collect();
    let endpoint =
        returning(json!({"items": {"required": names, "properties": {"a": {}}}}), json!({}));
    let reply = RawOutput::new(vec![json!({}); 1000].into());
    let refusal = receive(&endpoint, reply, &["a"], &[], ResponseMode::Selected).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::InvalidResponse);
    assert!(refusal.message().contains("too many places"), "{refusal}");
}

#[test]
fn runaway_backtracking_is_refused_even_under_not() {
    let pattern = json!({"pattern": r"^(a|a(?=a)|aa)+\1$"});
    for schema in [json!({"not": pattern}), pattern] {
        let refusal =
            give(&taking(schema, json!({})), json!(format!("{}b", "a".repeat(60)))).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::LimitExceeded);
    }
}

#[test]
fn exponentially_many_fields_are_never_all_walked() {
    let definitions = chain(25, |next| object(json!({"a": next, "b": next, "a.a": next})));
    let endpoint = returning(reference(0), definitions);
    let fields = Fields::new(&endpoint);
    assert_eq!(fields.list(usize::MAX).len(), 10_000);
    assert!(fields.contains(&["b"; 25].join(".")));
    assert!(!fields.contains(&format!("{}x", "a.".repeat(40))));
    assert!(Hidden::new([["a"; 25].join(".")]).output_schema(&endpoint).is_some());
}
