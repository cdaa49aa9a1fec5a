//! JSON-RPC 2.0 requests and replies.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result, text};
use sr_resolve::parse_json;
use sr_transport::excerpt;

const MAX_MESSAGE_CHARS: usize = 300;
/// The codes "parse error" and "invalid request".
const UNREADABLE: [i64; 2] = [-32700, -32600];

pub(crate) fn request(id: u64, method: &str, params: Value) -> Value {
    let mut request = json!({"jsonrpc": "2.0", "id": id, "method": method});
    if let Some(members) = request.as_object_mut() {
        members.insert("params".to_owned(), params);
    }
    request
}

/// An error's code, wherever it stands among members that an excerpt would cut.
#[derive(Deserialize)]
struct Coded {
    code: i64,
}

/// [`result_text`] as a tree.
pub(crate) fn result(id: u64, status: u16, body: &Bytes) -> Result<RawOutput> {
    let parsed = parse_json(&result_text(id, status, body)?).map_err(|cause| {
        Error::new(ErrorCode::InvalidResponse, format!("the result cannot be read: {cause}"))
    })?;
    Ok(RawOutput::new(parsed.value))
}

/// The JSON text of the result in the body of a 2xx reply to the request `id`.
///
/// The order matters: neither an error nor a result is believed before it is known to answer this call.
pub(crate) fn result_text(id: u64, status: u16, body: &Bytes) -> Result<Bytes> {
    let invalid = |why: &str| {
        Error::new(ErrorCode::InvalidResponse, format!("the reply {why}"))
            .with_outcome(Outcome::Unknown)
            .with_upstream(Some(status), excerpt(body))
    };
    let text = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let members: HashMap<String, &RawValue> =
        serde_json::from_slice(text).map_err(|cause| match cause.is_data() {
            true => invalid("is not a JSON-RPC 2.0 response object"),
            false => invalid(&format!("is not JSON: {cause}")),
        })?;
    let brief = |name| members.get(name).map(|raw| excerpt(raw.get().as_bytes()));
    if brief("jsonrpc").is_none_or(|version| version != "2.0") {
        return Err(invalid("is not a JSON-RPC 2.0 response object"));
    }
    let error = brief("error").filter(|error| !error.is_null());
    let code = members.get("error").and_then(|raw| serde_json::from_str(raw.get()).ok());
    let code = code.map(|Coded { code }| code);
    if brief("id").is_none_or(|answered| answered != id) {
        // Only a server that could not read a request has a reason not to repeat its id.
        let is_unread = |code: &i64| UNREADABLE.contains(code) && brief("id") == Some(Value::Null);
        let outcome = Outcome::of_json_rpc_error(code.filter(is_unread));
        return Err(invalid("does not carry the request's id").with_outcome(outcome));
    }
    if let Some(error) = error {
        return Err(upstream_error(status, code, error));
    }
    let result =
        members.get("result").ok_or_else(|| invalid("has neither a result nor an error"))?;
    Ok(body.slice_ref(result.get().as_bytes()))
}

fn upstream_error(status: u16, code: Option<i64>, error: Value) -> Error {
    let mut message = "the upstream answered with JSON-RPC error".to_owned();
    message.extend(code.map(|code| format!(" {code}")));
    let said = error.get("message").and_then(Value::as_str);
    message.extend(said.map(|said| format!(": {:?}", text::shorten(said, MAX_MESSAGE_CHARS))));
    Error::new(ErrorCode::UpstreamError, message)
        .with_outcome(Outcome::of_json_rpc_error(code))
        .with_upstream(Some(status), error)
}
