//! API keys, and what a principal gets.

use serde_json::json;
use sr_gateway::Gateway;
use sr_runtime::{ErrorCode, Router};

use crate::support::*;

#[tokio::test]
async fn only_exactly_one_valid_key_is_let_in() {
    let rig =
        Rig::start(json!({"gateway": {"auth": two_keys(), "principal": {"subject": "ann"}}})).await;
    let ann = rig.host().bearer("key-of-ann");
    for stranger in [
        rig.host(),
        rig.host().bearer(""),
        rig.host().bearer("key-of-an"),
        rig.host().bearer("KEY-OF-ANN"),
        rig.host().header("authorization", "key-of-ann"),
        rig.host().header("authorization", "Basic key-of-ann"),
        rig.host().header("cookie", "x-api-key=key-of-ann"),
        ann.clone().another_header("authorization", "Bearer key-of-bob"),
        ann.clone().header("x-api-key", "key-of-bob"),
    ] {
        let refused = stranger.start_call("read", get_order()).await;
        let scheme = refused.header("www-authenticate").and_then(|it| it.split(' ').next());
        assert_eq!((refused.status, scheme), (401, Some("Bearer")));
        for line in
            ["GET /mcp", "DELETE /mcp", "GET /metrics", "POST /mcp/?access_token=key-of-ann"]
        {
            assert_eq!(stranger.send(line, "").await.status, 401, "{line}");
        }
    }
    assert!(rig.sent().is_empty());
    for known in [ann, rig.host().header("x-api-key", "key-of-bob")] {
        assert_eq!(code(&known.call("read", get_order()).await), "ok");
    }
}

#[tokio::test]
async fn the_upstream_gets_the_principals_credential_and_nothing_of_the_callers() {
    let credentials = json!([
        {"role": "admin", "auth": {"bearer": "admin-token"}},
        {"subject": "bob", "auth": {"bearer": "bobs-token"}},
    ]);
    for (source, expected) in [
        (json!({}), [None, None]),
        (
            json!({"credentials_by_principal": credentials}),
            [Some("Bearer admin-token"), Some("Bearer bobs-token")],
        ),
    ] {
        let rig = Rig::start(json!({"source": source, "gateway": {"auth": two_keys()}})).await;
        let host =
            rig.host().header("cookie", "id=key-of-web").header("x-forwarded-for", "key-of-proxy");
        host.clone().bearer("key-of-ann").call("read", get_order()).await;
        host.header("x-api-key", "key-of-bob").call("read", get_order()).await;
        let sent = rig.sent();
        assert_eq!([0, 1].map(|n| sent[n].header("authorization")), expected);
        assert!(!format!("{:?}", rig.upstream.requests()).contains("key-of"));
    }
}

#[tokio::test]
async fn a_hidden_route_is_in_no_list_search_or_error() {
    let access = json!([{"allow": "*", "roles": ["admin"]}, {"allow": "shop.listOrders", "subjects": ["bob"]}]);
    let setup = |mode| json!({"access": access, "gateway": {"auth": two_keys(), "mode": mode}});
    let rig = Rig::start(setup("router")).await;
    let bob = rig.host().bearer("key-of-bob");
    assert!(
        !bob.call("search", json!({"query": "get an order"}))
            .await
            .to_string()
            .contains("getOrder")
    );
    rig.assert_refused(
        &bob.call("describe", json!({"route": "shop.getOrder"})).await,
        "unknown_route",
    );
    rig.assert_refused(&bob.call("read", get_order()).await, "unknown_route");

    rig.reload(setup("direct")).await.unwrap();
    assert_eq!(rig.host().bearer("key-of-ann").tools().await.len(), 3);
    let listed = bob.result("tools/list", json!({})).await;
    assert_eq!(names(listed["tools"].as_array().unwrap()), ["shop_listOrders"]);
    assert_eq!(listed["cacheScope"], "private");
    let error =
        async |tool| bob.start_call(tool, json!({"id": 7})).await.text().await.replace(tool, "");
    assert_eq!(error("shop_getOrder").await, error("shop_nothing").await);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn a_key_that_a_reload_takes_away_is_of_no_use_in_its_session() {
    let rig = Rig::start(json!({"gateway": {"auth": two_keys()}})).await;
    let ann = rig.host().bearer("key-of-ann").prompting().speaking(EARLIER).await;
    let auth = json!({"api_keys": [{"key": "new-key", "subject": "ann"}]});
    rig.reload(json!({"gateway": {"auth": auth}})).await.unwrap();
    assert_eq!(ann.start_call("read", get_order()).await.status, 401);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn no_socket_is_opened_beyond_loopback_without_authentication() {
    let gateway = Gateway::builder(Router::builder().build().unwrap()).build().unwrap();
    for address in ["0.0.0.0:0", "[::]:0", "[::ffff:0.0.0.0]:0"] {
        let error = gateway.bind(address.parse().unwrap()).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig);
        assert!(error.to_string().contains("needs authentication"), "{error}");
    }
}

#[test]
fn settings_do_not_show_their_keys() {
    let settings = serde_json::from_value(json!({"auth": two_keys()})).unwrap();
    let builder = Gateway::builder(Router::builder().build().unwrap()).settings(settings);
    assert!(!format!("{builder:?}").contains("key-of"));
}
