use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_http::PrincipalCredentials;
use sr_runtime::{Call, Principal};
use sr_transport::Auth;

use crate::support::*;

#[tokio::test]
async fn discovery_follows_cursors_and_an_empty_one_too() {
    let mock = http(|message, _| {
        let page = match message["params"]["cursor"].as_str() {
            None => json!({"tools": [tool("a")], "nextCursor": ""}),
            Some("") => json!({"tools": [], "nextCursor": "last"}),
            Some(_) => json!({"tools": [tool("b"), {"name": 5}], "nextCursor": null}),
        };
        answer(message, page)
    });
    let tool = router().add(at(&mock)).await.unwrap();
    assert_eq!(tool.endpoints().map(|e| e.name.clone()).collect::<Vec<_>>(), ["a", "b"]);
}

#[tokio::test]
async fn a_server_that_answers_unknown_methods_with_an_empty_result_is_initialised() {
    let mock = Mock::serving(|request| {
        let Some(message) = request.json() else { return Reply::status(405) };
        let about = json!({"name": "s", "version": "1"});
        let result = match message["method"].as_str().unwrap() {
            "initialize" => {
                json!({"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": about})
            }
            "tools/list" => json!({"tools": [tool("a")]}),
            _ => json!({}),
        };
        answer(&message, result)
    });
    assert_eq!(router().add(at(&mock.unwrap())).await.unwrap().endpoints().len(), 1);
}

#[tokio::test]
async fn an_expired_session_is_replaced() {
    for forgotten in [Reply::status(404), Reply::text("No valid session ID").with_status(400)] {
        let mock =
            offering(tool("a"), move |message, request| match request.header("mcp-session-id") {
                Some("1") => forgotten.clone(),
                session => answer(message, said(session.unwrap())),
            });
        let router = serving(at(&mock)).await;
        assert_eq!([text(&router, "a").await, text(&router, "a").await], ["2", "2"]);
        assert_eq!(received(&mock, "initialize").len(), 2);
    }
}

#[tokio::test]
async fn events_without_a_message_are_skipped() {
    let mock = offering(tool("a"), |message, _| {
        let reply = envelope(message, said("ok"));
        let stream =
            format!("id: 0\ndata:\n\n: ping\n\ndata: hello\n\nevent: message\ndata: {reply}\n\n");
        Reply::bytes("text/event-stream; charset=utf-8", stream)
    });
    assert_eq!(text(&serving(at(&mock)).await, "a").await, "ok");
}

#[tokio::test]
async fn shutdown_ends_the_session() {
    let mock = offering(tool("a"), |_, _| Reply::status(500));
    serving(at(&mock)).await.shutdown().await;
    assert_eq!(mock.requests_to("DELETE /mcp")[0].header("mcp-session-id"), Some("1"));
}

#[tokio::test]
async fn each_credential_has_a_session_of_its_own() {
    let mock = offering(tool("a"), |message, _| answer(message, said("ok")));
    let holder = |name: &str| PrincipalCredentials::subject(name, Auth::bearer(name));
    let router = serving(at(&mock).credentials_for(holder("x")).credentials_for(holder("y"))).await;
    for subject in ["x", "y", "x"] {
        router
            .run()
            .principal(Principal::new(subject))
            .start()
            .call(Call::new("s.a"))
            .await
            .unwrap();
    }
    let calls = received(&mock, "tools/call");
    let seen =
        calls.iter().map(|c| ["authorization", "mcp-session-id"].map(|h| c.header(h).unwrap()));
    assert_eq!(seen.collect::<Vec<_>>(), [["Bearer x", "2"], ["Bearer y", "3"], ["Bearer x", "2"]]);
}

#[tokio::test]
async fn the_stateless_revision_mirrors_arguments_in_headers() {
    let region = json!({"type": "string", "x-mcp-header": "Region"});
    let listed = json!({"tools": [
        {"name": "a", "inputSchema": {"type": "object", "properties": {"region": region}}},
    ]});
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, listed.to_string()).unwrap();
    let mock = Mock::serving(move |request| {
        let message = request.json().unwrap_or(Value::Null);
        let mut result = match message["method"].as_str() {
            Some("server/discover") => {
                json!({"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}})
            }
            Some("tools/list") => listed.clone(),
            _ => said("ok"),
        };
        let common = json!({"resultType": "complete", "ttlMs": 60_000, "cacheScope": "private"});
        result.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
        answer(&message, result)
    });
    let mock = mock.unwrap();

    for source in [at(&mock), sr_mcp::Source::file("s", file.path()).base_url(mock.url("/mcp"))] {
        serving(source).await.call(Call::new("s.a").arg("region", "eu")).await.unwrap();
        let sent = received(&mock, "tools/call").pop().unwrap();
        let headers =
            ["mcp-protocol-version", "mcp-name", "mcp-param-region"].map(|h| sent.header(h));
        assert_eq!(headers, [Some("2026-07-28"), Some("a"), Some("eu")]);
    }
    assert!(received(&mock, "initialize").is_empty());
}
