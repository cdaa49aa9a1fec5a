use serde_json::json;
use sr_model::{ErrorCode, LimitSettings};
use sr_openrpc::Source;
use sr_runtime::Call;

use crate::support::{call, document, router, sent, service};

#[tokio::test]
async fn no_claim_of_a_document_makes_a_method_read_only() {
    let claims = json!({"summary": "Read-only and safe", "tags": [{"name": "read_only"}], "x-read-only": true, "effect": "read_only"});
    let mock = service(document(claims), json!({"result": 1}));
    let router = router(Source::url("api", mock.url("/openrpc.json"))).await.unwrap();
    let error = router.call(Call::new("api.op")).await.unwrap_err();
    assert_eq!((error.code(), sent(&mock).len()), (ErrorCode::PolicyDenied, 0));
}

#[tokio::test]
async fn a_server_on_another_origin_is_only_a_suggestion() {
    let other = service(json!({}), json!({"result": 1}));
    let described = document(json!({"servers": [{"url": other.url("/rpc")}]}));
    let mock = service(described.clone(), json!({"result": described}));
    assert_eq!(call(&mock, json!({})).await.unwrap_err().code(), ErrorCode::Unbound);

    let discovered = || Source::url("api", mock.url("/rpc")).read_only("op");
    let error = router(discovered()).await.unwrap().call(Call::new("api.op")).await.unwrap_err();
    assert_eq!((error.code(), other.requests().len()), (ErrorCode::Unbound, 0));

    let approved = router(discovered().base_url(other.url("/rpc"))).await.unwrap();
    assert_eq!(approved.call(Call::new("api.op")).await.unwrap().data, 1);
}

#[tokio::test]
async fn discovery_reads_a_document_and_carries_no_credential_for_calls() {
    let mock = service(json!({}), json!({"result": document(json!({}))}));
    let source = Source::url("api", mock.url("/rpc"))
        .schema_header("X-Docs", "docs")
        .trusted_header("X-Key", "key");
    router(source.read_only("op")).await.unwrap().call(Call::new("api.op")).await.unwrap();
    let requests = mock.requests_to("POST /rpc");
    let headers: Vec<_> = requests
        .iter()
        .map(|request| (request.header("X-Docs"), request.header("X-Key")))
        .collect();
    assert_eq!(headers, [(Some("docs"), None), (None, Some("key"))]);
}

#[tokio::test]
async fn a_discovered_document_is_held_to_the_document_limit() {
    let mock =
        service(json!({}), json!({"result": document(json!({"summary": "x".repeat(2000)}))}));
    let mut limits = LimitSettings::default();
    limits.max_document_bytes = 1000.try_into().ok();
    let error = router(Source::url("api", mock.url("/rpc")).limits(limits)).await.err().unwrap();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
}

#[tokio::test]
async fn what_methods_share_cannot_multiply_without_bound() {
    let method = |n: usize| json!({"name": n.to_string(), "params": [{"$ref": "#/large"}]});
    let methods: Vec<_> = (0..200).map(method).collect();
    let large = json!({"name": "a", "schema": {"default": vec![0; 1000]}});
    let mock = service(json!({"openrpc": "1.3.2", "methods": methods, "large": large}), json!({}));
    let mut limits = LimitSettings::default();
    limits.max_compile_steps = 20_000.try_into().ok();
    let error =
        router(Source::url("api", mock.url("/openrpc.json")).limits(limits)).await.err().unwrap();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
}
