//! The wire protocol: JSON-RPC 2.0, one message a line.

use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result};
use sr_resolve::parse_json;
use sr_transport::{Masker, excerpt, json_excerpt};

/// The version of the protocol, on which both sides agree in `initialize`.
pub(crate) const PROTOCOL: u64 = 1;
/// The member of `initialize` in which each side says how many requests may be open at a time.
pub(crate) const CONCURRENCY: &str = "max_concurrent_requests";
pub(crate) const MAX_CONCURRENCY: u32 = 64;

/// A plugin's well-formed answer. It leaves the two sides in step, even when it is an error.
pub(crate) type Answer = Result<RawOutput>;

pub(crate) fn request(id: u64, method: &str, params: &Value) -> Vec<u8> {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().into()
}

/// Reads a reply and its id, with every secret masked, or says what is wrong with it.
pub(crate) fn reply(line: &[u8], masker: &Masker) -> Result<(Option<u64>, Answer), String> {
    let parsed = parse_json(line).map_err(|cause| format!("is not JSON: {cause}"))?;
    if !parsed.duplicate_keys.is_empty() {
        return Err("has a key twice".into());
    }
    let warning = parsed.warning().map(|warning| masker.text(&warning).into_owned());
    let mut reply = parsed.value;
    if reply.get("jsonrpc").is_none_or(|version| version != "2.0") {
        return Err("is not a JSON-RPC 2.0 response".into());
    }
    let id = reply.get("id").and_then(Value::as_u64);
    let mut take = |key| {
        let mut member = reply.get_mut(key)?.take();
        masker.json(&mut member);
        Some(member)
    };
    if let Some(error) = take("error").filter(|error| !error.is_null()) {
        return Ok((id, Err(refusal(error))));
    }
    let result = take("result").ok_or("has neither a result nor an error")?;
    let mut output = RawOutput::new(result);
    output.warnings.extend(warning);
    Ok((id, Ok(output)))
}

/// The error for a line that is no reply, with the line if the caller may see it.
pub(crate) fn malformed(fault: &str, line: Option<&[u8]>, masker: &Masker) -> Error {
    let error = Error::new(ErrorCode::InvalidResponse, format!("its reply {fault}"))
        .with_help("a plugin writes one reply a line to stdout, and all else to stderr");
    match line {
        Some(line) => error.with_upstream(None, excerpt(&masker.body(line.to_vec().into()))),
        None => error,
    }
}

/// The plugin's words stay out of the message, since hidden fields are removed only from excerpts.
fn refusal(error: Value) -> Error {
    let outcome = Outcome::of_json_rpc_error(error.get("code").and_then(Value::as_i64));
    Error::new(ErrorCode::UpstreamError, "it answered with an error")
        .with_upstream(None, json_excerpt(error))
        .with_outcome(outcome)
}
