//! A tool's result: one JSON object, given both as structured content and as text.

use std::io;

use rmcp::model::{CallToolResult, ContentBlock, RequestId};
use serde::Serialize;
use sr_model::Error;
use sr_runtime::Failure;

/// The object is serialised once, and then only copied.
pub(crate) struct Reply {
    json: String,
    is_error: bool,
    attachments: Vec<ContentBlock>,
}

impl Reply {
    pub(crate) fn success(object: &impl Serialize) -> Self {
        Self::from_json(to_json(object))
    }

    pub(crate) fn failure(error: &Error) -> Self {
        Self { is_error: true, ..Self::success(&Failure(error)) }
    }

    /// `None` if it would take more than `max_bytes`.
    pub(crate) fn within(object: &impl Serialize, max_bytes: usize) -> Option<Self> {
        json_within(object, max_bytes).map(Self::from_json)
    }

    /// `json` must be the text of an object.
    pub(crate) fn from_json(json: String) -> Self {
        Self { json, is_error: false, attachments: Vec::new() }
    }

    pub(crate) fn with_attachments(self, attachments: Vec<ContentBlock>) -> Self {
        Self { attachments, ..self }
    }

    pub(crate) fn into_result(self) -> CallToolResult {
        let structured = serde_json::from_str(&self.json).ok();
        let text = std::iter::once(ContentBlock::text(self.json));
        let mut result = CallToolResult::success(text.chain(self.attachments).collect());
        (result.structured_content, result.is_error) = (structured, Some(self.is_error));
        result
    }

    /// The JSON-RPC response that [`Reply::into_result`] would lead to, without building its tree.
    pub(crate) fn into_response(self, id: &RequestId, states_type: bool) -> String {
        let Self { json, is_error, attachments } = self;
        let (id, text) = (to_json(id), to_json(&json));
        let more: String = attachments.iter().map(|block| format!(",{}", to_json(block))).collect();
        [
            r#"{"jsonrpc":"2.0","id":"#,
            &id,
            if states_type { r#","result":{"resultType":"complete","# } else { r#","result":{"# },
            r#""content":[{"type":"text","text":"#,
            &text,
            "}",
            &more,
            r#"],"structuredContent":"#,
            &json,
            if is_error { r#","isError":true}}"# } else { r#","isError":false}}"# },
        ]
        .concat()
    }
}

/// Everything that this crate serialises has string keys, so this cannot fail.
pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// The JSON of `value`, unless it is longer than `max_bytes`. The work is bounded by that too.
pub(crate) fn json_within(value: &impl Serialize, max_bytes: usize) -> Option<String> {
    let mut buffer = Bounded { bytes: Vec::with_capacity(max_bytes.min(2048)), max_bytes };
    serde_json::to_writer(&mut buffer, value).ok()?;
    String::from_utf8(buffer.bytes).ok()
}

struct Bounded {
    bytes: Vec<u8>,
    max_bytes: usize,
}

impl io::Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.len() > self.max_bytes - self.bytes.len() {
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
