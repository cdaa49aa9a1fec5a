//! Names, effects, credentials, definitions and fingerprints.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sr_model::{AuthScheme, Effect, ErrorCode, Limits, ToolSpec};
use sr_openapi::Options;
use sr_resolve::{Bundle, Document};

use crate::support::{compile, parse};

fn tool(text: &str) -> ToolSpec {
    compile(parse(text)).unwrap().tool
}

fn names_by_path(paths: &Value) -> BTreeMap<String, String> {
    let tool = compile(json!({"openapi": "3.1.0", "paths": paths})).unwrap().tool;
    tool.endpoints().map(|e| (e.http.clone().unwrap().path, e.name.clone())).collect()
}

/// The same document with the members of every object in the opposite order.
fn reversed(value: &Value) -> Value {
    match value {
        Value::Object(members) => members.iter().rev().map(|(k, v)| (k, reversed(v))).collect(),
        Value::Array(items) => items.iter().map(reversed).collect(),
        other => other.clone(),
    }
}

#[test]
fn names_come_from_the_id_or_else_the_method_and_path() {
    let names = names_by_path(&json!({
        "/a": {"get": {"operationId": "List all (v2)"}},
        "/b": {"get": {"operationId": 7}},
        "/pets/{id}/photo.png": {"get": {}},
        "/주문": {"post": {"operationId": " "}},
        "x-note": {"get": {}},
    }));
    let names: Vec<_> = names.values().collect();
    assert_eq!(names, ["List_all_v2", "7", "get_pets_by_id_photo_png", "post_주문"]);
}

#[test]
fn clashing_names_survive_reordering_and_new_siblings() {
    let named = json!({"get": {"operationId": "list"}});
    let mut paths = json!({"/a": named, "/b": named, "/c": {"get": {}}, "/d": {"get": {"operationId": "get_c"}}});
    let before = names_by_path(&paths);
    assert!(before["/a"].starts_with("list_") && before["/b"].starts_with("list_"));
    assert!(before["/c"].starts_with("get_c_"));
    assert_eq!(before["/d"], "get_c");

    paths["/e"] = named;
    let mut after = names_by_path(&reversed(&paths));
    after.remove("/e");
    assert_eq!(after, before);
}

#[test]
fn the_method_decides_the_effect() {
    let tool = tool(
        "openapi: 3.2.0
paths:
  /: {get: {}, head: {}, options: {}, query: {}, delete: {}, put: {}, post: {}, patch: {}, trace: {},
      additionalOperations: {COPY: {}}}",
    );
    let effects: Vec<_> = tool.endpoints().map(|endpoint| endpoint.effect).collect();
    let expected = [&[Effect::ReadOnly; 4][..], &[Effect::Destructive], &[Effect::Mutating; 5]];
    assert_eq!(effects, expected.concat());
}

#[test]
fn security_is_inherited_unless_the_operation_has_its_own() {
    let tool = tool(
        "openapi: 3.0.3
security: [{token: [], key: []}, {login: [read]}]
paths: {/: {get: {}, put: {security: []}}}
components:
  securitySchemes:
    token: {type: http, scheme: Bearer}
    key: {type: apiKey, in: query, name: k}
    login: {type: oauth2}",
    );
    let auth = &tool.endpoint("get").unwrap().auth;
    let schemes: Vec<_> = auth.iter().flatten().map(|it| it.scheme.clone()).collect();
    assert_eq!(schemes, [AuthScheme::Bearer, AuthScheme::QueryKey("k".into()), AuthScheme::OAuth2]);
    assert_eq!(auth[1][0].scopes, ["read"]);
    assert!(tool.endpoint("put").unwrap().auth.is_empty());
}

#[test]
fn swagger_builds_its_servers_from_schemes_host_and_base_path() {
    for (root, expected) in [
        (
            "host: a.example\nschemes: [http, wss, https]\nbasePath: /v1",
            &["https://a.example/v1", "http://a.example/v1"][..],
        ),
        ("host: a.example:8080", &["//a.example:8080/"]),
        ("schemes: [https]\nbasePath: //v1", &["/v1"]),
    ] {
        let tool = tool(&format!("swagger: 2.0\n{root}\npaths: {{/: {{get: {{}}}}}}"));
        assert_eq!(tool.endpoint("get").unwrap().servers, expected);
    }
}

#[test]
fn only_definitions_that_differ_by_direction_get_a_variant() {
    let tool = tool(
        "openapi: 3.0.3
paths:
  /:
    put:
      requestBody: {content: &order {application/json: {schema: {$ref: '#/components/schemas/Order'}}}}
      responses: {200: {content: *order}}
components:
  schemas:
    Order:
      properties:
        line: {$ref: '#/components/schemas/Line'}
        address: {$ref: '#/components/schemas/Address'}
    Line: {properties: {id: {readOnly: true}}}
    Address: {properties: {doorCode: {writeOnly: true}}}",
    );
    let mut names: Vec<_> = tool.definitions().iter().map(|(name, _)| name).collect();
    names.sort_unstable();
    assert_eq!(names, ["Address", "Line", "Line@request", "Order", "Order@request"]);
}

#[test]
fn key_order_leaves_fingerprints_alone() {
    let offers = "openapi: 3.0.3
paths:
  /:
    put:
      requestBody: {content: {application/a+json: {}, application/b+json: {}}}
      responses: {200: {content: {text/csv: {}, text/html: {}}}, 201: {content: {image/png: {}}}}";
    let fixtures = crate::fixtures::NAMES.map(|name| crate::fixtures::read(name, "yaml"));
    for document in fixtures.into_iter().chain([parse(offers)]) {
        let fingerprint = |document| compile(document).unwrap().tool.fingerprint();
        assert_eq!(fingerprint(reversed(&document)), fingerprint(document));
    }
}

#[test]
fn a_bad_operation_costs_only_itself_and_is_located() {
    let text = "openapi: 3.0.3
paths:
  /good: {get: {}}
  /bad:
    get:
      parameters:
        - $ref: '#/nowhere'";
    let document = Document::parse("api.yaml", text.as_bytes(), &Limits::STRICT).unwrap();
    let compiled =
        sr_openapi::compile("api", &Bundle::local(document), &Options::default()).unwrap();
    assert!(compiled.tool.endpoint("get_good").unwrap().blocker().is_none());
    let [finding] = &compiled.findings[..] else { panic!("{:?}", compiled.findings) };
    assert_eq!(finding.route.as_deref(), Some("api.get_bad"));
    assert_eq!((&*finding.pointer, finding.line), ("/paths/~1bad/get/parameters/0", Some(7)));
}

#[test]
fn other_kinds_and_versions_of_document_are_refused() {
    for text in [
        "[]",
        "info: {}",
        "openapi: 4.0.0",
        "openapi: 3.10.0",
        "swagger: '1.2'",
        "{openapi: 3.0.0, paths: []}",
    ] {
        assert_eq!(compile(parse(text)).unwrap_err().code(), ErrorCode::InvalidDocument, "{text}");
    }
}

#[test]
fn webhooks_are_reported_and_are_no_endpoints() {
    let compiled = compile(parse("{openapi: 3.1.0, webhooks: {paid: {post: {}}}}")).unwrap();
    assert_eq!(compiled.tool.endpoints().len(), 0);
    assert_eq!(compiled.findings[0].code, sr_openapi::codes::NOT_AN_ENDPOINT);
}
