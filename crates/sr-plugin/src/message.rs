//! The wire protocol: JSON-RPC 2.0, one message a line.

use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_resolve::parse_json;
use sr_transport::{Masker, excerpt, json_excerpt};

/// The version of the protocol, on which both sides agree in `initialize`.
pub(crate) const PROTOCOL: u64 = 1;

/// A plugin's well-formed answer. It leaves the two sides in step, even when it is an error.
pub(crate) type Answer = Result<RawOutput>;

pub(crate) fn request(id: u64, method: &str, params: &Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().into()
}

/// Reads the reply to the request `id`, with every secret masked.
pub(crate) fn reply(id: u64, line: &[u8], masker: &Masker) -> Result<Answer> {
    let malformed = |fault: &str| {
        Error::new(ErrorCode::InvalidResponse, format!("its reply {fault}"))
            .with_help("a plugin writes one reply a line to stdout, and all else to stderr")
            .with_upstream(None, excerpt(masker.text(&String::from_utf8_lossy(line)).as_bytes()))
    };
    let parsed = parse_json(line).map_err(|cause| malformed(&format!("is not JSON: {cause}")))?;
    if !parsed.duplicate_keys.is_empty() {
        return Err(malformed("has a key twice"));
    }
    let warning = parsed.warning().map(|warning| masker.text(&warning).into_owned());
    let mut reply = parsed.value;
    if reply.get("jsonrpc").is_none_or(|version| version != "2.0") {
        return Err(malformed("is not a JSON-RPC 2.0 response"));
    }
    if reply.get("id").is_none_or(|answered| *answered != id) {
        return Err(malformed("does not carry the request's id"));
    }
    let mut take = |key| {
        let mut member = reply.get_mut(key)?.take();
        masker.json(&mut member);
        Some(member)
    };
    if let Some(error) = take("error").filter(|error| !error.is_null()) {
        return Ok(Err(refusal(error)));
    }
    let result = take("result").ok_or_else(|| malformed("has neither a result nor an error"))?;
    let mut output = RawOutput::new(result);
    output.warnings.extend(warning);
    Ok(Ok(output))
}

/// The plugin's words stay out of the message, since hidden fields are removed only from excerpts.
fn refusal(error: Value) -> Error {
    let outcome = match error.get("code").and_then(Value::as_i64) {
        Some(-32700 | -32602..=-32600) => Outcome::Rejected,
        _ => Outcome::Unknown,
    };
    Error::new(ErrorCode::UpstreamError, "it answered with an error")
        .with_upstream(None, json_excerpt(error))
        .with_outcome(outcome)
}
