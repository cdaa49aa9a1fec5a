use serde_json::{Value, json};
use sr_model::ErrorCode;

use crate::support::*;

#[track_caller]
fn judges(schema: Value, definitions: Value, valid: &[Value], invalid: &[Value]) {
    let endpoint = taking(schema, definitions);
    for value in valid {
        assert_eq!(give(&endpoint, value.clone()).err().map(|e| e.to_string()), None, "{value}");
    }
    for value in invalid {
        let code = give(&endpoint, value.clone()).err().map(|error| error.code());
        assert_eq!(code, Some(ErrorCode::InvalidArguments), "{value}");
    }
}

#[test]
fn multiples_are_decimal() {
    let valid = [json!(19.99), json!(0), json!(-0.07), json!(1e300), json!(u64::MAX)];
    judges(json!({"multipleOf": 0.01}), json!({}), &valid, &[json!(19.999), json!(1e-300)]);
    judges(json!({"multipleOf": 2}), json!({}), &[json!(4.0)], &[json!((1_u64 << 53) + 1)]);
    judges(json!({"not": {"multipleOf": 0.1}}), json!({}), &[json!(0.35)], &[json!(0.3)]);
}

#[test]
fn large_bounds_are_exact() {
    let edge = 1_i64 << 53;
    judges(json!({"maximum": edge}), json!({}), &[json!(edge)], &[json!(edge + 1)]);
    judges(json!({"minimum": -edge}), json!({}), &[json!(-edge)], &[json!(-edge - 1)]);
    judges(json!({"exclusiveMinimum": edge}), json!({}), &[json!(edge + 1)], &[json!(edge)]);
    let below = json!({"exclusiveMaximum": i64::MAX});
    judges(below, json!({}), &[json!(i64::MAX - 1), json!(0.5)], &[json!(i64::MAX), json!(1e19)]);
}

#[test]
fn patterns_are_read_as_ecma_262() {
    let long = "é".repeat(65_535);
    for (pattern, matching, other) in [
        ("^(?!tmp)[a-z]+$", "abc", "tmpx"),
        (r"^(\w)\1$", "aa", "ab"),
        ("^.{1,65535}$", &long, &format!("{long}a")),
        (r"^[\p{L}\p{N}]{2,1024}$", "é1", "é"),
        (r"^\d+$", "12", "١٢"),
        (r"^[\w-.]+$", "a-b.c", "é"),
        (r"^{a}\/[^]$", "{a}/\n", "a/b"),
        ("^[[&&~~]+$", "[&~", "a"),
        (r"^\u00e9\uD83D\uDE00$", "é😀", "é"),
        (r"\bcat\b", "écat", "cats"),
        ("^a.$", "ab", "a\r"),
    ] {
        judges(
            json!({"pattern": pattern}),
            json!({}),
            &[json!(matching), json!(1)],
            &[json!(other)],
        );
    }
}

#[test]
fn lookaround_holds_under_one_of_and_in_property_patterns() {
    let either = json!({"oneOf": [{"pattern": "^(?=a)"}, {"pattern": "(?<=b)$"}]});
    judges(either, json!({}), &[json!("ax"), json!("xb")], &[json!("ab"), json!("x")]);
    let map = json!({
        "properties": {"x-kept": true},
        "patternProperties": {"^(?!x-)": {"type": "integer"}},
        "additionalProperties": false,
    });
    judges(
        map,
        json!({}),
        &[json!({"a": 1, "x-kept": "s"})],
        &[json!({"a": "s"}), json!({"x-a": 1})],
    );
}

#[test]
fn each_of_many_checks_in_one_schema_is_its_own() {
    let properties = (0..300).map(|n| (format!("p{n}"), json!({"multipleOf": n + 2})));
    let valid = (0..300).map(|n| (format!("p{n}"), n + 2)).collect();
    let invalid = [0, 15, 16, 17, 255, 256, 299].map(|n| json!({format!("p{n}"): n + 3}));
    judges(object(properties.collect()), json!({}), &[valid], &invalid);
}

#[test]
fn unevaluated_properties_see_through_recursive_references() {
    let closed = json!({"$ref": "#/$defs/Node", "unevaluatedProperties": false});
    let definitions = json!({"Node": object(json!({"n": {"type": "integer"}, "next": closed}))});
    let invalid = [json!({"x": 1}), json!({"next": {"next": {"x": 1}}})];
    judges(closed, definitions, &[json!({"n": 1, "next": {"next": {"n": 2}}})], &invalid);
}

#[test]
fn a_base_that_lists_its_subtypes_is_usable() {
    let subtype = |member| json!({"allOf": [reference("Pet"), {"required": [member]}]});
    let pet = json!({"required": ["name"], "oneOf": [reference("Cat"), reference("Dog")]});
    let definitions = json!({"Pet": pet, "Cat": subtype("lives"), "Dog": subtype("bark")});
    let invalid = [json!({"name": "n"}), json!({"lives": 9})];
    judges(reference("Pet"), definitions, &[json!({"name": "n", "lives": 9})], &invalid);
}

#[test]
fn formats_are_annotations() {
    for format in ["email", "check-0", "digit-1"] {
        judges(json!({"format": format, "pattern": "^a"}), json!({}), &[json!("a")], &[json!("b")]);
    }
}

#[test]
fn text_keywords_do_not_judge_the_base64_of_bytes() {
    let file = json!({"type": "string", "format": "binary", "pattern": "pdf$", "maxLength": 4});
    judges(file, json!({}), &[json!("JVBERg==")], &[json!(1)]);
}
