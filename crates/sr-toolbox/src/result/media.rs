//! Images, sound and other bytes travel beside a result, not as base64 inside a model's context.

use bytes::Bytes;
use serde_json::{Value, json};
use sr_schema::{Data, JsonText};

/// A part of a result that is not text.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Attachment {
    /// The body of a reply.
    Blob {
        /// Its media type, in lower case and without parameters.
        media_type: String,
        /// Its content.
        bytes: Bytes,
    },
    /// A content block of an MCP source, as MCP writes it.
    Block(Value),
}

/// Takes binary content out of a result's data and the content beside it, and leaves notes.
pub(super) fn detach(
    mut data: Data,
    content: &mut [Value],
    mut text_room: usize,
) -> (JsonText, Vec<Attachment>) {
    let mut attachments = Vec::new();
    let mut detach_blocks = |blocks: &mut [Value]| {
        attachments.extend(blocks.iter_mut().filter_map(|it| block(it, &mut text_room)));
    };
    if let Data::Opaque(Value::Array(blocks)) = &mut data {
        detach_blocks(blocks);
    }
    detach_blocks(content);
    let Data::Blob(blob) = data else { return (data.into_json(), attachments) };
    let note = json!({"media_type": blob.media_type, "attached": true});
    attachments.push(Attachment::Blob { media_type: blob.media_type, bytes: blob.bytes });
    ((&note).into(), attachments)
}

/// Text, and a block that lacks what its type needs, stay in the result, where they can be cut.
fn block(content: &mut Value, text_room: &mut usize) -> Option<Attachment> {
    let text = |pointer| content.pointer(pointer).and_then(Value::as_str);
    let kind = text("/type")?;
    let _required = match kind {
        "image" | "audio" => text("/data").and(text("/mimeType")),
        "resource" => text("/resource/uri").and(text("/resource/text").or(text("/resource/blob"))),
        "resource_link" => text("/uri").and(text("/name")),
        _ => None,
    }?;
    *text_room = text_room.checked_sub(text("/resource/text").map_or(0, str::len))?;
    let note = json!({"type": kind, "attached": true});
    Some(Attachment::Block(std::mem::replace(content, note)))
}
