//! Reading a server's whole tool list, within bounds.

use std::collections::HashSet;

use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Limits, Result};

use super::session::Session;

/// Follows cursors to the end, and returns the pages as one `tools/list` result.
pub(super) async fn tools(session: &Session, limits: &Limits) -> Result<Value> {
    let (mut tools, mut bytes) = (Vec::new(), 0);
    let mut cursor: Option<String> = None;
    let mut followed = HashSet::new();
    for _ in 0..limits.max_tool_pages {
        let mut page = session.list_tools(cursor.as_deref()).await?;
        bytes += page.to_string().len();
        if bytes > limits.max_document_bytes {
            let limit = limits.max_document_bytes;
            return Err(Error::limit("the size of the tool list", limit, "max_document_bytes"));
        }
        let listed = page.get_mut("tools").and_then(Value::as_array_mut);
        tools.append(listed.ok_or_else(|| invalid("a `tools/list` result has no `tools` array"))?);
        if tools.len() > limits.max_tools {
            return Err(Error::limit("the number of tools", limits.max_tools, "max_tools"));
        }
        // Cursors are opaque, so an empty one is a cursor too.
        cursor = match page.get("nextCursor") {
            None | Some(Value::Null) => return Ok(json!({"tools": tools})),
            Some(Value::String(next)) if followed.insert(next.clone()) => Some(next.clone()),
            Some(Value::String(_)) => return Err(invalid("the tool list repeats a cursor")),
            Some(_) => return Err(invalid("the tool list has a cursor that is not a string")),
        };
    }
    Err(Error::limit(
        "the number of pages of the tool list",
        limits.max_tool_pages,
        "max_tool_pages",
    ))
}

fn invalid(message: &str) -> Error {
    Error::new(ErrorCode::InvalidDocument, message)
}
