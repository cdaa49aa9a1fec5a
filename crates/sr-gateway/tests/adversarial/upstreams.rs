//! A source that is dead, stalls or never stops, beside one that works.

use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::support::*;

async fn beside(rig: &Rig, settings: Value) -> Mock {
    let bad = upstream(shop());
    rig.gateway.router().add(source("bad", &bad, &settings)).await.unwrap();
    bad
}

async fn read_bad(host: &Host) -> Value {
    host.call("read", json!({"route": "bad.export"})).await
}

#[tokio::test]
async fn every_call_is_answered_and_gives_its_place_back() {
    let rig = Rig::start(json!({"gateway": {"max_calls_per_source": 2}})).await;
    let (body, host) = (Reply::text("x".repeat(100)), rig.host());
    let (patient, hasty) =
        (json!({"limits": {"max_response_bytes": 100_000}}), json!({"timeout_seconds": 0.2}));
    for (reply, settings, expected) in [
        (Reply::reset(), &patient, "upstream_unreachable"),
        (body.clone().cut_short(), &patient, "upstream_unreachable"),
        (body.clone().endless(), &patient, "response_too_large"),
        (Reply::stall(), &hasty, "timeout"),
        (body.clone().unfinished(), &hasty, "timeout"),
        (body.trickle(Duration::from_millis(50)), &hasty, "timeout"),
    ] {
        let bad = upstream(shop());
        bad.on("/v1/*", reply);
        let source = || source("bad", &bad, settings);
        until(async || rig.gateway.router().add(source()).await.is_ok()).await;
        let (failures, good) =
            tokio::join!(join_all((0..3).map(|_| read_bad(&host))), host.call("read", get_order()));
        assert!(failures.iter().all(|failure| code(failure) == expected), "{failures:?}");
        assert_eq!(code(&good), "ok");
    }
    assert!(host.send("GET /metrics", "").await.text().await.contains("requests_in_flight 0"));
}

#[tokio::test]
async fn a_dead_source_fails_only_its_own_calls() {
    let rig = Rig::start(json!({})).await;
    drop(beside(&rig, json!({})).await);
    assert_eq!(code(&read_bad(&rig.host()).await), "upstream_unreachable");
    assert_eq!(code(&rig.host().call("read", get_order()).await), "ok");
}

#[tokio::test]
async fn a_stalled_source_fills_only_its_own_queue_and_callers_who_leave_free_it() {
    let rig =
        Rig::start(json!({"gateway": {"max_calls_per_source": 2, "max_queued_calls": 0}})).await;
    let bad = beside(&rig, json!({"timeout_seconds": 600})).await;
    bad.on("/v1/*", Reply::stall());
    let stalled =
        [rig.host(), rig.host()].map(|host| tokio::spawn(async move { read_bad(&host).await }));
    until(async || bad.requests_to("/v1/*").len() == 2).await;

    rig.assert_refused(&read_bad(&rig.host()).await, "budget_exceeded");
    assert_eq!(bad.requests_to("/v1/*").len(), 2);
    assert_eq!(code(&rig.host().call("read", get_order()).await), "ok");

    bad.on("/v1/*", Reply::text("back"));
    stalled.iter().for_each(|call| call.abort());
    until(async || code(&read_bad(&rig.host()).await) == "ok").await;
}

#[tokio::test]
async fn a_write_whose_connection_breaks_is_not_sent_again() {
    let rig =
        Rig::start(json!({"policy": [{"allow": "*"}], "options": {"retry": {"attempts": 3}}}))
            .await;
    rig.upstream.on("/v1/*", Reply::reset());
    assert_eq!(rig.host().call("write", add_note("hello")).await["error"]["outcome"], "unknown");
    assert_eq!(rig.sent().len(), 1);
}
