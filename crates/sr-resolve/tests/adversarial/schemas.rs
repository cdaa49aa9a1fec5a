use serde_json::{Value, json};
use sr_model::Limits;
use sr_resolve::{Bundle, Document};

use crate::support::{compile, compile_alone, parse};

/// A schema that starts a ladder of definitions, each of which is `rung` over the next.
fn ladder(length: usize, rung: fn(Value) -> Value) -> Value {
    let reference = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let definitions: Value = (0..length).map(|n| (n.to_string(), rung(reference(n + 1)))).collect();
    json!({"$ref": "#/$defs/0", "$defs": definitions})
}

#[test]
fn a_long_chain_uses_no_stack_and_its_broken_end_blocks_its_start() {
    let outcome = compile_alone(&ladder(20_000, |next| next));
    assert_eq!(outcome.definitions.len(), 20_000);
    assert_eq!(outcome.blocker.as_deref(), Some("unresolved_ref"));
    assert_eq!(outcome.codes(), ["unresolved_ref"]);
}

#[test]
fn doubling_references_are_never_expanded() {
    let mut schema = ladder(60, |next| json!({"anyOf": [next, next]}));
    schema["$defs"]["60"] = json!({});
    let outcome = compile_alone(&schema);
    assert_eq!(outcome.definitions.len(), 61);
    assert_eq!(outcome.target(""), &schema["$defs"]["0"]);
}

#[test]
fn the_deepest_document_compiles() {
    let mut limits = Limits::LARGE;
    limits.max_yaml_depth = usize::MAX;
    let text: String = (0..255).map(|depth| format!("{}not:\n", " ".repeat(depth))).collect();
    let document =
        Document::parse("doc", format!("{text}{}const: 1", " ".repeat(255)).as_bytes(), &limits);
    let outcome = compile(&Bundle::local(document.unwrap()));
    assert_eq!(outcome.schema.pointer(&"/not".repeat(255)), Some(&json!({"const": 1})));
}

#[test]
fn a_circle_of_references_between_other_objects_ends() {
    let bundle = Bundle::local(parse("{a: {$ref: '#/b'}, b: {$ref: '#/a'}}").unwrap());
    let blocker = bundle.root().get("a").unwrap().follow().unwrap_err();
    assert_eq!(blocker.code.as_str(), "unresolved_ref");
}

#[test]
fn a_reference_into_data_cannot_smuggle_a_keyword_past_the_checks() {
    for (hidden, blocker) in [
        (json!({"$dynamicRef": "#a"}), "reference_refused"),
        (json!({"$ref": "file:///a.json"}), "external_ref"),
        (json!({"$ref": 1}), "unresolved_ref"),
    ] {
        let outcome = compile_alone(&json!({"$ref": "#/default", "default": hidden}));
        assert_eq!(
            (outcome.blocker.as_deref(), outcome.target("")),
            (Some(blocker), &json!(false))
        );
    }
}

#[test]
fn references_to_every_level_of_one_schema_do_not_multiply_it() {
    let nested =
        (0..100).fold(json!({"default": vec![0; 20_000]}), |inner, _| json!({"not": inner}));
    let levels =
        (0..100).map(|depth| json!({"$ref": format!("#/$defs/a{}", "/not".repeat(depth))}));
    let outcome =
        compile_alone(&json!({"allOf": levels.collect::<Value>(), "$defs": {"a": nested}}));
    assert_eq!(outcome.blocker.as_deref(), Some("schema_too_large"));
    assert!(outcome.definitions.iter().filter(|(_, schema)| schema.is_object()).count() < 25);
}

#[test]
fn odd_spellings_make_no_further_copies() {
    let spellings = ["#/a~/0", "#/a~0/0", "#/a~/00", "#/a~/+0"].map(|to| json!({"$ref": to}));
    let outcome = compile_alone(&json!({"allOf": spellings, "a~": [{}]}));
    assert_eq!((outcome.definitions.len(), outcome.codes()), (1, vec!["unresolved_ref"; 2]));
}

#[test]
fn a_huge_name_is_not_copied_into_a_finding_for_each_slip_below_it() {
    let slips = json!({"allOf": vec![json!({"type": "int"}); 1000]});
    let outcome = compile_alone(&json!({"properties": {"x".repeat(100_000): slips}}));
    assert_eq!(outcome.codes(), ["schema_too_large"]);
}
