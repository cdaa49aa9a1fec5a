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
