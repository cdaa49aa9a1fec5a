//! The JSON-RPC 2.0 envelope, shared by the OpenRPC and MCP services.

use serde_json::{Value, json};

use crate::{Reply, Request};

pub(super) struct Fault(pub(super) i32, pub(super) &'static str);

pub(super) const UNKNOWN_METHOD: Fault = Fault(-32601, "Method not found");
pub(super) const INVALID_PARAMS: Fault = Fault(-32602, "Invalid params");

/// Unwraps one request, hands its method and params to `dispatch` and wraps the outcome.
pub(super) fn answer(
    request: &Request,
    dispatch: impl FnOnce(&str, &Value) -> Result<Value, Fault>,
) -> Reply {
    let Some(message) = request.json() else {
        return envelope(&Value::Null, Err(Fault(-32700, "Parse error")));
    };
    let Some(method) = message.get("method").and_then(Value::as_str) else {
        return envelope(&Value::Null, Err(Fault(-32600, "Invalid Request")));
    };
    match message.get("id") {
        Some(id) => envelope(id, dispatch(method, message.get("params").unwrap_or(&Value::Null))),
        None => Reply::status(202),
    }
}

fn envelope(id: &Value, outcome: Result<Value, Fault>) -> Reply {
    Reply::json(match outcome {
        Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        Err(Fault(code, message)) => {
            json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
        }
    })
}
