//! An MCP host on Streamable HTTP, in the newest revision that all the peers speak.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Connection;

const REVISION: &str = "2025-11-25";

pub(crate) struct Host {
    connection: Connection,
    sent: u64,
}

impl Host {
    pub(crate) fn connect(port: u16) -> Result<Self> {
        let mut connection = Connection::open(port)?;
        connection.add_header("content-type", "application/json");
        connection.add_header("accept", "application/json, text/event-stream");
        let mut host = Self { connection, sent: 0 };
        let client = json!({"name": "xtask", "version": "0"});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        host.ask("initialize", &hello.to_string())?;
        host.connection.add_header("mcp-protocol-version", REVISION);
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        host.connection.send("POST /mcp", &ready.to_string())?;
        Ok(host)
    }

    /// Sends a request, and hangs up after `wait` without reading.
    pub(crate) fn abandon(mut self, method: &str, params: &str, wait: Duration) -> Result<()> {
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":0,"method":"{method}","params":{params}}}"#);
        self.connection.begin("POST /mcp", &request)?;
        std::thread::sleep(wait);
        Ok(())
    }

    /// The text of the request's result, unparsed. A JSON-RPC error fails.
    pub(crate) fn ask(&mut self, method: &str, params: &str) -> Result<&str> {
        self.sent += 1;
        let envelope = format!(r#"{{"jsonrpc":"2.0","id":{},"#, self.sent);
        let request = format!(r#"{envelope}"method":"{method}","params":{params}}}"#);
        let body = self.connection.send("POST /mcp", &request)?;
        // The answer is the whole body, or the last line of an event stream.
        let answer = body.split_once(&format!(r#"{envelope}"result":"#));
        let result = answer.and_then(|(_, rest)| rest.trim_end().strip_suffix('}'));
        result.with_context(|| format!("{method} has no result: {body:.500}"))
    }
}

/// The structured content of a tool's successful result.
pub(crate) fn result(text: &str) -> Result<Value> {
    let mut result: Value = serde_json::from_str(text)?;
    ensure!(result.get("isError") != Some(&true.into()), "the tool failed: {text:.500}");
    Ok(result.get_mut("structuredContent").context("the result has no structured content")?.take())
}
