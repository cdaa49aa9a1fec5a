//! The host that started the process.

use std::time::Duration;

use serde_json::json;
use sr_demo::Reply;

use crate::support::*;

#[tokio::test]
async fn both_styles_call_as_the_configured_principal() {
    let access = json!([{"allow": "shop.getOrder", "subjects": ["ann"]}]);
    let rig =
        Rig::start(json!({"access": access, "gateway": {"principal": {"subject": "ann"}}})).await;
    for revision in [EARLIER, STATELESS] {
        let mut host = Pipe::open(&rig.gateway, revision).await;
        assert_eq!(host.call("read", get_order()).await["data"]["id"], 7);
        assert_eq!(
            code(&host.call("read", json!({"route": "shop.export"})).await),
            "unknown_route"
        );
    }
}

#[tokio::test]
async fn a_call_under_way_is_answered_after_the_input_has_closed() {
    let rig = Rig::start(json!({})).await;
    rig.upstream.on("/v1/*", Reply::json(json!({"id": 7})).delay(Duration::from_millis(500)));
    let mut host = Pipe::open(&rig.gateway, EARLIER).await;
    host.start_call("read", get_order()).await;
    host.close_input().await;
    assert_eq!(host.message().await["result"]["structuredContent"]["data"]["id"], 7);
    soon(host.served).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_bad_or_oversized_line_costs_only_itself() {
    let rig =
        Rig::start(json!({"policy": [{"allow": "*"}], "gateway": {"max_request_bytes": 1000}}))
            .await;
    let mut host = Pipe::open(&rig.gateway, EARLIER).await;
    host.start_call("write", add_note(&"x".repeat(5000))).await;
    assert_eq!(host.message().await["error"]["code"], -32600);
    host.write("").await;
    host.write("not JSON").await;
    host.start_call("read", get_order()).await;
    while host.message().await["result"]["structuredContent"]["ok"] != true {}
    assert_eq!(rig.sent().len(), 1);
}

#[tokio::test]
async fn a_host_that_leaves_at_once_is_no_error() {
    let mut host = Pipe::connect(&Rig::start(json!({})).await.gateway);
    host.close_input().await;
    soon(host.served).await.unwrap().unwrap();
}
