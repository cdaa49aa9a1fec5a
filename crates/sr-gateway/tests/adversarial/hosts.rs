//! Hosts that cancel, fall silent, read nothing, or send what cannot be read.

use std::time::Duration;

use serde_json::{Value, json};
use sr_demo::Reply;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use crate::support::*;

async fn metric(host: &Host, line: &str) -> bool {
    host.send("GET /metrics", "").await.text().await.contains(line)
}

#[tokio::test]
async fn a_queued_write_that_its_own_host_cancels_is_not_sent() {
    for has_session in [false, true] {
        let gateway = json!({"max_calls_per_source": 1, "auth": two_keys()});
        let source = json!({"timeout_seconds": 600});
        let setup = json!({"policy": [{"allow": "*"}], "gateway": gateway, "source": source});
        let rig = Rig::start(setup).await;
        rig.upstream.on("/v1/orders/7", Reply::stall());
        let (ann, bob) = (rig.host().bearer("key-of-ann"), rig.host().bearer("key-of-bob"));
        let host = if has_session { ann.clone().prompting() } else { ann.clone() };
        let (host, bob) = (host.speaking(EARLIER).await, bob.speaking(EARLIER).await);
        let blocker = tokio::spawn(async move { ann.call("read", get_order()).await });
        until(async || rig.sent().len() == 1).await;

        let write = |host: Host, text| {
            tokio::spawn(async move { host.call("write", add_note(text)).await })
        };
        let (cancelled, kept) = (write(host.clone(), "cancelled"), write(bob.clone(), "kept"));
        until(async || metric(&bob, "requests_in_flight 3").await).await;
        let params = json!({"requestId": 1});
        host.post(
            &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}),
        )
        .await;
        let error = &cancelled.await.unwrap()["error"];
        assert_eq!((&error["code"], &error["outcome"]), (&json!("cancelled"), &json!("not_sent")));

        blocker.abort();
        assert_eq!(code(&kept.await.unwrap()), "ok");
        assert_eq!((rig.sent().len(), rig.sent()[1].json()), (2, Some(json!({"text": "kept"}))));
    }
}

#[tokio::test]
async fn silent_connections_make_way_for_a_host() {
    let rig = Rig::start(json!({"gateway": {"max_connections": 3}})).await;
    let mut silent = Vec::new();
    for _ in 0..3 {
        silent.push(TcpStream::connect(rig.address).await.unwrap());
    }
    assert_eq!(code(&rig.host().call("read", get_order()).await), "ok");
    let ends = silent.iter_mut().map(|stream| Box::pin(stream.read_u8()));
    assert!(soon(futures::future::select_all(ends)).await.0.is_err());
}

#[tokio::test]
async fn a_reply_that_is_not_read_is_dropped_when_memory_is_short_and_one_that_is_read_is_not() {
    const SIZE: usize = 15 << 20;
    let rig = Rig::start(json!({"gateway": {"max_held_bytes": 1 << 20}})).await;
    rig.upstream.on("/v1/export", Reply::bytes("image/png", vec![0xff; SIZE]));
    let export = async || rig.host().start_call("read", json!({"route": "shop.export"})).await;
    assert!(export().await.text().await.ends_with(r#""isError":false}}"#));

    let mut unread = export().await;
    // The gateway's clock ticks on this same thread, so load cannot make it late.
    for _ in 0..5 {
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
    assert!(unread.text().await.len() < SIZE);
}

#[tokio::test]
async fn a_caller_gets_no_further_reply_until_the_unread_one_is_dropped() {
    const SIZE: usize = 15 << 20;
    let rig = Rig::start(json!({"gateway": {"max_held_bytes": 1 << 20}})).await;
    rig.upstream.on("/v1/export", Reply::bytes("image/png", vec![0xff; SIZE]));
    let mut unread = rig.host().start_call("read", json!({"route": "shop.export"})).await;
    assert_eq!(code(&rig.host().call("read", get_order()).await), "ok");
    assert!(unread.text().await.len() < SIZE);
}

#[tokio::test]
async fn a_message_with_too_many_values_outside_its_arguments_is_refused_unparsed() {
    let (rig, many) = (Rig::start(json!({})).await, Value::from(vec![0; 20_000]));
    let client = json!({"name": "test", "version": "1"});
    let capabilities = json!({"elicitation": {}, "experimental": {"x": {"y": many}}});
    for (method, params) in [
        (
            "initialize",
            json!({"protocolVersion": EARLIER, "clientInfo": client, "capabilities": capabilities}),
        ),
        ("tools/call", json!({"name": "read", "arguments": get_order(), "_meta": {"x": many}})),
    ] {
        assert_eq!(rig.host().request(method, params).await.status, 413);
    }
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn one_principal_cannot_keep_every_session() {
    let gateway = json!({"auth": two_keys(), "max_sessions": 2});
    let rig = Rig::start(json!({"policy": [{"ask": "*"}], "gateway": gateway})).await;
    let open = async |key| rig.host().bearer(key).prompting().speaking(EARLIER).await;
    let (oldest, _newer) = (open("key-of-bob").await, open("key-of-bob").await);
    let mut call = open("key-of-ann").await.start_call("write", add_note("hello")).await;
    assert_eq!(call.message().await["method"], "elicitation/create");
    assert_eq!(oldest.start_call("read", get_order()).await.status, 404);
}

#[tokio::test]
async fn every_request_on_stdio_is_answered_under_its_id() {
    let gateway = json!({"max_request_bytes": 2000});
    let rig = Rig::start(json!({"policy": [{"allow": "*"}], "gateway": gateway})).await;
    let mut host = Pipe::open(&rig.gateway, EARLIER).await;
    let (deep, long) = ("[".repeat(200) + &"]".repeat(200), json!("}\"".repeat(4000)).to_string());
    let values = [r#""\ud83d""#, "1e999", "NaN", r#""\x""#, &deep, &long];
    let shapes = [
        r#"{"name":"write","arguments":{"route":"shop.addNote","arguments":{"weight":VALUE}}}"#,
        r#"{"name":"write","_meta":{"x":VALUE}}"#,
        r#"{"name":VALUE}"#,
    ];
    let all = values.iter().flat_map(|value| shapes.map(|shape| shape.replace("VALUE", value)));
    for (id, params) in
        all.chain(["7".to_owned(), r#"{"name":"a","name":"b"}"#.to_owned()]).enumerate()
    {
        host.write(format!(
            r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":{id}}}"#
        ))
        .await;
        let answer = host.message().await;
        assert_eq!(answer["id"], id, "{params}");
        assert!(answer.get("error").is_some() || answer["result"]["isError"] == true, "{answer}");
    }
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn a_host_on_stdio_may_write_many_requests_before_it_reads_a_reply() {
    let rig = Rig::start(json!({})).await;
    let mut host = Pipe::open(&rig.gateway, EARLIER).await;
    for _ in 0..300 {
        soon(host.start_call("search", json!({"query": "order", "x".repeat(1000): 1}))).await;
    }
    for _ in 0..300 {
        assert_eq!(host.message().await["result"]["isError"], true);
    }
}
