//! What a `tools/call` result means.

use serde_json::Value;
use sr_model::wire::Bytes;
use sr_model::{EndpointSpec, Error, ErrorCode, Outcome, Result, text};
use sr_resolve::parse_json;
use sr_schema::{Body, Reply, Selection};
use sr_transport::excerpt;

use super::message::{Members, parse};

const MAX_MESSAGE_CHARS: usize = 300;

/// Decodes the JSON text of a result that has already been masked.
pub(super) fn decode(selection: &Selection, text: &Bytes) -> Result<Reply> {
    let members: Members<'_> =
        serde_json::from_slice(text).map_err(|_| malformed("is not a JSON object"))?;
    let raw = |name| members.get(name).filter(|raw| raw.get() != "null");
    let member = |name| raw(name).map(|raw| parse(raw).unwrap_or_default());
    refuse_unfinished(member("resultType"))?;
    let structured = raw("structuredContent").map(|raw| text.slice_ref(raw.get().as_bytes()));
    let (blocks, rounding) = match raw("content").map(|raw| parse_json(raw.get().as_bytes())) {
        None => (Vec::new(), None),
        Some(Ok(parsed)) => match (parsed.warning(), parsed.value) {
            (rounding, Value::Array(blocks)) => (blocks, rounding),
            _ => return Err(malformed("has a `content` that is not a list")),
        },
        Some(Err(_)) => return Err(malformed("nests too deeply")),
    };
    let endpoint = selection.endpoint();
    match member("isError") {
        Some(Value::Bool(true)) => return Err(failure(endpoint, &blocks, structured)),
        None | Some(Value::Bool(false)) => {}
        Some(_) => return Err(malformed("has an `isError` that is not a boolean")),
    }
    let mut reply = match structured {
        Some(data) => from_structured(data, blocks, selection),
        None => from_blocks(endpoint, blocks),
    };
    reply.warnings.extend(rounding);
    Ok(reply)
}

/// Continuing would mean sending the call again, with answers that only a person can give.
fn refuse_unfinished(result_type: Option<Value>) -> Result<()> {
    match result_type.as_ref().and_then(Value::as_str) {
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

/// Nothing tells where a hidden field lies in prose or a picture, so those go with none.
fn from_structured(data: Bytes, mut blocks: Vec<Value>, selection: &Selection) -> Reply {
    drop_copies(&mut blocks, &data);
    let mut reply = Reply::new(Body::Json(data));
    if selection.hidden().is_empty() {
        reply.content = blocks;
    } else if !blocks.is_empty() {
        let warning = "content beside the structured result is left out, since fields are hidden";
        reply.warnings.push(warning.to_owned());
    }
    reply
}

/// Drops the text that only repeats the structured result, for clients that cannot read that.
/// SDKs wrap any other value than an object in one member, and repeat a list item by item.
fn drop_copies(blocks: &mut Vec<Value>, data: &[u8]) {
    fn dense(json: &[u8]) -> impl Iterator<Item = &u8> {
        json.iter().filter(|byte| !byte.is_ascii_whitespace())
    }
    // The usual copy differs only in its indentation, and needs no tree.
    if let [only] = blocks.as_slice()
        && text_of(only).is_some_and(|text| dense(text.as_bytes()).eq(dense(data)))
    {
        return blocks.clear();
    }
    let has_text = blocks.iter().any(|block| text_of(block).is_some());
    let Some(Ok(whole)) = has_text.then(|| parse_json(data).map(|parsed| parsed.value)) else {
        return;
    };
    let wrapped = whole.as_object().filter(|members| members.len() == 1);
    let wrapped = wrapped.and_then(|members| members.values().next()).unwrap_or(&whole);
    let mut items = wrapped.as_array().into_iter().flatten().peekable();
    blocks.retain(|block| {
        let Some(text) = text_of(block) else { return true };
        let value = parse_json(text.as_bytes()).ok().map(|parsed| parsed.value);
        let is_same = |part: &Value| part == text || Some(part) == value.as_ref();
        !(is_same(&whole) || is_same(wrapped) || items.next_if(|item| is_same(item)).is_some())
    });
}

fn from_blocks(endpoint: &EndpointSpec, blocks: Vec<Value>) -> Reply {
    let is_amended = endpoint.fields.values().any(|field| field.schema.is_some());
    if let ([only], true) = (blocks.as_slice(), is_amended)
        && let Some(Ok(parsed)) = text_of(only).map(|text| parse_json(text.as_bytes()))
    {
        let warning = parsed.warning();
        let mut reply = Reply::new(Body::Value(parsed.value));
        reply.warnings.extend(warning);
        return reply;
    }
    let mut reply = Reply::new(Body::Opaque(blocks.into()));
    if is_amended || !endpoint.outputs.is_empty() {
        reply.warnings.push("the tool declares fields, but answered without them".to_owned());
    }
    reply
}

fn failure(endpoint: &EndpointSpec, blocks: &[Value], structured: Option<Bytes>) -> Error {
    let said = blocks.iter().filter_map(text_of).collect::<Vec<_>>().join("\n");
    let body =
        excerpt(structured.as_deref().filter(|_| said.is_empty()).unwrap_or(said.as_bytes()));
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
