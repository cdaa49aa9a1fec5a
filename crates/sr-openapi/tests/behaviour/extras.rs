//! What only the full fingerprint covers: further bodies, response headers and spanning variables.

use serde_json::{Value, json};
use sr_model::Endpoint;

use crate::support::compile;

fn endpoint(content: Value, headers: Value) -> Endpoint {
    let operation = json!({
        "operationId": "op",
        "requestBody": {"content": content},
        "responses": {"201": {"headers": headers}, "404": {"headers": {"X-Missing": {}}}},
    });
    let document = json!({"openapi": "3.1.0", "paths": {"/x": {"post": operation}}});
    compile(document).unwrap().tool.endpoint("op").unwrap()
}

#[test]
fn further_bodies_and_headers_leave_the_fingerprint_alone() {
    let form = |kind| json!({"schema": {"properties": {"n": {"type": kind}}}});
    let with_form = |kind| json!({"application/json": {}, "multipart/form-data": form(kind)});
    let all = [
        endpoint(json!({"application/json": {}}), json!({})),
        endpoint(json!({"application/json": {}}), json!({"X-Id": {}})),
        endpoint(with_form("string"), json!({})),
        endpoint(with_form("integer"), json!({})),
    ];
    let distinct = |identity: fn(&Endpoint) -> _| {
        all.iter().map(identity).collect::<std::collections::HashSet<_>>().len()
    };
    assert_eq!((distinct(Endpoint::fingerprint), distinct(Endpoint::full_fingerprint)), (1, 4));
    assert!(!all[0].tool().same_contract(all[1].tool()));

    let chosen = all[2].with_content_type("multipart/form-data").unwrap();
    assert_ne!(chosen.fingerprint(), all[2].fingerprint());
}

#[test]
fn the_headers_of_successful_replies_are_declared_without_cookies() {
    let headers = json!({"X-Total": {}, "Operation-Location": {}, "Set-Cookie": {}, "a b": {}});
    let declared = endpoint(json!({}), headers);
    assert_eq!(declared.response_headers, ["operation-location", "x-total"]);
}
