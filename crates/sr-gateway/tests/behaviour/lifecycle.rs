//! Reloads, changed tools and shutdown.

use std::sync::mpsc;

use serde_json::{Value, json};
use sr_demo::Reply;
use tokio::net::TcpStream;
use tokio::task::JoinHandle;

use crate::support::*;

const CHANGED: &str = "notifications/tools/list_changed";

/// Starts a read that the upstream holds until the sender is dropped.
async fn held_read(rig: &Rig) -> (JoinHandle<Value>, mpsc::Sender<()>) {
    let (held, (release, released)) = (upstream(shop()), mpsc::channel());
    held.on_request("/v1/*", move |_| {
        let _ = released.recv();
        Reply::json(json!({"id": 1}))
    });
    rig.gateway.router().add(source("held", &held, &json!({}))).await.unwrap();
    let (host, input) = (rig.host(), json!({"route": "held.export"}));
    let call = tokio::spawn(async move { host.call("read", input).await });
    until(async || !held.requests_to("/v1/*").is_empty()).await;
    (tokio::spawn(async move { (call.await.unwrap(), held).0 }), release)
}

#[tokio::test]
async fn a_reload_governs_new_calls_and_lets_running_ones_finish() {
    let rig = Rig::start(json!({})).await;
    let (running, release) = held_read(&rig).await;
    rig.reload(json!({"policy": [{"deny": "*"}]})).await.unwrap();
    rig.assert_refused(&rig.host().call("read", get_order()).await, "policy_denied");
    drop(release);
    assert_eq!(running.await.unwrap()["data"]["id"], 1);
}

#[tokio::test]
async fn a_faulty_reload_changes_nothing() {
    let rig = Rig::start(json!({})).await;
    let faulty = json!({"policy": [{"deny": "*"}], "gateway": {"max_result_bytes": 1}});
    assert!(rig.reload(faulty).await.unwrap_err().to_string().contains("max_result_bytes"));
    assert_eq!(code(&rig.host().call("read", get_order()).await), "ok");
}

#[tokio::test]
async fn shutdown_takes_no_new_connection_and_answers_the_calls_under_way() {
    let rig = Rig::start(json!({})).await;
    let (running, release) = held_read(&rig).await;
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let _listening = rig.host().request("subscriptions/listen", filter).await;
    rig.stop.cancel();
    until(async || TcpStream::connect(rig.address).await.is_err()).await;
    assert!(!rig.served.is_finished());
    drop(release);
    assert_eq!(running.await.unwrap()["data"]["id"], 1);
    soon(rig.served).await.unwrap();
}

#[tokio::test]
async fn shutdown_gives_up_on_a_call_that_never_ends() {
    let setup = json!({"source": {"timeout_seconds": 600}, "gateway": {"drain_seconds": 1}});
    let rig = Rig::start(setup).await;
    rig.upstream.on("/v1/*", Reply::stall());
    let mut host = Pipe::open(&rig.gateway, STATELESS).await;
    host.start_call("read", get_order()).await;
    until(async || !rig.sent().is_empty()).await;
    rig.stop.cancel();
    soon(rig.served).await.unwrap();
}

#[tokio::test]
async fn hosts_of_both_styles_hear_when_a_watch_or_a_reload_changes_the_tools() {
    let watch = json!({"watch": {"interval_seconds": 1, "apply": "review"}});
    let rig = Rig::start(json!({"options": watch, "gateway": {"mode": "direct"}})).await;
    let mut earlier = rig.host().speaking(EARLIER).await.send("GET /mcp", "").await;
    let filter = json!({"notifications": {"toolsListChanged": true}});
    let mut stateless = rig.host().request("subscriptions/listen", filter).await;
    assert_eq!(stateless.message().await["method"], "notifications/subscriptions/acknowledged");
    let mut both_hear = async || {
        assert_eq!(earlier.message().await["method"], CHANGED);
        assert_eq!(stateless.message().await["method"], CHANGED);
    };

    let mut grown = shop();
    grown["paths"]["/stock"] = json!({"get": {"operationId": "getStock"}});
    rig.upstream.on("/openapi.json", Reply::json(grown));
    both_hear().await;
    assert!(names(&rig.host().tools().await).contains(&"shop_getStock"));

    rig.reload(json!({})).await.unwrap();
    both_hear().await;
    assert_eq!(names(&rig.host().tools().await)[0], "search");
}

#[tokio::test]
async fn a_source_that_was_down_at_the_start_is_served_once_it_is_back() {
    let (rig, late) = (Rig::start(json!({})).await, upstream(shop()));
    late.on_each("/openapi.json", [Reply::status(503), Reply::json(shop())]);
    rig.gateway.router().add(source("late", &late, &json!({}))).await.unwrap_err();
    let read = async || rig.host().call("read", json!({"route": "late.export"})).await;
    until(async || code(&read().await) == "ok").await;
}
