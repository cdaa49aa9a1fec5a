use serde_json::{Value, json};
use sr_demo::Reply;
use sr_model::{ErrorCode, FieldAmendment, Outcome};
use sr_ports::{Adapter, Import};
use sr_runtime::{Call, Error, Local, Output};

use crate::support::*;

async fn outcome_of(tool: Value, result: Value) -> Result<Output, Error> {
    let mock = offering(tool, move |message, _| answer(message, result.clone()));
    call(&serving(at(&mock)).await, "a").await
}

fn typed() -> Value {
    let mut tool = tool("a");
    tool["outputSchema"] = json!({"type": "object", "properties": {"n": {"type": "integer"}}});
    tool
}

#[tokio::test]
async fn structured_content_is_validated() {
    let result = |n| json!({"content": [], "structuredContent": {"n": n}});
    let exact = json!(u64::MAX);
    assert_eq!(outcome_of(typed(), result(exact.clone())).await.unwrap().data["n"], exact);
    let error = outcome_of(typed(), result(json!("one"))).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::InvalidResponse, Outcome::Applied));
}

#[tokio::test]
async fn content_blocks_come_through_unchanged() {
    let blocks = json!([
        {"type": "text", "text": "{\"n\": 1}", "annotations": {"priority": 0.3}},
        {"type": "hologram", "frames": 3},
    ]);
    assert_eq!(outcome_of(tool("a"), json!({"content": blocks})).await.unwrap().data, blocks);
    assert_eq!(outcome_of(typed(), said("1")).await.unwrap().warnings.len(), 1);
}

#[tokio::test]
async fn a_lone_text_block_is_json_only_once_fields_are_declared() {
    let mock = offering(tool("a"), |message, _| answer(message, said(r#"{"n": 1, "m": 2}"#)));
    assert_eq!(text(&serving(at(&mock)).await, "a").await, r#"{"n": 1, "m": 2}"#);

    let source = at(&mock);
    let Import::Fresh(imported) = source.import(None).await.unwrap() else { panic!("no contract") };
    let mut draft = imported.tool.to_draft();
    let field: FieldAmendment =
        serde_json::from_value(json!({"schema": {"type": "integer"}})).unwrap();
    draft.endpoints[0].fields.insert("n".into(), field);
    let amended = sr_model::ToolSpec::new(draft).unwrap();
    let router = router();
    router
        .add(Local::new(&amended, source.bind(&amended).unwrap().invoker().clone()))
        .await
        .unwrap();
    assert_eq!(router.call(Call::new("s.a").fields(["n"])).await.unwrap().data, json!({"n": 1}));
}

#[tokio::test]
async fn an_error_result_is_an_upstream_error_with_its_text() {
    let mut result = said("no such city");
    result["isError"] = true.into();
    let error = outcome_of(tool("a"), result).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, Outcome::Unknown));
    assert_eq!(error.upstream().unwrap().body, "no such city");
}

#[tokio::test]
async fn a_protocol_error_says_whether_the_call_ran() {
    for (code, outcome) in [(-32601, Outcome::Rejected), (-32603, Outcome::Unknown)] {
        let mock = offering(tool("a"), move |message, _| {
            let error = json!({"code": code, "message": "no"});
            Reply::json(json!({"jsonrpc": "2.0", "id": message["id"], "error": error}))
        });
        let error = call(&serving(at(&mock)).await, "a").await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, outcome));
    }
}

#[tokio::test]
async fn an_integer_beyond_64_bits_draws_a_warning() {
    let mock = offering(tool("a"), |message, _| {
        let reply = envelope(message, json!({"structuredContent": {"n": "N"}})).to_string();
        Reply::bytes("application/json", reply.replace("\"N\"", "123456789012345678901234567890"))
    });
    assert_eq!(call(&serving(at(&mock)).await, "a").await.unwrap().warnings.len(), 1);
}

#[tokio::test]
async fn content_beside_a_structured_result_is_returned_unless_it_is_a_copy() {
    let block = |text: &str| json!({"type": "text", "text": text});
    let image = json!({"type": "image", "data": "AA==", "mimeType": "image/png"});
    for (structured, copies, more) in [
        (json!({"n": 1}), vec!["{\n  \"n\": 1\n}"], vec![]),
        (json!({"n": 1, "m": "é"}), vec![r#"{"m": "\u00e9", "n": 1}"#], vec![image]),
        (json!({"result": "plain"}), vec!["plain"], vec![]),
        (json!({"result": [1, {"a": 2}]}), vec!["1", r#"{"a": 2}"#], vec![block("two found")]),
        (json!({"words": 3}), vec![], vec![block("the whole article")]),
    ] {
        let content: Vec<_> = copies.into_iter().map(block).chain(more.clone()).collect();
        let result = json!({"structuredContent": structured, "content": content});
        let output = outcome_of(tool("a"), result).await.unwrap();
        assert_eq!((output.data, output.content), (structured, more));
    }
}
