//! Readiness, the metrics of the services behind a gateway, and the start of a shutdown.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use futures::future::{BoxFuture, join_all};
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_ports::stores::{Charge, Charged, CounterStore, HealthCheck};
use sr_runtime::{AuditMode, AuditRecord, AuditSink, Error, ErrorCode, Result, Router};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::support::*;

/// A service that is down until it is switched on.
#[derive(Default)]
struct Service {
    is_up: AtomicBool,
    checks: AtomicUsize,
}

impl Service {
    fn answer<T: Send + 'static>(&self, value: T) -> BoxFuture<'static, Result<T>> {
        let away = || Error::new(ErrorCode::StorageFailed, "db.internal is away");
        Box::pin(std::future::ready(self.is_up.load(Relaxed).then_some(value).ok_or_else(away)))
    }
}

impl HealthCheck for Service {
    fn check(&self) -> BoxFuture<'_, Result<()>> {
        self.checks.fetch_add(1, Relaxed);
        self.answer(())
    }
}

impl CounterStore for Service {
    fn charge<'a>(&'a self, _: &'a [Charge]) -> BoxFuture<'a, Result<Charged>> {
        self.answer(Charged::Accepted)
    }
}

impl AuditSink for Service {
    fn record<'a>(&'a self, _: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        self.answer(())
    }
}

async fn readiness(rig: &Rig) -> (u16, Value) {
    let mut reply = rig.host().send("GET /readyz", "").await;
    (reply.status, reply.message().await)
}

fn failing(name: &str) -> (u16, Value) {
    (503, json!({"ok": false, "failing": [name]}))
}

async fn shows(rig: &Rig, metric: &str) -> bool {
    let page = rig.host().bearer("key-of-ann").send("GET /metrics", "").await.text().await;
    page.lines().any(|line| line.strip_prefix("schemarouter_") == Some(metric))
}

#[tokio::test]
async fn the_store_matters_to_readiness_only_while_the_audit_is_strict() {
    let store = Arc::new(Service::default());
    let rig = Rig::customised(json!({}), |it| it.health_check("store", store.clone())).await;
    assert_eq!(readiness(&rig).await, (200, json!({"ok": true})));
    assert!(shows(&rig, r#"service_up{service="store"} 0"#).await);

    let strict = Router::builder().audit(AuditMode::Strict).audit_sink(store.clone());
    rig.gateway.reload(strict.build().unwrap(), Default::default()).unwrap();
    assert_eq!(readiness(&rig).await, failing("store"));
    store.is_up.store(true, Relaxed);
    until(async || readiness(&rig).await.0 == 200).await;
    assert!(shows(&rig, r#"service_up{service="store"} 1"#).await);
}

#[tokio::test]
async fn an_outage_of_the_counters_fails_readiness_and_is_no_spent_budget() {
    let redis = Arc::new(Service::default());
    let setup = json!({"gateway": {"limits": [{"max": 9, "window_seconds": 60}]}});
    let rig = Rig::customised(setup, |builder| {
        builder.counters(redis.clone()).health_check("redis", redis.clone())
    })
    .await;
    let refusal = rig.host().call("read", get_order()).await;
    rig.assert_refused(&refusal, "budget_exceeded");
    assert_eq!(refusal["error"]["outage"], true);

    let started = Instant::now();
    let answers = join_all((0..50).map(|_| readiness(&rig))).await;
    assert!(answers.iter().all(|answer| *answer == failing("redis")));
    assert!(redis.checks.load(Relaxed) as u64 <= started.elapsed().as_secs() + 1);
    assert!(shows(&rig, r#"calls_total{source="shop",code="outage"} 1"#).await);

    rig.reload(json!({})).await.unwrap();
    assert_eq!(readiness(&rig).await.0, 200);
}

#[tokio::test]
async fn it_is_ready_once_it_has_the_issuers_keys() {
    let issuer = Mock::start().unwrap();
    let key = json!({"kty": "OKP", "crv": "Ed25519", "x": "A".repeat(43)});
    issuer.on("/keys", Reply::status(503));
    let jwt = json!({"issuer": "i", "audience": "a", "jwks_url": issuer.url("/keys")});
    let rig =
        Rig::start(json!({"gateway": {"auth": with(two_keys(), &json!({"jwt": jwt}))}})).await;
    assert_eq!(readiness(&rig).await, failing("jwks"));
    assert!(shows(&rig, r#"service_up{service="jwks"} 0"#).await);

    issuer.on("/keys", Reply::json(json!({"keys": [key]})));
    until(async || readiness(&rig).await.0 == 200).await;
    assert!(shows(&rig, r#"service_up{service="jwks"} 1"#).await);
}

#[tokio::test]
async fn metrics_show_what_waits_for_a_person_and_what_has_failed() {
    let rig = Rig::start(json!({"policy": [{"ask": "shop.addNote"}]})).await;
    rig.host().call("write", add_note("hello")).await;
    rig.upstream.on("/openapi.json", Reply::status(503));
    rig.gateway.router().refresh("shop").await.unwrap_err();
    rig.upstream.on("/openapi.json", Reply::json(document(json!({"/a": {"get": {}}}), json!({}))));
    rig.gateway.router().refresh("shop").await.unwrap();
    rig.gateway.count_failed_reload();
    for metric in ["parked_calls 1", r#"drift_pending{source="shop"} 1"#, "last_reload_ok 0"] {
        assert!(shows(&rig, metric).await, "{metric}");
    }

    rig.reload(json!({})).await.unwrap();
    let counts = ["refresh_failures_total 1", "reload_failures_total 1"];
    for metric in [r#"drift_pending{source="shop"} 0"#, "last_reload_ok 1"].iter().chain(&counts) {
        assert!(shows(&rig, metric).await, "{metric}");
    }
}

#[tokio::test]
async fn readiness_fails_first_and_calls_are_served_until_the_delay_ends() {
    let rig = Rig::start(json!({"gateway": {"drain_delay_seconds": 600}})).await;
    let mut kept_alive = TcpStream::connect(rig.address).await.unwrap();
    rig.stop.cancel();
    until(async || readiness(&rig).await == failing("stopping")).await;
    assert_eq!(code(&rig.host().call("read", get_order()).await), "ok");

    kept_alive.write_all(b"GET /healthz HTTP/1.1\r\nhost: pod\r\n\r\n").await.unwrap();
    let mut reply = String::new();
    soon(kept_alive.read_to_string(&mut reply)).await.unwrap();
    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("connection: close"), "{reply}");
}
