//! What a `tools/call` result means.

use serde_json::{Map, Value};
use sr_model::{EndpointSpec, Error, ErrorCode, Outcome, RawOutput, Result, text};
use sr_resolve::parse_json;
use sr_transport::{excerpt, json_excerpt};

use super::message::ROUNDED;

const MAX_MESSAGE_CHARS: usize = 300;

/// Decodes a result that has already been masked.
pub(super) fn decode(endpoint: &EndpointSpec, result: Value) -> Result<RawOutput> {
    let Value::Object(mut result) = result else {
        return Err(malformed("is not an object"));
    };
    refuse_unfinished(&result)?;
    let structured = result.remove("structuredContent").filter(|content| !content.is_null());
    let blocks = match result.remove("content") {
        Some(Value::Array(blocks)) => blocks,
        None | Some(Value::Null) => Vec::new(),
        Some(_) => return Err(malformed("has a `content` that is not a list")),
    };
    match result.get("isError") {
        Some(Value::Bool(true)) => return Err(failure(endpoint, &blocks, structured)),
        None | Some(Value::Null | Value::Bool(false)) => {}
        Some(_) => return Err(malformed("has an `isError` that is not a boolean")),
    }
    let mut output = match structured {
        Some(data) => from_structured(data, &blocks),
        None => from_blocks(endpoint, blocks),
    };
    if result.contains_key(ROUNDED) {
        output.warnings.push("an integer beyond 64 bits was rounded".to_owned());
    }
    Ok(output)
}

/// Continuing would mean sending the call again, with answers that only a person can give.
fn refuse_unfinished(result: &Map<String, Value>) -> Result<()> {
    match result.get("resultType").and_then(Value::as_str) {
        None | Some("complete") => Ok(()),
        Some(kind) => {
            let kind = text::shorten(kind, 40);
            let message = format!("the tool did not finish in one step (result type {kind:?})");
            Err(Error::new(ErrorCode::Unsupported, message)
                .with_help("tools that ask for input or start a task cannot be routed")
                .with_outcome(Outcome::Unknown))
        }
    }
}

fn from_structured(data: Value, blocks: &[Value]) -> RawOutput {
    let mut output = RawOutput::new(data);
    if blocks.iter().any(|block| text_of(block).is_none()) {
        output.warnings.push("content beside the structured result is left out".to_owned());
    }
    output
}

fn from_blocks(endpoint: &EndpointSpec, blocks: Vec<Value>) -> RawOutput {
    let is_amended = endpoint.fields.values().any(|field| field.schema.is_some());
    if let ([only], true) = (blocks.as_slice(), is_amended)
        && let Some(Ok(parsed)) = text_of(only).map(|text| parse_json(text.as_bytes()))
    {
        let warning = parsed.warning();
        let mut output = RawOutput::new(parsed.value);
        output.warnings.extend(warning);
        return output;
    }
    let mut output = RawOutput::opaque(blocks.into());
    if is_amended || !endpoint.outputs.is_empty() {
        output.warnings.push("the tool declares fields, but answered without them".to_owned());
    }
    output
}

fn failure(endpoint: &EndpointSpec, blocks: &[Value], structured: Option<Value>) -> Error {
    let said = blocks.iter().filter_map(text_of).collect::<Vec<_>>().join("\n");
    let body = match structured {
        Some(details) if said.is_empty() => json_excerpt(details),
        _ => excerpt(said.as_bytes()),
    };
    // Hidden fields are removed from the excerpt alone, so the message quotes nothing that
    // could be one.
    let has_fields = !endpoint.outputs.is_empty() || !endpoint.fields.is_empty();
    let message = match body.as_str().filter(|_| !has_fields) {
        Some(said) => format!("the tool failed: {}", text::shorten(said, MAX_MESSAGE_CHARS)),
        None => "the tool failed".to_owned(),
    };
    Error::new(ErrorCode::UpstreamError, message)
        .with_upstream(None, body)
        .with_outcome(Outcome::Unknown)
}

fn text_of(block: &Value) -> Option<&str> {
    block.get("text").filter(|_| block.get("type").is_some_and(|kind| kind == "text"))?.as_str()
}

fn malformed(fault: &str) -> Error {
    Error::new(ErrorCode::InvalidResponse, format!("the tool's result {fault}"))
        .with_outcome(Outcome::Unknown)
}
