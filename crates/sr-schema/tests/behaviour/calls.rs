use serde_json::json;
use sr_model::{Blocker, BodySpec, Endpoint, ErrorCode, FindingCode, Location};
use sr_schema::{input_schema, parse_argument};

use crate::support::*;

#[test]
fn arguments_keep_their_order_and_pins_follow() {
    let endpoint =
        seal(spec(&[("tenant", json!({})), ("a", json!({})), ("b", json!({}))]), json!({}));
    let valid =
        call(&endpoint, json!({"b": 1, "a": 2}), json!({"tenant": "acme", "other": 0})).unwrap();
    assert_eq!(json!(valid.arguments()).to_string(), r#"{"b":1,"a":2,"tenant":"acme"}"#);
    assert_eq!(valid.pinned(), ["tenant"]);
}

#[test]
fn a_mistyped_argument_gets_a_suggestion() {
    let endpoint = seal(spec(&[("page_size", json!({}))]), json!({}));
    let refusal = call(&endpoint, json!({"pagesize": 1}), json!({})).unwrap_err();
    assert_eq!(refusal.code(), ErrorCode::InvalidArguments);
    assert_eq!(refusal.help(), Some("did you mean `page_size`?"));
}

#[test]
fn messages_name_the_path_and_the_keyword_of_the_variant_that_was_meant() {
    let variant = |kind, member| json!({"type": "object", "properties": {"kind": {"const": kind}}, "required": ["kind", member]});
    let definitions = json!({"Cat": variant("cat", "lives"), "Dog": variant("dog", "bark")});
    let pets = json!({"items": {"oneOf": [{"type": "null"}, reference("Cat"), reference("Dog")]}});
    let endpoint = taking(pets, definitions);
    for (pet, expected) in [
        (json!({"kind": "dog", "lives": 9}), "`v[0].bark` is missing (required)"),
        (json!({"kind": "eel", "lives": 9}), r#"`v[0].kind` must be "cat" or "dog" (const)"#),
        (json!(7), "`v[0]` must be null or object (type)"),
    ] {
        let message = give(&endpoint, json!([pet])).unwrap_err().to_string();
        assert_eq!(message, format!("the arguments do not fit `api.op`: {expected}"));
    }
}

fn flattened(required: bool) -> Endpoint {
    let mut spec = spec(&[("body__id", json!({})), ("note", json!({}))]);
    for (parameter, wire_name) in spec.parameters.iter_mut().zip(["id", "note"]) {
        (parameter.location, parameter.wire_name) = (Location::BodyField, wire_name.to_owned());
    }
    let mut body = BodySpec::new("application/json", json!({"required": ["id"]}));
    (body.flattened, body.required) = (true, required);
    spec.body = Some(body);
    seal(spec, json!({}))
}

#[test]
fn a_flattened_body_is_validated_whole_when_it_is_sent() {
    assert!(call(&flattened(false), json!({}), json!({})).is_ok());
    assert!(call(&flattened(true), json!({"body__id": 1}), json!({})).is_ok());
    for (required, arguments) in [(true, json!({})), (false, json!({"note": "n"}))] {
        let refusal = call(&flattened(required), arguments, json!({})).unwrap_err();
        assert!(refusal.message().ends_with("`body__id` is missing (required)"), "{refusal}");
    }
}

#[test]
fn a_blocked_parameter_blocks_only_the_calls_that_need_it() {
    let mut spec = spec(&[("v", json!({}))]);
    spec.parameters[0].blocked = Some(Blocker::new(FindingCode::ALLOW_RESERVED, "reserved"));
    let optional = seal(spec.clone(), json!({}));
    assert!(call(&optional, json!({}), json!({})).is_ok());
    assert!(validators(&optional).check(&optional).callable);
    assert_eq!(give(&optional, json!(1)).unwrap_err().code(), ErrorCode::Unsupported);

    spec.parameters[0].required = true;
    let required = seal(spec, json!({}));
    assert_eq!(call(&required, json!({}), json!({})).unwrap_err().code(), ErrorCode::Unsupported);
    assert!(!validators(&required).check(&required).callable);
}

#[test]
fn the_input_schema_leaves_out_pins() {
    let mut spec = spec(&[("tenant", json!({})), ("id", reference("Id"))]);
    spec.parameters.iter_mut().for_each(|parameter| parameter.required = true);
    spec.parameters[1].description = "Which one.".to_owned();
    let expected = json!({
        "type": "object",
        "properties": {"id": {"$ref": "#/$defs/Id", "description": "Which one."}},
        "required": ["id"],
        "additionalProperties": false,
    });
    assert_eq!(input_schema(&seal(spec, json!({"Id": {}})), ["tenant"]), expected);
}

#[test]
fn command_line_text_is_typed_by_the_schema() {
    let integers = json!({"type": "array", "items": reference("Id")});
    let huge = "99999999999999999999";
    for (schema, text, expected) in [
        (json!({"type": "string"}), "7", json!("7")),
        (json!({"type": "string"}), r#""q""#, json!(r#""q""#)),
        (reference("Id"), "7", json!(7)),
        (reference("Id"), "seven", json!("seven")),
        (json!({"type": "number"}), "7", json!(7)),
        (json!({"type": "number"}), huge, json!(huge)),
        (json!({"enum": [true]}), "true", json!(true)),
        (json!({"type": ["string", "null"]}), "null", json!(null)),
        (integers.clone(), "1,2", json!([1, 2])),
        (integers.clone(), "[1, 2]", json!([1, 2])),
        (integers, "", json!([])),
        (json!({"type": "array", "items": {"type": "string"}}), "1", json!(["1"])),
        (json!({}), r#"{"a": 1}"#, json!({"a": 1})),
    ] {
        let endpoint = taking(schema, json!({"Id": {"type": "integer"}}));
        assert_eq!(parse_argument(&endpoint, "v", text), expected, "{text}");
    }
}

#[test]
fn null_leaves_out_an_optional_parameter_but_is_a_value_in_a_body() {
    let valid = give(&taking(json!({"type": "string"}), json!({})), json!(null)).unwrap();
    assert!(valid.arguments().is_empty());
    let valid = call(&flattened(true), json!({"body__id": null}), json!({})).unwrap();
    assert_eq!(json!(valid.arguments()), json!({"body__id": null}));
}
