//! What operators see and set.

use serde_json::json;
use sr_demo::Reply;
use sr_gateway::GatewaySettings;

use crate::support::*;

#[tokio::test]
async fn probes_need_no_credential_and_one_working_source_makes_it_ready() {
    let rig = Rig::start(json!({"gateway": {"auth": two_keys()}})).await;
    let probe = async |line| rig.host().header("host", "pod-17").send(line, "").await.status;
    rig.upstream.on("/openapi.json", Reply::status(503));
    rig.gateway.router().add(source("down", &rig.upstream, &json!({}))).await.unwrap_err();
    assert_eq!((probe("GET /healthz").await, probe("GET /readyz").await), (200, 200));
    rig.gateway.router().remove("shop");
    assert_eq!((probe("GET /healthz").await, probe("GET /readyz").await), (200, 503));
}

#[tokio::test]
async fn metrics_count_calls_and_hold_nothing_that_a_caller_chose() {
    let rig = Rig::start(json!({})).await;
    rig.host().call("read", get_order()).await;
    rig.host().call("write", add_note("invented")).await;
    rig.host().call("read", json!({"route": "invented.invented"})).await;
    rig.host().send("GET /invented", "").await;

    let page = rig.host().send("GET /metrics", "").await.text().await;
    for line in [
        r#"schemarouter_calls_total{source="shop",code="ok"} 1"#,
        r#"schemarouter_calls_total{source="shop",code="policy_denied"} 1"#,
        r#"schemarouter_calls_total{source="",code="unknown_route"} 1"#,
        r#"schemarouter_call_duration_seconds_count{source="shop"} 2"#,
        r#"schemarouter_http_refusals_total{status="404"} 1"#,
        r#"schemarouter_source_up{source="shop"} 1"#,
        "schemarouter_requests_in_flight 0",
    ] {
        assert!(page.lines().any(|found| found == line), "{line} is not in\n{page}");
    }
    assert!(!page.contains("invented"));
}

#[test]
fn settings_that_cannot_work_are_refused_by_name() {
    let limit = json!({"max": 1, "window_seconds": 1});
    let key = |key, subject| json!({"key": key, "subject": subject});
    let jwt = |more| json!({"auth": {"jwt": with(json!({"issuer": "i", "audience": "a"}), &more)}});
    for (settings, cause) in [
        (json!({"limits": [limit, limit]}), "limit 2 repeats"),
        (json!({"limits": [with(limit, &json!({"routes": "shop.["}))]}), "gateway.limits"),
        (json!({"auth": {"api_keys": [key(" ", "ann")]}}), "\"ann\" is empty"),
        (json!({"auth": {"api_keys": [key("same", "ann"), key("same", "bob")]}}), "\"bob\""),
        (jwt(json!({})), "exactly one of"),
        (jwt(json!({"jwks_url": "http://login.example/keys"})), "HTTPS"),
        (jwt(json!({"jwks_file": "missing.json"})), "missing.json"),
    ] {
        let refusal = refusal_of(settings);
        assert!(refusal.contains(cause), "{refusal}");
    }
    for misspelt in [json!({"auth": {"api_key": []}}), json!({"approval_seconds": 0})] {
        assert!(serde_json::from_value::<GatewaySettings>(misspelt).is_err());
    }
}

#[tokio::test]
async fn limits_and_prices_that_match_nothing_are_reported() {
    let limits = [
        json!({"routes": "shop.*", "costs": {"shop": 2, "shop.export": 5}}),
        json!({"routes": "shpo.*"}),
        json!({"routes": "shop.get*", "costs": {"shop.export": 5}}),
    ];
    let limits = limits.map(|limit| with(limit, &json!({"max": 9, "window_seconds": 60})));
    let findings = Rig::start(json!({"gateway": {"limits": limits}})).await.gateway.check();
    assert_eq!(
        findings.iter().map(|finding| &finding.message).collect::<Vec<_>>(),
        ["limit 2 matches no route", "limit 3 prices `shop.export`, which it does not cover"]
    );
}

#[tokio::test]
async fn a_public_name_without_authentication_draws_a_note() {
    let public = json!({"public_url": "https://gateway.example/mcp"});
    let rig = Rig::start(json!({"gateway": public})).await;
    assert_eq!(json!(rig.gateway.notes())[0]["code"], "open_gateway");
    rig.reload(json!({"gateway": with(public, &json!({"auth": two_keys()}))})).await.unwrap();
    assert!(rig.gateway.notes().is_empty());
}
