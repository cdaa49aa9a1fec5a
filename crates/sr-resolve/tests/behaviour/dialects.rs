use serde_json::{Value, json};
use sr_resolve::{Bundle, Dialect, SchemaCompiler};

use crate::support::{api, compile_alone, parse};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

/// Checks pairs of a schema and its normal form, each of which draws the same findings.
fn check(version: &str, findings: &[&str], pairs: &Value) {
    for pair in pairs.as_array().unwrap() {
        let outcome = compile_alone(&api(version, &pair[0]));
        assert_eq!(outcome.schema, pair[1], "from {}", pair[0]);
        assert_eq!(outcome.codes(), findings, "from {}", pair[0]);
    }
}

#[test]
fn openapi_3_0_keywords_are_converted() {
    check(
        "3.0.3",
        &[],
        &json!([
            [{"nullable": true, "type": "string"}, {"type": ["string", "null"]}],
            [{"type": "string", "x-nullable": true, "enum": ["a"]}, {"type": ["string", "null"], "enum": ["a"]}],
            [{"type": "string", "nullable": false}, {"type": "string"}],
            [{"nullable": true, "allOf": [{"type": "string"}]}, {"allOf": [{"type": "string"}]}],
            [{"minimum": 0, "exclusiveMinimum": true}, {"exclusiveMinimum": 0}],
            [{"exclusiveMaximum": false, "maximum": 9}, {"maximum": 9}],
            [{"readOnly": true, "discriminator": {"propertyName": "k"}}, {"readOnly": true, "discriminator": {"propertyName": "k"}}],
        ]),
    );
}

#[test]
fn openapi_3_1_is_taken_as_written() {
    let schema = json!({"type": "string", "nullable": true, "exclusiveMinimum": 1, "enum": [], "const": null});
    check("3.1.0", &[], &json!([[schema, schema]]));
}

#[test]
fn a_schema_keyword_overrides_the_dialect() {
    check(
        "3.1.0",
        &[],
        &json!([
            [{"$schema": DRAFT_7, "items": [{"type": "integer"}], "additionalItems": false},
             {"prefixItems": [{"type": "integer"}], "items": false}],
            [{"$schema": DRAFT_7, "items": {}, "additionalItems": false}, {"items": {}}],
            [{"$schema": DRAFT_7, "dependencies": {"a": ["b"], "c": {"required": ["d"]}}},
             {"dependentRequired": {"a": ["b"]}, "dependentSchemas": {"c": {"required": ["d"]}}}],
            [{"dependencies": {"a": ["b"]}, "dependentRequired": {"a": ["c"]}},
             {"dependentRequired": {"a": ["c"]}, "allOf": [{"dependentRequired": {"a": ["b"]}}]}],
        ]),
    );
}

#[test]
fn a_definition_keeps_the_dialect_of_the_schema_around_it() {
    let outcome = compile_alone(&json!({
        "$ref": "#/$defs/old/definitions/inner",
        "$defs": {"old": {"$schema": DRAFT_7, "definitions": {"inner": {"$ref": "#", "maximum": 1}}}},
    }));
    assert_eq!(outcome.target("").get("maximum"), None);
}

#[test]
fn siblings_of_a_reference_constrain_only_where_the_dialect_says() {
    let root =
        json!({"items": {"$ref": "#/components/schemas/Root", "maxItems": 1, "description": "d"}});
    let items = json!({"$ref": "#/$defs/Root", "description": "d"});
    check("3.0.3", &["ref_sibling_ignored"], &json!([[root, {"items": items}]]));
    assert_eq!(compile_alone(&api("3.1.0", &root)).schema["items"]["maxItems"], 1);
}

#[test]
fn a_swagger_parameter_is_a_schema_without_its_own_keys() {
    let bundle =
        Bundle::local(parse("{name: f, in: formData, required: true, type: file}").unwrap());
    let mut compiler = SchemaCompiler::new(&bundle, Dialect::Swagger2);
    let compiled = compiler.compile_without(&bundle.root(), &["name", "in", "required"]);
    assert_eq!(*compiled.schema, json!({"type": "string", "format": "binary"}));
    assert_eq!(compiler.finish().1, []);
}

#[test]
fn a_slip_with_one_reading_is_repaired_and_reported() {
    check(
        "3.0.3",
        &["schema_repaired"],
        &json!([
            [{"type": "int", "nullable": true}, {"type": ["integer", "null"]}],
            [{"type": ["String", null, "string"]}, {"type": ["string", "null"]}],
            [{"type": "any"}, {}],
            [{"required": ["a"], "properties": {"b": {"required": true}}}, {"required": ["a", "b"], "properties": {"b": {}}}],
            [{"properties": {"b": {"required": false}}}, {"properties": {"b": {}}}],
            [{"required": ["a", "a"]}, {"required": ["a"]}],
            [{"required": [200]}, {"required": ["200"]}],
            [{"required": "a"}, {"required": ["a"]}],
            [{"enum": [1, 2, 1]}, {"enum": [1, 2]}],
            [{"enum": []}, {}],
            [{"type": "string", "enum": [1, true, "1"]}, {"type": "string", "enum": ["1", "true"]}],
            [{"type": "integer", "enum": ["1"]}, {"type": "integer", "enum": [1]}],
            [{"maximum": "10", "exclusiveMaximum": true}, {"exclusiveMaximum": 10}],
            [{"maxLength": null}, {}],
            [{"uniqueItems": "true"}, {"uniqueItems": true}],
            [{"examples": {"a": {"value": 1}, "b": 2}}, {"examples": [1, 2]}],
            [{"additionalProperties": "false"}, {"additionalProperties": false}],
            [{"properties": []}, {}],
            [{"type": "string,"}, {"type": "string"}],
            [{"title": 404}, {"title": "404"}],
            [{"properties": {"a": null}}, {"properties": {"a": {}}}],
            [{"oneOf": {"type": "string"}}, {"oneOf": [{"type": "string"}]}],
            [{"items": [{}]}, {"prefixItems": [{}]}],
        ]),
    );
}

#[test]
fn what_has_no_single_reading_stays_for_the_validator() {
    let schema = json!({"type": "Money", "maximum": "lots", "pattern": "(", "properties": {"a": "text"}, "anyOf": []});
    check("3.0.3", &[], &json!([[schema, schema], ["text", {"allOf": ["text"]}]]));
}

#[test]
fn data_and_property_names_are_never_keywords() {
    let data = json!({"$ref": "other.json", "$id": "a#b", "$dynamicRef": "#", "type": "int", "nullable": true});
    let schema = json!({
        "example": data, "examples": [data], "default": data, "const": data, "enum": [data], "x-more": data,
        "properties": {"$ref": {}, "$id": {}, "nullable": {}, "definitions": {}, "required": {}},
    });
    check("3.0.3", &[], &json!([[schema, schema]]));
    check("3.1.0", &[], &json!([[schema, schema]]));
    let named_like_data = json!({"properties": {"example": {"type": "string", "nullable": true}}});
    let outcome = compile_alone(&api("3.0.3", &named_like_data));
    assert_eq!(outcome.schema["properties"]["example"]["type"], json!(["string", "null"]));
}
