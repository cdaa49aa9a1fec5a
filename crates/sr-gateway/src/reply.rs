//! A toolbox's tools and replies, as MCP writes them. A reply's JSON is given both as structured
//! content and as text.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::ErrorData;
use rmcp::model::{CallToolResult, ContentBlock, ListToolsResult, RequestId};
use sr_model::Error;
use sr_toolbox::{Attachment, Definitions, Reply};

/// What model providers take as an image. Any other type would fail the host's whole request.
const IMAGES: [&str; 4] = ["image/gif", "image/jpeg", "image/png", "image/webp"];

pub(crate) fn tools(page: Definitions) -> serde_json::Result<ListToolsResult> {
    let tools = page.tools.into_iter().map(|tool| serde_json::from_value(tool.to_mcp()));
    let mut list = ListToolsResult::with_all_items(tools.collect::<Result<_, _>>()?);
    list.next_cursor = page.next_cursor;
    Ok(list)
}

/// Only a tool that does not exist is a protocol error. A model is shown every other failure.
pub(crate) fn unknown_tool(error: &Error) -> ErrorData {
    ErrorData::invalid_params(error.message().to_owned(), None)
}

pub(crate) fn result(reply: &Reply) -> CallToolResult {
    let attachments = reply.attachments().iter().filter_map(|attachment| {
        let mut json = Vec::new();
        write_attachment(&mut json, attachment);
        serde_json::from_slice(&json).ok()
    });
    let text = std::iter::once(ContentBlock::text(reply.json()));
    let mut result = CallToolResult::success(text.chain(attachments).collect());
    result.structured_content = serde_json::from_str(reply.json()).ok();
    result.is_error = Some(reply.is_error());
    result
}

/// The JSON-RPC response that [`result`] would lead to, written into one buffer without a tree.
pub(crate) fn response(reply: &Reply, id: &RequestId, states_type: bool) -> Vec<u8> {
    let json = reply.json();
    let blobs = reply.attachments().iter().map(|attachment| match attachment {
        Attachment::Blob { bytes, .. } => bytes.len().div_ceil(3) * 4 + 256,
        _ => 0,
    });
    let mut out = Vec::with_capacity(json.len() * 5 / 2 + blobs.sum::<usize>() + 256);
    out.extend(br#"{"jsonrpc":"2.0","id":"#);
    write_json(&mut out, id);
    out.extend(br#","result":{"#);
    if states_type {
        out.extend(br#""resultType":"complete","#);
    }
    out.extend(br#""content":[{"type":"text","text":"#);
    write_quoted(&mut out, json);
    out.push(b'}');
    for attachment in reply.attachments() {
        out.push(b',');
        write_attachment(&mut out, attachment);
    }
    out.extend(br#"],"structuredContent":"#);
    out.extend(json.as_bytes());
    out.extend(br#","isError":"#);
    write_json(&mut out, &reply.is_error());
    out.extend(b"}}");
    out
}

fn write_attachment(out: &mut Vec<u8>, attachment: &Attachment) {
    match attachment {
        Attachment::Blob { media_type, bytes } => write_blob(out, media_type, bytes),
        Attachment::Block(block) => match serde::Deserialize::deserialize(block) {
            Ok::<ContentBlock, _>(block) => write_json(out, &block),
            Err(_) => write_json(out, &ContentBlock::text("a malformed attachment is left out")),
        },
        _ => write_json(out, &ContentBlock::text("an attachment is left out")),
    }
}

fn write_blob(out: &mut Vec<u8>, media_type: &str, bytes: &[u8]) {
    let (start, member, end) = if IMAGES.contains(&media_type) {
        (r#"{"type":"image","mimeType":"#, r#","data":""#, r#""}"#)
    } else if media_type.starts_with("audio/") {
        (r#"{"type":"audio","mimeType":"#, r#","data":""#, r#""}"#)
    } else {
        let start = r#"{"type":"resource","resource":{"uri":"schemarouter:result","mimeType":"#;
        (start, r#","blob":""#, r#""}}"#)
    };
    out.extend(start.as_bytes());
    write_json(out, &media_type);
    out.extend(member.as_bytes());
    let at = out.len();
    out.resize(at + bytes.len().div_ceil(3) * 4, 0);
    let _has_room = BASE64_STANDARD.encode_slice(bytes, out.split_at_mut(at).1);
    out.extend(end.as_bytes());
}

/// Writes JSON text as a JSON string. Such text has a quote every few bytes, and serde_json stops
/// to copy at each of them, which would be an eighth of the instructions of a call.
fn write_quoted(out: &mut Vec<u8>, json: &str) {
    if json.bytes().min().is_some_and(|lowest| lowest < b' ') {
        return write_json(out, &json);
    }
    out.push(b'"');
    for piece in json.as_bytes().chunks(127) {
        // Backslashes stay wherever a byte steps over one.
        let (mut escaped, mut end) = ([b'\\'; 256], 0_u8);
        for &byte in piece {
            end += u8::from(matches!(byte, b'"' | b'\\'));
            escaped.get_mut(usize::from(end)).into_iter().for_each(|place| *place = byte);
            end += 1;
        }
        out.extend_from_slice(escaped.split_at(end.into()).0);
    }
    out.push(b'"');
}

/// Everything that is written here has string keys, so this cannot fail.
fn write_json(out: &mut Vec<u8>, value: &impl serde::Serialize) {
    let _ = serde_json::to_writer(out, value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_quoted_as_serde_json_quotes_it() {
        let mut random = fastrand::Rng::with_seed(7);
        for alphabet in ["\"", "\"\\", "\"\\/a é€😀\u{7f}\u{2028}", "\"\\a\n\u{0}\u{1f}"] {
            let alphabet: Vec<_> = alphabet.chars().collect();
            for length in 0..400 {
                let text: String = (0..length).filter_map(|_| random.choice(&alphabet)).collect();
                let mut written = Vec::new();
                write_quoted(&mut written, &text);
                assert_eq!(written, serde_json::to_vec(&text).unwrap(), "{text:?}");
            }
        }
    }
}
