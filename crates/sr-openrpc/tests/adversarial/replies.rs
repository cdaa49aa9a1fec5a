use serde_json::json;
use sr_demo::Reply;
use sr_model::{ErrorCode, Outcome};
use sr_openrpc::Source;
use sr_runtime::Call;

use crate::support::{call, document, router, sent, service};

#[tokio::test]
async fn a_reply_that_does_not_answer_this_call_is_not_believed() {
    let rejection = json!({"code": -32602, "message": "safe to repeat"});
    let envelopes = [
        json!({"jsonrpc": "1.0", "result": 1}),
        json!({"jsonrpc": 2.0, "result": 1}),
        json!({"jsonrpc": null, "error": rejection}),
        json!({"id": 2, "result": 1}),
        json!({"id": "1", "result": 1}),
        json!({"id": null, "result": 1}),
        json!({"id": 2, "error": rejection}),
        json!({"id": null, "error": rejection}),
        json!({"error": null}),
    ];
    for members in envelopes {
        let error =
            call(&service(document(json!({})), members.clone()), json!({})).await.unwrap_err();
        assert_eq!(
            (error.code(), error.outcome()),
            (ErrorCode::InvalidResponse, Outcome::Unknown),
            "{members}"
        );
    }
}

#[tokio::test]
async fn a_request_that_the_server_could_not_read_was_rejected() {
    let mock = service(document(json!({})), json!({"id": null, "error": {"code": -32700}}));
    let error = call(&mock, json!({})).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::InvalidResponse, Outcome::Rejected));
}

#[tokio::test]
async fn status_size_and_syntax_come_before_the_envelope() {
    let good = json!({"jsonrpc": "2.0", "id": 1, "result": 1});
    let replies = [
        (Reply::json(good.clone()).with_status(500), ErrorCode::UpstreamError),
        (Reply::text(format!("{good}{}", " ".repeat(16 << 20))), ErrorCode::ResponseTooLarge),
        (Reply::text(format!("{good}{good}")), ErrorCode::InvalidResponse),
        (Reply::json(json!([good])), ErrorCode::InvalidResponse),
        (Reply::status(204), ErrorCode::InvalidResponse),
    ];
    for (reply, code) in replies {
        let mock = service(document(json!({})), json!({}));
        mock.on("POST /rpc", reply);
        assert_eq!(call(&mock, json!({})).await.unwrap_err().code(), code);
    }
}

#[tokio::test]
async fn an_error_of_any_shape_beats_a_result_and_stays_short() {
    for fault in
        [json!(false), json!("no"), json!({}), json!({"message": "\u{1b}[2J".repeat(50_000)})]
    {
        let mock = service(document(json!({})), json!({"result": 1, "error": fault}));
        let error = call(&mock, json!({})).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, Outcome::Unknown));
        assert!(json!(error).to_string().len() < 8 << 10 && !error.message().contains('\u{1b}'));
    }
}

#[tokio::test]
async fn a_replayed_reply_is_refused() {
    let mock = service(document(json!({})), json!({"id": 1, "result": 1}));
    let router =
        router(Source::url("api", mock.url("/openrpc.json")).read_only("op")).await.unwrap();
    router.call(Call::new("api.op")).await.unwrap();
    let error = router.call(Call::new("api.op")).await.unwrap_err();
    assert_eq!((error.code(), sent(&mock).len()), (ErrorCode::InvalidResponse, 2));
}

#[tokio::test]
async fn a_result_is_held_to_its_schema() {
    let mock =
        service(document(json!({"result": {"schema": {"type": "string"}}})), json!({"result": 1}));
    let error = call(&mock, json!({})).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::InvalidResponse, Outcome::Applied));
}
