use serde_json::{Value, json};
use sr_demo::Reply;
use sr_model::{ErrorCode, Outcome};
use sr_openrpc::Source;
use sr_runtime::Call;

use crate::support::{call, document, router, sent, service};

#[tokio::test]
async fn params_are_sent_in_the_declared_structure() {
    let cases = [
        (json!(null), json!({"c": 3, "a": 1}), json!({"c": 3, "a": 1})),
        (json!("either"), json!({}), json!({})),
        (json!("by-name"), json!({"b": 2}), json!({"b": 2})),
        (json!("by-position"), json!({"b": 2, "a": 1}), json!([1, 2])),
        (json!("by-position"), json!({}), json!([])),
    ];
    for (structure, arguments, params) in cases {
        let mock = service(document(json!({"paramStructure": structure})), json!({"result": 7}));
        assert_eq!(call(&mock, arguments).await.unwrap().data, 7);
        assert_eq!(
            sent(&mock),
            [json!({"jsonrpc": "2.0", "id": 1, "method": "op", "params": params})]
        );
    }
}

#[tokio::test]
async fn a_gap_between_positions_is_refused() {
    let mock = service(document(json!({"paramStructure": "by-position"})), json!({"result": 7}));
    let error = call(&mock, json!({"a": 1, "c": 3})).await.unwrap_err();
    assert_eq!((error.code(), sent(&mock).len()), (ErrorCode::InvalidArguments, 0));
    assert!(error.message().contains("`b`"), "{error}");
}

#[tokio::test]
async fn a_notification_is_never_sent() {
    let mock = service(document(json!({"result": null})), json!({"result": 7}));
    let error = call(&mock, json!({})).await.unwrap_err();
    assert_eq!((error.code(), sent(&mock).len()), (ErrorCode::Unsupported, 0));
}

#[tokio::test]
async fn null_is_a_result_and_no_error() {
    let mock = service(document(json!({})), json!({"result": null, "error": null}));
    assert_eq!(call(&mock, json!({})).await.unwrap().data, Value::Null);
}

#[tokio::test]
async fn an_error_says_whether_the_method_can_have_run() {
    let rejected = [-32700, -32600, -32601, -32602].map(|code| (code, Outcome::Rejected));
    for (code, outcome) in
        rejected.into_iter().chain([(-32603, Outcome::Unknown), (3, Outcome::Unknown)])
    {
        let fault = json!({"code": code, "message": "no such block", "data": {"height": 9}});
        let error = call(&service(document(json!({})), json!({"error": fault})), json!({}))
            .await
            .unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, outcome));
        assert_eq!(error.upstream().unwrap().body, fault);
    }
}

#[tokio::test]
async fn a_rounded_integer_draws_a_warning() {
    let mock = service(document(json!({})), json!({}));
    mock.on(
        "POST /rpc",
        Reply::text(r#"{"jsonrpc": "2.0", "id": 1, "result": 100000000000000000001}"#),
    );
    assert!(call(&mock, json!({})).await.unwrap().warnings[0].contains("64 bits"));
}

#[tokio::test]
async fn a_service_without_a_document_is_discovered_and_called_where_it_answered() {
    let mut described = document(json!({}));
    described["servers"] = json!([]);
    let mock = service(json!({}), json!({"result": described}));
    let router = router(Source::url("api", mock.url("/rpc")).read_only("op")).await.unwrap();
    router.call(Call::new("api.op")).await.unwrap();
    let methods: Vec<_> = sent(&mock).iter().map(|request| request["method"].clone()).collect();
    assert_eq!(methods, ["rpc.discover", "op"]);
    assert_eq!(mock.requests_to("POST /rpc").len(), 2);
}

#[tokio::test]
async fn a_failed_discovery_reports_both_attempts_and_a_missing_file_is_not_probed() {
    let mock = service(json!({}), json!({"error": {"code": -32601, "message": "unknown method"}}));
    let error = router(Source::url("api", mock.url("/rpc"))).await.err().unwrap();
    assert!(
        error.message().contains("404") && error.message().contains("unknown method"),
        "{error}"
    );

    mock.take_requests();
    let error = router(Source::url("api", mock.url("/missing.json"))).await.err().unwrap();
    assert_eq!((error.code(), sent(&mock).len()), (ErrorCode::UpstreamError, 0));
}

#[tokio::test]
async fn a_lenient_source_takes_overlapping_branches_and_a_dangling_result() {
    let overlapping = json!({"oneOf": [{"type": "integer"}, {"type": "number"}]});
    let method = json!({
        "params": [{"name": "a", "schema": overlapping}],
        "result": {"name": "r", "schema": {"$ref": "#/components/schemas/Gone"}},
    });
    let mock = service(document(method), json!({"result": 7}));
    let refusal = call(&mock, json!({"a": 1})).await.unwrap_err();
    assert!(refusal.help().unwrap().contains("`lenient: true`"), "{refusal}");

    let source = Source::url("api", mock.url("/openrpc.json")).read_only("op").lenient(true);
    let output = router(source).await.unwrap().call(Call::new("api.op").arg("a", 1)).await;
    assert_eq!(output.unwrap().data, 7);
}
