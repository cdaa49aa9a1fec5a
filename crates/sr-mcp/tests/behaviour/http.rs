use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_runtime::{Call, Principal};
use sr_source::PrincipalCredentials;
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

#[tokio::test]
async fn an_empty_cursor_may_also_end_the_list() {
    let past_the_end: [fn(&Value) -> Reply; 3] = [
        |message| answer(message, json!({"tools": [tool("a")], "nextCursor": "2"})),
        |message| answer(message, json!({"tools": [], "nextCursor": ""})),
        |m| Reply::json(json!({"jsonrpc": "2.0", "id": m["id"], "error": {"code": -32602}})),
    ];
    for reply in past_the_end {
        let mock = http(move |message, _| match message["params"]["cursor"].as_str() {
            None => answer(message, json!({"tools": [tool("a")], "nextCursor": "2"})),
            Some("2") => answer(message, json!({"tools": [tool("b")], "nextCursor": ""})),
            Some(_) => reply(message),
        });
        assert_eq!(router().add(at(&mock)).await.unwrap().endpoints().len(), 2);
    }
}

/// Answers as a server of the stateless revision, or as an older one that gives `refusal`.
fn of_revision(refusal: Option<fn(&Value) -> Reply>) -> impl FnMut(&sr_demo::Request) -> Reply {
    move |request| {
        let Some(message) = request.json() else { return Reply::status(405) };
        let is_new = request.header("mcp-protocol-version") == Some("2026-07-28");
        let result = match (message["method"].as_str().unwrap(), refusal) {
            (_, Some(refusal)) if is_new => return refusal(&message),
            ("server/discover", _) => json!({"supportedVersions": ["2026-07-28"], "ttlMs": 0,
                "capabilities": {}, "resultType": "complete", "cacheScope": "private"}),
            ("initialize", _) => json!({"protocolVersion": "2025-11-25", "capabilities": {},
                "serverInfo": {"name": "s", "version": "1"}}),
            ("tools/list", _) => json!({"tools": [tool("a")]}),
            _ => said(if is_new { "new" } else { "old" }),
        };
        answer(&message, result)
    }
}

#[tokio::test]
async fn a_server_that_was_rolled_back_is_probed_again() {
    let refusals: [fn(&Value) -> Reply; 3] = [
        |_| Reply::text("Bad Request").with_status(400),
        |_| Reply::text("Unsupported protocol version").with_status(403),
        |message| {
            let error = json!({"code": -32600, "message": "Server not initialized"});
            Reply::json(json!({"jsonrpc": "2.0", "id": message["id"], "error": error}))
        },
    ];
    for refusal in refusals {
        let mock = Mock::serving(of_revision(None)).unwrap();
        let router = serving(at(&mock)).await;
        assert_eq!(text(&router, "a").await, "new");
        mock.on_request("*", of_revision(Some(refusal)));
        assert_eq!(text(&router, "a").await, "old");
    }
}

#[tokio::test]
async fn a_firewall_may_forbid_the_probe_or_hang_up_on_it() {
    let refusals: [fn(&Value) -> Reply; 2] = [|_| Reply::status(403), |_| Reply::reset()];
    for refusal in refusals {
        let mock = Mock::serving(of_revision(Some(refusal))).unwrap();
        assert_eq!(text(&serving(at(&mock)).await, "a").await, "old");
    }
}

#[tokio::test]
async fn a_read_survives_a_connection_that_was_closed_meanwhile() {
    let mut is_closed = true;
    let mock = offering(tool("a"), move |message, _| match std::mem::take(&mut is_closed) {
        true => Reply::reset(),
        false => answer(message, said("ok")),
    });
    assert_eq!(text(&serving(at(&mock).read_only("a")).await, "a").await, "ok");
}
