//! The kept pages of a cut result.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_ports::stores::ResultStore;
use sr_runtime::{BoxFuture, Error, ErrorCode, Result};

use crate::support::*;

fn cutting(more: Value) -> Value {
    json!({"gateway": with(json!({"auth": two_keys(), "max_result_bytes": 2000}), &more)})
}

/// The first page of a call by `ann`, which the upstream then forgets.
async fn first_page(rig: &Rig) -> Value {
    rig.upstream.on("/v1/export", Reply::json((0..2000).collect::<Value>()));
    let page = rig.host().bearer("key-of-ann").call("read", json!({"route": "shop.export"})).await;
    rig.upstream.take_requests();
    page
}

async fn resume(rig: &Rig, key: &str, route: &str, cursor: &Value) -> Value {
    rig.host().bearer(key).call("read", json!({"route": route, "cursor": cursor})).await
}

#[tokio::test]
async fn a_cursor_serves_its_own_principal_and_route_on_any_replica() {
    let rig = Rig::start(cutting(json!({}))).await;
    let cursor = &first_page(&rig).await["next_cursor"];
    let guessed = json!(format!("{}-1", "0".repeat(32)));
    for (key, route, cursor) in [
        ("key-of-bob", "shop.export", cursor),
        ("key-of-ann", "shop.listOrders", cursor),
        ("key-of-ann", "shop.export", &guessed),
    ] {
        rig.assert_refused(&resume(&rig, key, route, cursor).await, "invalid_arguments");
    }
    let other = rig.replica(cutting(json!({}))).await;
    assert_eq!(resume(&other, "key-of-ann", "shop.export", cursor).await["cut"]["page"], 2);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn a_cursor_is_of_no_use_once_its_principal_has_lost_the_route_or_a_role() {
    let rig = Rig::start(cutting(json!({}))).await;
    let cursor = &first_page(&rig).await["next_cursor"];
    let demoted = json!({"auth": {"api_keys": [{"key": "key-of-ann", "subject": "ann"}]}});
    for (setup, expected) in [
        (with(cutting(json!({})), &json!({"policy": [{"deny": "shop.export"}]})), "policy_denied"),
        (
            with(cutting(json!({})), &json!({"access": [{"allow": "*", "subjects": ["bob"]}]})),
            "unknown_route",
        ),
        (cutting(demoted), "invalid_arguments"),
        (
            with(cutting(json!({})), &json!({"access": [{"allow": "*", "hide": ["ssn"]}]})),
            "invalid_arguments",
        ),
    ] {
        rig.reload(setup).await.unwrap();
        rig.assert_refused(&resume(&rig, "key-of-ann", "shop.export", cursor).await, expected);
    }
}

#[tokio::test]
async fn a_cursor_expires() {
    let rig = Rig::start(cutting(json!({"cursor_seconds": 1}))).await;
    let cursor = &first_page(&rig).await["next_cursor"];
    until(async || {
        code(&resume(&rig, "key-of-ann", "shop.export", cursor).await) == "invalid_arguments"
    })
    .await;
}

struct Away;

impl ResultStore for Away {
    fn put<'a>(&'a self, key: &'a str, _: Vec<u8>, _: Duration) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { self.get(key).await.map(drop) })
    }

    fn get<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        Box::pin(async { Err(Error::new(ErrorCode::StorageFailed, "away")) })
    }
}

#[tokio::test]
async fn a_call_that_happened_is_no_failure_because_its_pages_cannot_be_kept() {
    let rig = Rig::customised(cutting(json!({})), |gateway| gateway.results(Arc::new(Away))).await;
    let page = first_page(&rig).await;
    assert_eq!((&page["data"][0], page.get("next_cursor")), (&json!(0), None));
    assert!(page["warnings"].to_string().contains("could not be kept"));
}
