//! Documents that claim too much, or ask for too much work.

use serde_json::{Map, Value, json};
use sr_model::{Effect, ErrorCode};

use crate::support::{compile, parse};

/// The body's `discriminator` in the contract, for a union of these branches.
fn recorded(keyword: &str, branches: [Value; 2]) -> Value {
    let claim = json!({"propertyName": "kind", "mapping": {"cat": "#/a", "dog": "#/b"}});
    let union = json!({keyword: [{"$ref": "#/a"}, {"$ref": "#/b"}], "discriminator": claim});
    let body = json!({"content": {"application/json": {"schema": union}}});
    let [a, b] = branches;
    let document =
        json!({"openapi": "3.1.0", "a": a, "b": b, "paths": {"/": {"put": {"requestBody": body}}}});
    let endpoint = compile(document).unwrap().tool.endpoint("put").unwrap();
    let schema = &endpoint.parameter("body").unwrap().schema;
    assert_eq!(schema[keyword].as_array().unwrap().len(), 2, "branches are never merged");
    schema["discriminator"].clone()
}

fn branch(kind: Value) -> Value {
    json!({"type": "object", "required": ["kind"], "properties": {"kind": kind}})
}

#[test]
fn a_discriminator_is_recorded_only_where_every_branch_proves_it() {
    let cat = || branch(json!({"const": "cat"}));
    let dog = json!({"allOf": [branch(json!({"type": "string"})), {"properties": {"kind": {"enum": ["dog"]}}}]});
    assert_eq!(recorded("oneOf", [cat(), dog.clone()]), json!({"propertyName": "kind"}));
    assert_eq!(recorded("anyOf", [cat(), dog]), Value::Null);
    for unproven in [
        cat(),
        branch(json!({"type": "string"})),
        branch(json!({"enum": ["dog", "wolf"]})),
        json!({"type": "object", "properties": {"kind": {"const": "dog"}}}),
        json!({"type": ["object", "null"], "required": ["kind"], "properties": {"kind": {"const": "dog"}}}),
    ] {
        assert_eq!(recorded("oneOf", [cat(), unproven.clone()]), Value::Null, "{unproven}");
    }
    let numbers = [branch(json!({"const": 1})), branch(json!({"const": 1.0}))];
    assert_eq!(recorded("oneOf", numbers), Value::Null);
}

#[test]
fn no_claim_makes_a_write_read_only() {
    let text = "openapi: 3.2.0
paths:
  /:
    post: {summary: Safe and read-only, readOnly: true, x-effect: read_only}
    additionalOperations: {delete: {}, Get: {}}";
    let tool = compile(parse(text)).unwrap().tool;
    assert_eq!(tool.endpoints().map(|e| e.effect).collect::<Vec<_>>(), [Effect::Mutating]);
}

#[test]
fn an_id_cannot_take_over_the_name_of_another_operation() {
    let named = |id: &str| json!({"get": {"operationId": id}});
    let mut document = json!({"openapi": "3.1.0", "paths": {"/a": named("x"), "/b": named("x")}});
    let taken = compile(document.clone()).unwrap().tool.endpoints().next().unwrap().name.clone();
    document["paths"]["/c"] = named(&taken);
    let tool = compile(document).unwrap().tool;
    assert_eq!(tool.endpoints().len(), 3);
    assert!(tool.endpoint(&taken).is_none());
}

#[test]
fn what_operations_share_cannot_multiply_without_bound() {
    let wide = json!({"properties": {"a": {"description": "x".repeat(1 << 20)}}});
    let body = json!({"content": {"application/json": {"schema": {"$ref": "#/wide"}}}});
    let parameter = json!({"name": "q", "in": "query", "schema": {"enum": vec![0; 100_000]}});
    for operation in
        [json!({"requestBody": body}), json!({"parameters": [{"$ref": "#/parameter"}]})]
    {
        let paths: Map<_, _> =
            (0..2_000).map(|n| (format!("/{n}"), json!({"put": operation}))).collect();
        let document =
            json!({"openapi": "3.0.3", "wide": wide, "parameter": parameter, "paths": paths});
        let error = compile(document).unwrap_err();
        assert_eq!(error.code(), ErrorCode::LimitExceeded);
        assert!(error.message().contains("max_compile_steps"), "{error}");
    }
}

#[test]
fn circular_references_end() {
    let text = "openapi: 3.0.3
a: {allOf: [{$ref: '#/a'}], required: [id], properties: {id: {readOnly: true}, next: {$ref: '#/a'}}}
loop: {$ref: '#/loop'}
paths:
  /item: {$ref: '#/paths/~1item'}
  /:
    get: {$ref: '#/loop'}
    post: {requestBody: {$ref: '#/loop'}}
    put: {requestBody: {content: {application/json: {schema: {$ref: '#/a'}}}}}";
    let tool = compile(parse(text)).unwrap().tool;
    let blocked: Vec<_> = tool.endpoints().map(|endpoint| endpoint.blocker().is_some()).collect();
    assert_eq!(blocked, [true, true, false]);
}
