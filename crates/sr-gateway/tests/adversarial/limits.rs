//! Rate limits and budgets.

use std::sync::Arc;

use futures::future::join_all;
use serde_json::{Value, json};
use sr_demo::Reply;
use sr_ports::stores::{Charge, Charged, CounterStore};
use sr_runtime::{BoxFuture, Error, ErrorCode, Result};

use crate::support::*;

/// Each limit lasts an hour unless it says otherwise.
fn limited(limits: &[Value]) -> Value {
    let limits: Value =
        limits.iter().map(|limit| with(json!({"window_seconds": 3600}), limit)).collect();
    json!({"gateway": {"auth": two_keys(), "limits": limits}})
}

/// How many of `count` concurrent reads go through.
async fn passing(rig: &Rig, key: &str, route: &str, count: usize) -> usize {
    let host = rig.host().bearer(key);
    let results = join_all((0..count).map(|_| host.call("read", json!({"route": route})))).await;
    assert!(results.iter().all(|result| ["ok", "budget_exceeded"].contains(&code(result))));
    results.iter().filter(|result| code(result) == "ok").count()
}

#[tokio::test]
async fn concurrent_calls_to_two_replicas_never_pass_a_limit() {
    let setup = limited(&[json!({"max": 7})]);
    let rig = Rig::start(setup.clone()).await;
    let other = rig.replica(setup).await;
    let (here, there) = tokio::join!(
        passing(&rig, "key-of-ann", "shop.export", 20),
        passing(&other, "key-of-bob", "shop.export", 20)
    );
    assert_eq!((here + there, rig.sent().len()), (7, 7));

    let refused = rig.host().bearer("key-of-ann").call("read", get_order()).await;
    assert!((3000..=3601).contains(&refused["error"]["retry_after_seconds"].as_u64().unwrap()));
}

#[tokio::test]
async fn a_counter_is_shared_as_its_limit_says() {
    for (limit, expected) in [
        (json!({"per": "gateway"}), [2, 0, 0]),
        (json!({"per": "principal"}), [2, 2, 0]),
        (json!({"per": "source"}), [2, 0, 2]),
        (json!({"per": "principal_and_source"}), [2, 2, 2]),
        (json!({"routes": "shop.*"}), [2, 0, 3]),
        (json!({"role": "admin"}), [2, 3, 0]),
        (json!({"costs": {"shop": 0, "twin": 9, "twin.export": 2}}), [3, 3, 1]),
    ] {
        let rig = Rig::start(limited(&[with(json!({"max": 2}), &limit)])).await;
        rig.gateway.router().add(source("twin", &rig.upstream, &json!({}))).await.unwrap();
        let passed = [
            passing(&rig, "key-of-ann", "shop.export", 3).await,
            passing(&rig, "key-of-bob", "shop.export", 3).await,
            passing(&rig, "key-of-ann", "twin.export", 3).await,
        ];
        assert_eq!((passed, rig.sent().len()), (expected, expected.iter().sum()), "{limit}");
    }
}

#[tokio::test]
async fn refused_calls_use_up_nothing_of_anybody_elses() {
    let rig =
        Rig::start(limited(&[json!({"max": 4}), json!({"max": 2, "per": "principal"})])).await;
    rig.assert_refused(
        &rig.host().bearer("key-of-ann").call("write", add_note("")).await,
        "policy_denied",
    );
    assert_eq!(passing(&rig, "key-of-ann", "shop.export", 10).await, 2);
    assert_eq!(passing(&rig, "key-of-bob", "shop.export", 10).await, 2);
}

#[tokio::test]
async fn retries_are_charged_and_a_reload_refunds_nothing() {
    let retry = json!({"options": {"retry": {"attempts": 5, "backoff_ms": 1}}});
    let setup = with(limited(&[json!({"max": 2})]), &retry);
    let rig = Rig::start(setup.clone()).await;
    rig.upstream.on("/v1/*", Reply::status(503));
    rig.host().bearer("key-of-ann").call("read", get_order()).await;
    rig.reload(setup).await.unwrap();
    assert_eq!((passing(&rig, "key-of-ann", "shop.export", 1).await, rig.sent().len()), (0, 2));
}

#[tokio::test]
async fn a_limit_opens_again_after_its_window() {
    let rig = Rig::start(limited(&[json!({"max": 1, "window_seconds": 1})])).await;
    assert_eq!(passing(&rig, "key-of-ann", "shop.export", 1).await, 1);
    until(async || passing(&rig, "key-of-ann", "shop.export", 1).await == 1).await;
}

struct Away;

impl CounterStore for Away {
    fn charge<'a>(&'a self, _: &'a [Charge]) -> BoxFuture<'a, Result<Charged>> {
        Box::pin(async { Err(Error::new(ErrorCode::StorageFailed, "cache.internal is away")) })
    }
}

#[tokio::test]
async fn what_cannot_be_counted_is_refused_and_the_rest_goes_on() {
    let setup = limited(&[json!({"max": 100, "routes": "shop.getOrder"})]);
    let rig = Rig::customised(setup, |gateway| gateway.counters(Arc::new(Away))).await;
    let refused = rig.host().bearer("key-of-ann").call("read", get_order()).await;
    rig.assert_refused(&refused, "budget_exceeded");
    assert!(!refused.to_string().contains("cache.internal"));
    assert_eq!(passing(&rig, "key-of-ann", "shop.export", 1).await, 1);
}
