//! Images, sound and other bytes travel as MCP content, not as base64 inside a model's context.

use rmcp::model::ContentBlock;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sr_model::wire;
use sr_runtime::Output;

/// What model providers take as an image. Any other type would fail the host's whole request.
const IMAGES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

/// Takes binary content out of a result, and leaves a note in its place.
pub(crate) fn detach(output: &mut Output, mut text_room: usize) -> Vec<ContentBlock> {
    match &mut output.data {
        Value::Object(body) if output.opaque => bytes(body).into_iter().collect(),
        Value::Array(blocks) if output.opaque => {
            blocks.iter_mut().filter_map(|content| block(content, &mut text_room)).collect()
        }
        _ => Vec::new(),
    }
}

/// A body in the form `{"media_type", "base64"}`.
fn bytes(body: &mut Map<String, Value>) -> Option<ContentBlock> {
    let media_type = wire::essence(body.get("media_type")?.as_str()?);
    let base64 = body.get("base64")?.as_str()?;
    let content = if IMAGES.contains(&&*media_type) {
        json!({"type": "image", "mimeType": media_type, "data": base64})
    } else if media_type.starts_with("audio/") {
        json!({"type": "audio", "mimeType": media_type, "data": base64})
    } else {
        let resource =
            json!({"uri": "schemarouter:result", "mimeType": media_type, "blob": base64});
        json!({"type": "resource", "resource": resource})
    };
    let content = serde_json::from_value(content).ok()?;
    body.remove("base64");
    body.insert("attached".to_owned(), true.into());
    Some(content)
}

/// A content block of an MCP source. Text stays in the result, where it can be cut.
fn block(content: &mut Value, text_room: &mut usize) -> Option<ContentBlock> {
    let kind = content.get("type").filter(|kind| *kind != "text")?;
    let text = content.pointer("/resource/text").and_then(Value::as_str).unwrap_or_default();
    *text_room = text_room.checked_sub(text.len())?;
    let block = ContentBlock::deserialize(&*content).ok()?;
    *content = json!({"type": kind, "attached": true});
    Some(block)
}
