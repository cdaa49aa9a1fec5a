//! JSON-RPC 2.0 requests and replies.

use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result, text};
use sr_resolve::parse_json;
use sr_transport::{excerpt, json_excerpt};

const MAX_MESSAGE_CHARS: usize = 300;
const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

pub(crate) fn request(id: u64, method: &str, params: Value) -> Value {
    let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method});
    if let Some(members) = request.as_object_mut() {
        members.insert("params".to_owned(), params);
    }
    request
}

/// The result in the body of a 2xx reply to the request `id`.
///
/// The order matters: neither an error nor a result is believed before it is known to answer this call.
pub(crate) fn result(id: u64, status: u16, body: &[u8]) -> Result<RawOutput> {
    let invalid = |why: &str| {
        Error::new(ErrorCode::InvalidResponse, format!("the reply {why}"))
            .with_outcome(Outcome::Unknown)
            .with_upstream(Some(status), excerpt(body))
    };
    let parsed = parse_json(body).map_err(|cause| invalid(&format!("is not JSON: {cause}")))?;
    let warning = parsed.warning();
    let mut reply = parsed.value;
    if reply.get("jsonrpc").is_none_or(|version| version != "2.0") {
        return Err(invalid("is not a JSON-RPC 2.0 response object"));
    }
    if reply.get("id").is_none_or(|answered| *answered != id) {
        // A server that cannot read a request cannot repeat its id, and has done nothing.
        let is_unread = reply.get("id") == Some(&Value::Null)
            && matches!(
                reply.pointer("/error/code").and_then(Value::as_i64),
                Some(PARSE_ERROR | INVALID_REQUEST)
            );
        let outcome = if is_unread { Outcome::Rejected } else { Outcome::Unknown };
        return Err(invalid("does not carry the request's id").with_outcome(outcome));
    }
    if let Some(error) = reply.get_mut("error").filter(|error| !error.is_null()) {
        return Err(upstream_error(status, error.take()));
    }
    let result =
        reply.get_mut("result").ok_or_else(|| invalid("has neither a result nor an error"))?;
    let mut output = RawOutput::new(result.take());
    output.warnings.extend(warning);
    Ok(output)
}

fn upstream_error(status: u16, error: Value) -> Error {
    let code = error.get("code").and_then(Value::as_i64);
    let outcome = match code {
        Some(PARSE_ERROR | INVALID_REQUEST | METHOD_NOT_FOUND | INVALID_PARAMS) => {
            Outcome::Rejected
        }
        _ => Outcome::Unknown,
    };
    let mut message = "the upstream answered with JSON-RPC error".to_owned();
    message.extend(code.map(|code| format!(" {code}")));
    let said = error.get("message").and_then(Value::as_str);
    message.extend(said.map(|said| format!(": {:?}", text::shorten(said, MAX_MESSAGE_CHARS))));
    Error::new(ErrorCode::UpstreamError, message)
        .with_outcome(outcome)
        .with_upstream(Some(status), json_excerpt(error))
}
