//! Messages on their way between a transport and rmcp.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerResult};
use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_resolve::parse_json;
use tokio::sync::SetOnce;

/// Marks a tool's result in which an integer did not fit.
pub(super) const ROUNDED: &str = "schemarouter/rounded";
/// Wraps a tool's result, so that rmcp passes it on without reading it into lossy types.
const VERBATIM: &str = "schemarouter/verbatim";

/// Parses one message of a server. `None` means that the bytes are no JSON-RPC message.
pub(super) fn read(bytes: &[u8]) -> Option<Value> {
    let parsed = parse_json(bytes).ok()?;
    let is_rounded = parsed.warning().is_some();
    let mut message = parsed.value;
    message.get("jsonrpc")?;
    if let Some(Value::Object(result)) = message.get_mut("result")
        && ["content", "structuredContent", "isError"].iter().any(|key| result.contains_key(*key))
    {
        result.extend(is_rounded.then(|| (ROUNDED.to_owned(), json!(true))));
        let verbatim = Value::Object(std::mem::take(result));
        result.insert(VERBATIM.to_owned(), verbatim);
    }
    Some(message)
}

/// The JSON of a result that went through [`read`] and rmcp.
pub(super) fn result(result: ServerResult) -> Result<Value> {
    match result {
        ServerResult::CustomResult(mut custom) => {
            Ok(custom.0.get_mut(VERBATIM).map(Value::take).unwrap_or(custom.0))
        }
        typed => serde_json::to_value(typed).map_err(|cause| {
            Error::new(ErrorCode::InvalidResponse, cause.to_string()).with_outcome(Outcome::Unknown)
        }),
    }
}

/// Travels with a request, so that its transport can say what became of it. A server could forge
/// anything that rode in a message, and rmcp's errors do not say whether a request was written.
#[derive(Clone, Default)]
pub(super) struct Receipt(Arc<State>);

#[derive(Default)]
struct State {
    is_sent: AtomicBool,
    failure: SetOnce<Error>,
}

impl Receipt {
    /// The receipt of a message that is about to be written.
    pub(super) fn sending(message: &ClientJsonRpcMessage) -> Self {
        let receipt = match message {
            ClientJsonRpcMessage::Request(request) => request.request.extensions().get::<Self>(),
            _ => None,
        };
        let receipt = receipt.cloned().unwrap_or_default();
        receipt.0.is_sent.store(true, Ordering::SeqCst);
        receipt
    }

    pub(super) fn outcome(&self) -> Outcome {
        if self.0.is_sent.load(Ordering::SeqCst) { Outcome::Unknown } else { Outcome::NotSent }
    }

    pub(super) fn fail(&self, error: Error) -> Error {
        let _ = self.0.failure.set(error.clone());
        error
    }

    pub(super) async fn failure(&self) -> Error {
        self.0.failure.wait().await.clone()
    }
}
