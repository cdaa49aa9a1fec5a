//! Scripted MCP servers, shared by both suites.
#![allow(dead_code, reason = "each suite uses a part")]

use std::time::Duration;

use serde_json::{Value, json};
use sr_demo::{Mock, Reply, Request};
use sr_mcp::Source;
use sr_runtime::{Call, Error, Output, Policy, Router, Rule};
use tempfile::TempDir;

/// A router that allows every call.
pub(crate) fn router() -> Router {
    Router::builder().policy(Policy::new([Rule::allow("*")]).unwrap()).build().unwrap()
}

pub(crate) async fn serving(source: Source) -> Router {
    let router = router();
    router.add(source).await.unwrap();
    router
}

pub(crate) async fn call(router: &Router, tool: &str) -> Result<Output, Error> {
    router.call(Call::new(format!("s.{tool}"))).await
}

pub(crate) async fn text(router: &Router, tool: &str) -> String {
    call(router, tool).await.unwrap().data[0]["text"].as_str().unwrap().to_owned()
}

pub(crate) fn tool(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object"}})
}

pub(crate) fn said(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

pub(crate) fn envelope(request: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

pub(crate) fn answer(request: &Value, result: Value) -> Reply {
    Reply::json(envelope(request, result))
}

/// A server of revision 2025-11-25. `rest` answers everything after the handshake.
pub(crate) fn http(mut rest: impl FnMut(&Value, &Request) -> Reply + Send + 'static) -> Mock {
    let mut sessions = 0;
    let serve = move |request: &Request| {
        let Some(message) = request.json() else { return Reply::status(405) };
        match message["method"].as_str().unwrap() {
            "server/discover" => Reply::text("no session").with_status(400),
            "initialize" => {
                sessions += 1;
                let about = json!({
                    "protocolVersion": "2025-11-25",
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "s", "version": "1"},
                });
                answer(&message, about).header("mcp-session-id", sessions.to_string())
            }
            method if method.starts_with("notifications/") => Reply::status(202),
            _ => rest(&message, request),
        }
    };
    Mock::serving(serve).unwrap()
}

/// A server with one tool, whose calls `run` answers.
pub(crate) fn offering(
    tool: Value,
    mut run: impl FnMut(&Value, &Request) -> Reply + Send + 'static,
) -> Mock {
    http(move |message, request| match message["method"].as_str() {
        Some("tools/list") => answer(message, json!({"tools": [tool]})),
        _ => run(message, request),
    })
}

pub(crate) fn at(mock: &Mock) -> Source {
    Source::url("s", mock.url("/mcp"))
}

pub(crate) fn received(mock: &Mock, method: &str) -> Vec<Request> {
    let is_wanted = |request: &Request| request.json().is_some_and(|m| m["method"] == method);
    mock.requests().into_iter().filter(is_wanted).collect()
}

/// The working folder of the stdio server.
pub(crate) struct Script(TempDir);

impl Script {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn source(&self, faults: &str) -> Source {
        Source::command("s", ["sh", "-c", include_str!("server.sh"), "server", faults])
            .configure(|settings| settings.cwd = Some(self.0.path().into()))
    }

    pub(crate) fn write(&self, file: &str, bytes: &[u8]) {
        std::fs::write(self.0.path().join(file), bytes).unwrap();
    }

    pub(crate) fn lines(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.0.path().join(file)).unwrap_or_default();
        text.lines().map(String::from).collect()
    }
}

pub(crate) async fn eventually(what: &str, holds: impl Fn() -> bool) {
    for _ in 0..1000 {
        if holds() {
            return;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("never came true: {what}");
}

/// A zombie has ended, though nobody may have collected it yet.
pub(crate) fn has_ended(pid: &str) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap();
    matches!(state.stdout.trim_ascii(), [] | [b'Z', ..])
}
