//! The two ends of the replicas: a host that calls them, and an API that counts what arrives.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::interop::lab::origin;

/// Answers `/openapi.json` with a document, and everything else with a list of numbers.
pub(in crate::interop) struct Api {
    pub(in crate::interop) document_url: String,
    calls: Receiver<()>,
}

impl Api {
    pub(in crate::interop) fn start(document: Value) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let document_url = origin(listener.local_addr()?.port()) + "/openapi.json";
        let (called, calls) = mpsc::channel();
        let answer = move |mut stream: TcpStream| -> Result<()> {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let body = match head.starts_with("GET /openapi.json") {
                true => document.clone(),
                false => called.send(()).map(|()| (0..1000).collect())?,
            };
            let head = "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close";
            Ok(stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?)
        };
        thread::spawn(move || listener.incoming().flatten().for_each(|it| drop(answer(it))));
        Ok(Self { document_url, calls })
    }

    /// How many calls have arrived since this was last asked.
    pub(in crate::interop) fn new_calls(&self) -> usize {
        self.calls.try_iter().count()
    }
}

/// The structured content of a tool call to the gateway at `url`.
pub(in crate::interop) fn call(url: &str, tool: &str, input: &Value) -> Result<Value> {
    let address = url.trim_start_matches("http://").trim_end_matches("/mcp");
    let params = json!({"name": tool, "arguments": input});
    let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let body = body.to_string();
    let request = format!(
        "POST /mcp HTTP/1.0\r\nhost: {address}\r\ncontent-type: application/json\r\n\
         accept: application/json, text/event-stream\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let (mut stream, mut reply) = (TcpStream::connect(address)?, String::new());
    stream.set_read_timeout(Some(Duration::from_secs(60)))?;
    stream.write_all(request.as_bytes())?;
    stream.read_to_string(&mut reply)?;
    let message: Value = serde_json::from_str(reply.split_once("\r\n\r\n").unwrap_or_default().1)?;
    message.pointer("/result/structuredContent").cloned().context(reply)
}
