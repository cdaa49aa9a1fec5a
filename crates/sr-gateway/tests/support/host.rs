//! An MCP host on Streamable HTTP, written by hand so that it can also misbehave.

use std::net::SocketAddr;

use serde_json::{Value, json};

use super::{Exchange, with};

pub(crate) const EARLIER: &str = "2025-11-25";
pub(crate) const STATELESS: &str = "2026-07-28";

#[derive(Clone)]
pub(crate) struct Host {
    address: SocketAddr,
    headers: Vec<(String, String)>,
    revision: &'static str,
    capabilities: Value,
}

impl Host {
    pub(super) fn new(address: SocketAddr) -> Self {
        Self { address, headers: Vec::new(), revision: STATELESS, capabilities: json!({}) }
            .header("host", &address.to_string())
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .header("mcp-protocol-version", STATELESS)
    }

    /// Replaces a header.
    pub(crate) fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(known, _)| known != name);
        self.another_header(name, value)
    }

    pub(crate) fn another_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    /// Says that it can show forms.
    pub(crate) fn prompting(self) -> Self {
        Self { capabilities: json!({"elicitation": {"form": {}}}), ..self }
    }

    /// Opens with the handshake of a revision that has one.
    pub(crate) async fn speaking(self, revision: &'static str) -> Self {
        let mut host = Self { revision, ..self }.header("mcp-protocol-version", revision);
        if revision == STATELESS {
            return host;
        }
        let mut opened = host.request("initialize", opening(revision, &host.capabilities)).await;
        assert_eq!(opened.message().await["result"]["protocolVersion"], revision);
        if let Some(id) = opened.header("mcp-session-id") {
            host = host.header("mcp-session-id", id);
        }
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        assert_eq!(host.post(&ready).await.status, 202);
        host
    }

    /// The structured content of a call, which its text and `isError` must agree with.
    pub(crate) async fn call(&self, tool: &str, arguments: Value) -> Value {
        let result = self.call_with(tool, arguments, json!({})).await;
        let structured = &result["structuredContent"];
        let text = result["content"][0]["text"].as_str();
        assert!(text.is_some(), "{result}");
        assert_eq!(&serde_json::from_str::<Value>(text.unwrap()).unwrap(), structured);
        assert_eq!(result["isError"], structured["ok"] == false);
        structured.clone()
    }

    /// The whole result of a call with `more` parameters.
    pub(crate) async fn call_with(&self, tool: &str, arguments: Value, more: Value) -> Value {
        self.result("tools/call", with(json!({"name": tool, "arguments": arguments}), &more)).await
    }

    pub(crate) async fn start_call(&self, tool: &str, arguments: Value) -> Exchange {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).await
    }

    /// The first page of tools.
    pub(crate) async fn tools(&self) -> Vec<Value> {
        self.result("tools/list", json!({})).await["tools"].as_array().unwrap().clone()
    }

    pub(crate) async fn result(&self, method: &str, params: Value) -> Value {
        let mut message = self.request(method, params).await.message().await;
        assert!(message.get("result").is_some(), "{message}");
        message["result"].take()
    }

    pub(crate) async fn request(&self, method: &str, mut params: Value) -> Exchange {
        let mut host = self.clone();
        if self.revision == STATELESS {
            params["_meta"] = with(stateless_meta(&self.capabilities), &params["_meta"]);
            host = host.header("mcp-method", method);
            if let Some(name) = params["name"].as_str() {
                host = host.header("mcp-name", name);
            }
        }
        host.post(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})).await
    }

    pub(crate) async fn post(&self, message: &Value) -> Exchange {
        self.send("POST /mcp", &message.to_string()).await
    }

    pub(crate) async fn send(&self, line: &str, body: &str) -> Exchange {
        Exchange::start(self.address, line, &self.headers, body.to_owned()).await
    }
}

pub(super) fn opening(revision: &str, capabilities: &Value) -> Value {
    let about = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": about})
}

pub(super) fn stateless_meta(capabilities: &Value) -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": capabilities,
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
    })
}
