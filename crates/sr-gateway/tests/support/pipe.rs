//! An MCP host on a pair of streams.

use serde_json::{Value, json};
use sr_gateway::Gateway;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines, duplex};
use tokio::task::JoinHandle;

use super::host::{opening, stateless_meta};
use super::{STATELESS, soon};

pub(crate) struct Pipe {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
    meta: Option<Value>,
    pub(crate) served: JoinHandle<sr_runtime::Result<()>>,
}

impl Pipe {
    pub(crate) fn connect(gateway: &Gateway) -> Self {
        let ((input, its_input), (output, its_output)) = (duplex(1 << 16), duplex(1 << 16));
        let gateway = gateway.clone();
        let served = tokio::spawn(async move {
            gateway.serve_streams(its_input, its_output, std::future::pending()).await
        });
        Self { input, output: BufReader::new(output).lines(), meta: None, served }
    }

    /// A host that can show forms, after its handshake.
    pub(crate) async fn open(gateway: &Gateway, revision: &str) -> Self {
        let (mut pipe, capabilities) = (Self::connect(gateway), json!({"elicitation": {}}));
        if revision == STATELESS {
            return Self { meta: Some(stateless_meta(&capabilities)), ..pipe };
        }
        pipe.request("initialize", opening(revision, &capabilities)).await;
        assert_eq!(pipe.message().await["result"]["protocolVersion"], revision);
        pipe.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        pipe
    }

    /// The structured content of a call.
    pub(crate) async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.start_call(tool, arguments).await;
        self.message().await["result"]["structuredContent"].take()
    }

    pub(crate) async fn start_call(&mut self, tool: &str, arguments: Value) {
        self.request("tools/call", json!({"name": tool, "arguments": arguments})).await;
    }

    pub(crate) async fn request(&mut self, method: &str, mut params: Value) {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        let id = format!("{:x}", fastrand::u64(..));
        self.write(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await;
    }

    pub(crate) async fn write(&mut self, line: impl std::fmt::Display) {
        self.input.write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    pub(crate) async fn message(&mut self) -> Value {
        serde_json::from_str(&soon(self.output.next_line()).await.unwrap().unwrap()).unwrap()
    }

    pub(crate) async fn close_input(&mut self) {
        self.input.shutdown().await.unwrap();
    }
}
