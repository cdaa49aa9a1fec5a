//! Web pages, and requests that are malformed or too large.

use serde_json::json;

use crate::support::*;

async fn status(host: Host) -> u16 {
    host.start_call("read", get_order()).await.status
}

#[tokio::test]
async fn a_name_that_was_rebound_to_loopback_is_refused() {
    let rig = Rig::start(json!({"gateway": {"allowed_hosts": ["gateway.example"]}})).await;
    for name in [
        "evil.example",
        "localhost.evil.example",
        "evil.example@localhost",
        "gateway.example.evil.example",
        "0.0.0.0",
        "192.0.2.1",
        "",
    ] {
        let host = rig.host().header("host", name);
        assert_eq!(host.send("GET /metrics", "").await.status, 403, "{name}");
        assert_eq!(status(host).await, 403, "{name}");
    }
    assert_eq!(status(rig.host().another_header("host", "evil.example")).await, 403);
    assert!(rig.sent().is_empty());
    for name in ["localhost:8080", "[::1]:8080", "127.0.0.1", "Gateway.Example:443"] {
        assert_eq!(status(rig.host().header("host", name)).await, 200, "{name}");
    }
}

#[tokio::test]
async fn only_listed_origins_may_call() {
    let rig = Rig::start(json!({"gateway": {"allowed_origins": ["https://app.example"]}})).await;
    for origin in [
        "https://evil.example",
        "null",
        "",
        "http://app.example",
        "https://app.example.evil.example",
        "http://127.0.0.1:1",
    ] {
        let page = rig.host().header("origin", origin);
        let preflight = page.send("OPTIONS /mcp", "").await;
        assert_eq!(
            (preflight.status, preflight.header("access-control-allow-origin")),
            (403, None)
        );
        assert_eq!(status(page).await, 403, "{origin}");
    }
    assert!(rig.sent().is_empty());

    let page = rig.host().header("origin", "https://app.example");
    assert_eq!(page.send("OPTIONS /mcp", "").await.status, 204);
    let read = page.start_call("read", get_order()).await;
    assert_eq!(
        (read.status, read.header("access-control-allow-origin")),
        (200, Some("https://app.example"))
    );
}

#[tokio::test]
async fn what_a_form_can_post_runs_nothing() {
    let rig = Rig::start(json!({})).await;
    for media_type in
        ["text/plain", "application/x-www-form-urlencoded", "text/plain; application/json"]
    {
        assert_eq!(status(rig.host().header("content-type", media_type)).await, 415);
    }
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn headers_that_a_proxy_may_have_judged_must_agree_with_the_body() {
    let rig = Rig::start(json!({"policy": [{"allow": "*"}]})).await;
    let meta = json!({"io.modelcontextprotocol/protocolVersion": STATELESS, "io.modelcontextprotocol/clientCapabilities": {}});
    let params = json!({"name": "write", "arguments": add_note("hello"), "_meta": meta});
    let write = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let naming = |method, name| rig.host().header("mcp-method", method).header("mcp-name", name);
    for host in [rig.host(), naming("tools/call", "read"), naming("tools/list", "write")] {
        assert_eq!(host.post(&write).await.status, 400);
    }
    assert!(rig.sent().is_empty());
    assert_eq!(naming("tools/call", "write").post(&write).await.status, 200);
}

#[tokio::test]
async fn oversized_and_malformed_bodies_are_refused() {
    let rig =
        Rig::start(json!({"policy": [{"allow": "*"}], "gateway": {"max_request_bytes": 20_000}}))
            .await;
    let mut large = rig.host().start_call("write", add_note(&"x".repeat(20_000))).await;
    assert_eq!(large.status, 413);
    assert!(large.text().await.contains("gateway.max_request_bytes"));

    let deep = format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"write","arguments":{{"a":{}{}}}}}}}"#,
        "[".repeat(9000),
        "]".repeat(9000)
    );
    for body in ["", "{", "[]", "null", "12345678901234567890123", &deep] {
        assert_eq!(rig.host().send("POST /mcp", body).await.status / 100, 4);
    }
    assert!(rig.sent().is_empty());
}
