//! What a failure says of a mutation, and that none is sent twice.

use serde_json::json;
use sr_demo::Reply;
use sr_model::ErrorCode::{InvalidResponse, PolicyDenied, UpstreamError};
use sr_model::Outcome::{Rejected, Unknown};
use sr_runtime::{Policy, Retry};

use crate::assert_refused;
use crate::support::{Service, call, router, router_with};

#[tokio::test]
async fn a_failed_mutation_is_rejected_only_if_it_never_began() {
    let service = Service::start();
    let router = router(service.source().retry(Retry::attempts(3))).await;
    let (plain, placed) =
        (json!([{"message": "no"}]), json!([{"message": "no", "path": ["user"]}]));
    let coded = |code| json!([{"message": "no", "extensions": {"code": code}}]);
    for (status, body, code, outcome) in [
        (200, json!({"errors": plain}), UpstreamError, Rejected),
        (400, json!({"errors": plain}), UpstreamError, Rejected),
        (
            200,
            json!({"data": null, "errors": coded("GRAPHQL_VALIDATION_FAILED")}),
            UpstreamError,
            Rejected,
        ),
        (200, json!({"data": null, "errors": plain}), UpstreamError, Unknown),
        (200, json!({"errors": placed}), UpstreamError, Unknown),
        (200, json!({"errors": coded("INTERNAL_SERVER_ERROR")}), UpstreamError, Unknown),
        (200, json!({"data": {"user": null}, "errors": placed}), UpstreamError, Unknown),
        (200, json!({"data": {"user": {"id": "1"}}, "errors": "no"}), UpstreamError, Unknown),
        (403, json!({"data": {"user": null}, "errors": placed}), UpstreamError, Unknown),
        (503, json!({"errors": plain}), UpstreamError, Unknown),
        (200, json!({"data": {}}), InvalidResponse, Unknown),
        (200, json!("<html>"), InvalidResponse, Unknown),
    ] {
        service.mock.on("POST /graphql", Reply::json(body.clone()).with_status(status));
        let error = router.call(call("user-mutation", json!({"id": 1}), &[])).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, outcome), "{status} {body}");
        assert_eq!(service.sent().len(), 1);
    }
}

#[tokio::test]
async fn a_query_is_retried_and_a_mutation_needs_a_rule() {
    let service = Service::start();
    let source =
        service.source_with("mutation Purge { admin { purge } }").retry(Retry::attempts(2));
    let router = router_with(source, Policy::default()).await;
    for call in [call("user-mutation", json!({"id": 1}), &[]), call("Purge", json!({}), &[])] {
        assert_refused(&service, &router, call, PolicyDenied).await;
    }
    let found = Reply::json(json!({"data": {"id": "1"}}));
    service.mock.on_each("POST /graphql", [Reply::status(503), found]);
    assert_eq!(router.call(call("id", json!({}), &[])).await.unwrap().data, "1");
}

#[tokio::test]
async fn errors_do_not_tell_of_hidden_fields() {
    let service = Service::start();
    let router = router(service.source().hide("User.ssn")).await;
    let errors = json!([{"message": "ssn 000-00-0000 is wrong", "path": ["user", "name"]}]);
    service.answers(json!({"data": {"user": {"ssn": "000-00-0000"}}, "errors": errors}));
    let read = router.call(call("user", json!({"id": 1}), &[])).await.unwrap();
    let write = router.call(call("user-mutation", json!({"id": 1}), &[])).await.unwrap_err();
    let said = json!([read, write]).to_string();
    assert!(!said.contains("ssn") && !said.contains("000-00"), "{said}");
}
