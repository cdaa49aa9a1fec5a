use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, LimitSettings, Outcome};
use sr_runtime::{Call, Retry, Router, TraceParent};

use crate::support::*;

const TOKEN: &str = "canary-7f3a9c51";

fn limits(settings: Value) -> LimitSettings {
    serde_json::from_value(settings).unwrap()
}

#[tokio::test]
async fn annotations_grant_nothing() {
    let mut claiming = tool("a");
    claiming["annotations"] = json!({"readOnlyHint": true});
    let mock = offering(claiming, |message, _| answer(message, said("ran")));
    let router = Router::builder().build().unwrap();
    router.add(at(&mock)).await.unwrap();

    assert_eq!(router.describe("s.a").unwrap().annotations["readOnlyHint"], true);
    assert_eq!(call(&router, "a").await.unwrap_err().code(), ErrorCode::PolicyDenied);
    assert!(received(&mock, "tools/call").is_empty());
}

#[tokio::test]
async fn protocol_and_framing_headers_cannot_be_configured() {
    let mock = Mock::start().unwrap();
    for name in ["Mcp-Session-Id", "mcp_name", "MCP-Param-X", "Last-Event-ID", "Content-Length"] {
        let error = router().add(at(&mock).trusted_header(name, "1")).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig, "{name}");
    }
    assert!(mock.requests().is_empty());
}

#[tokio::test]
async fn a_cursor_that_never_advances_is_refused() {
    let mock = http(|message, _| answer(message, json!({"tools": [], "nextCursor": "again"})));
    assert_eq!(router().add(at(&mock)).await.unwrap_err().code(), ErrorCode::InvalidDocument);
    assert_eq!(received(&mock, "tools/list").len(), 2);
}

#[tokio::test]
async fn an_endless_list_meets_each_bound() {
    for (setting, limit) in [("max_tool_pages", 3), ("max_tools", 3), ("max_document_bytes", 300)] {
        let mock = http(|message, _| {
            let id = message["id"].to_string();
            answer(message, json!({"tools": [tool(&id)], "nextCursor": id}))
        });
        let error =
            router().add(at(&mock).limits(limits(json!({setting: limit})))).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::LimitExceeded);
        assert!(error.message().contains(setting), "{error}");
    }
}

#[tokio::test]
async fn an_endless_reply_is_cut_off() {
    let replies = [
        ("application/json", "[0,"),
        ("text/event-stream", "data: x"),
        ("text/event-stream", ":\n\n"),
    ];
    for (media_type, piece) in replies {
        let mock =
            offering(tool("a"), move |_, _| Reply::bytes(media_type, piece.repeat(500)).endless());
        let router = serving(at(&mock).limits(limits(json!({"max_response_bytes": 10_000})))).await;
        assert_eq!(call(&router, "a").await.unwrap_err().code(), ErrorCode::ResponseTooLarge);
    }
}

#[tokio::test]
async fn a_call_that_may_have_arrived_is_sent_once() {
    let replies: [fn(&Value) -> Reply; 6] = [
        |_| Reply::reset(),
        |_| Reply::status(503),
        |_| Reply::redirect("/elsewhere"),
        |_| Reply::bytes("text/event-stream", ": nothing\n\n"),
        |_| answer(&json!({"id": 999}), said("for somebody else")),
        |message| answer(message, json!({"resultType": "input_required", "requestState": "again"})),
    ];
    for reply in replies {
        let mock = offering(tool("a"), move |message, _| reply(message));
        let router = serving(at(&mock).retry(Retry::attempts(3))).await;
        assert_eq!(call(&router, "a").await.unwrap_err().outcome(), Outcome::Unknown);
        assert_eq!(received(&mock, "tools/call").len(), 1);
    }
}

#[tokio::test]
async fn a_server_that_forgets_every_session_is_given_up() {
    let mock = offering(tool("a"), |_, _| Reply::status(404));
    assert_eq!(
        call(&serving(at(&mock)).await, "a").await.unwrap_err().outcome(),
        Outcome::Rejected
    );
    assert_eq!(received(&mock, "initialize").len(), 2);
}

#[tokio::test]
async fn an_echoed_credential_is_masked_everywhere() {
    let messages: [fn(&Value) -> Value; 3] = [
        |message| envelope(message, said(TOKEN)),
        |message| envelope(message, json!({"isError": true, "content": said(TOKEN)["content"]})),
        |m| json!({"jsonrpc": "2.0", "id": m["id"], "error": {"code": 1, "message": TOKEN}}),
    ];
    for message in messages {
        let mut echoing = tool("a");
        echoing["description"] = TOKEN.into();
        let mock = offering(echoing, move |request, _| {
            Reply::bytes("text/event-stream", format!("data: {}\n\n", message(request)))
        });
        let router =
            serving(at(&mock).trusted_header("Authorization", format!("Bearer {TOKEN}"))).await;
        let preview = router.dry_run(sr_runtime::Call::new("s.a")).unwrap();
        let result = format!("{:?}", call(&router, "a").await);
        assert!(result.contains("REDACTED"), "{result}");
        let shown = format!("{result} {preview:?} {}", json!(router.tools()));
        assert!(!shown.contains(TOKEN), "{shown}");
    }
}

#[tokio::test]
async fn a_call_follows_a_move_on_its_own_origin_alone() {
    let other = Mock::start().unwrap();
    for (location, is_followed) in [("/mcp/".to_owned(), true), (other.url("/mcp"), false)] {
        let mock = offering(tool("a"), move |message, request| match request.path() {
            "/mcp" => Reply::redirect(&location).with_status(307),
            _ => answer(message, said(request.header("mcp-session-id").unwrap())),
        });
        assert_eq!(call(&serving(at(&mock)).await, "a").await.is_ok(), is_followed);
    }
    assert_eq!(other.connections(), 0);
}

#[tokio::test]
async fn invalid_params_never_invites_a_second_write() {
    for status in [200, 400] {
        let mock = offering(tool("a"), move |message, _| {
            let error = json!({"code": -32602, "message": "the session's result is malformed"});
            let body = json!({"jsonrpc": "2.0", "id": message["id"], "error": error});
            Reply::json(body).with_status(status)
        });
        let error = call(&serving(at(&mock)).await, "a").await.unwrap_err();
        assert_eq!((error.outcome(), received(&mock, "tools/call").len()), (Outcome::Unknown, 1));
    }
}

#[tokio::test]
async fn content_beside_a_structured_result_is_withheld_where_fields_are_hidden() {
    let mut typed = tool("a");
    typed["outputSchema"] = json!({"type": "object", "properties": {"pin": {}, "name": {}}});
    let mock = offering(typed, |message, _| {
        let mut result = said("Al's number is 4711");
        result["structuredContent"] = json!({"name": "Al", "pin": 4711});
        answer(message, result)
    });
    let output = call(&serving(at(&mock).hide("pin")).await, "a").await.unwrap();
    assert!(!format!("{output:?}").contains("4711") && output.warnings.len() == 1, "{output:?}");
}

#[tokio::test]
async fn only_a_server_that_opted_in_is_told_the_callers_trace() {
    const PARENT: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
    for forwards in [false, true] {
        let mock = offering(tool("a"), |message, _| answer(message, said("ran")));
        let source = at(&mock).configure(|it| it.options.forward_traceparent = forwards);
        let router = serving(source).await;
        let run = router.run().trace_parent(TraceParent::parse(PARENT)).start();
        run.call(Call::new("s.a")).await.unwrap();
        // The session outlives the run, and must not keep its trace.
        call(&router, "a").await.unwrap();

        let wanted = [forwards.then_some(PARENT), None];
        for (request, wanted) in received(&mock, "tools/call").iter().zip(wanted) {
            assert_eq!(request.header("traceparent"), wanted);
            assert_eq!(request.json().unwrap()["params"]["_meta"]["traceparent"].as_str(), wanted);
        }
    }
}
