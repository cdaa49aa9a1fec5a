//! Reading a server's whole tool list, within bounds.

use std::collections::HashSet;

use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Limits, Result};

/// Follows cursors to the end, and returns the pages as one `tools/list` result.
///
/// An empty cursor is a cursor, but some servers end their list with one. So it is followed, and
/// the list ends there if the server refuses it, repeats it or starts over.
pub(super) async fn tools<Page: Future<Output = Result<Value>>>(
    fetch: impl Fn(Option<String>) -> Page,
    limits: &Limits,
) -> Result<Value> {
    let (mut tools, mut bytes) = (Vec::<Value>::new(), 0);
    let mut cursor: Option<String> = None;
    let mut followed = HashSet::new();
    for _ in 0..limits.max_tool_pages {
        let may_be_past_the_end = cursor.as_deref() == Some("");
        let mut page = match fetch(cursor).await {
            Err(error) if may_be_past_the_end && is_refusal(&error) => json!({"tools": []}),
            page => page?,
        };
        let size = page.to_string().len();
        let next = page.get_mut("nextCursor").map(Value::take);
        let listed = page.get_mut("tools").and_then(Value::as_array_mut);
        let listed = listed.ok_or_else(|| invalid("a `tools/list` result has no `tools` array"))?;
        let is_known =
            |tool: &Value| tools.iter().any(|known| known.get("name") == tool.get("name"));
        if may_be_past_the_end && listed.first().is_some_and(is_known) {
            return Ok(json!({"tools": tools}));
        }
        bytes += size;
        if bytes > limits.max_document_bytes {
            let limit = limits.max_document_bytes;
            return Err(Error::limit("the size of the tool list", limit, "max_document_bytes"));
        }
        tools.append(listed);
        if tools.len() > limits.max_tools {
            return Err(Error::limit("the number of tools", limits.max_tools, "max_tools"));
        }
        cursor = match next {
            Some(Value::String(next)) if followed.insert(next.clone()) => Some(next),
            Some(Value::String(next)) if !next.is_empty() => {
                return Err(invalid("the tool list repeats a cursor"));
            }
            None | Some(Value::Null | Value::String(_)) => return Ok(json!({"tools": tools})),
            Some(_) => return Err(invalid("the tool list has a cursor that is not a string")),
        };
    }
    Err(Error::limit(
        "the number of pages of the tool list",
        limits.max_tool_pages,
        "max_tool_pages",
    ))
}

/// A passing failure must not look like the end of the list.
fn is_refusal(error: &Error) -> bool {
    error.code() == ErrorCode::UpstreamError && !error.is_transient()
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorCode::InvalidDocument, message)
}
