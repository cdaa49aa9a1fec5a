//! A reply once it is validated, with hidden fields gone and the selection applied.

use indexmap::IndexMap;
use serde_json::{Value, json};
use sr_model::Result;

use crate::{Blob, JsonText, NextPage};

/// What a caller may see of a reply. No tree has been built for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The selected fields, or everything that is not hidden.
    pub data: Data,
    /// What the caller should know about the data.
    pub warnings: Vec<String>,
    /// Headers of the reply, by lower-case name.
    pub headers: IndexMap<String, String>,
    /// MCP content blocks that came beside the data.
    pub content: Vec<Value>,
    /// Where the records continue. It may hold pinned values, so it is for trusted code only.
    pub next: Option<NextPage>,
}

/// The result inside an [`Answer`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// JSON.
    Json(JsonText),
    /// Text that is not JSON.
    Text(String),
    /// Bytes that are not text.
    Blob(Blob),
    /// Something else that no schema describes: `null` for no body, or MCP content blocks.
    Opaque(Value),
}

impl Answer {
    /// `{"ok": true, "data", "warnings", "headers"}`, and `"content"` if there is any.
    pub fn to_json(&self) -> String {
        let written;
        let data = match &self.data {
            Data::Json(text) => text,
            other => {
                written = other.clone().into_json();
                &written
            }
        };
        let (warnings, headers) = (json!(self.warnings), json!(self.headers));
        let content = match self.content.as_slice() {
            [] => String::new(),
            blocks => format!(r#","content":{}"#, json!(blocks)),
        };
        let data = data.as_str();
        format!(r#"{{"ok":true,"data":{data},"warnings":{warnings},"headers":{headers}{content}}}"#)
    }
}

impl Data {
    /// As JSON text: text is a string, and a blob is `{"media_type", "base64"}`.
    pub fn into_json(self) -> JsonText {
        match self {
            Self::Json(text) => text,
            Self::Text(text) => (&Value::String(text)).into(),
            Self::Blob(blob) => (&blob.to_value()).into(),
            Self::Opaque(value) => (&value).into(),
        }
    }

    /// The tree of what [`Data::into_json`] writes.
    ///
    /// # Errors
    /// Those of [`JsonText::to_value`].
    pub fn to_value(&self) -> Result<Value> {
        match self {
            Self::Json(text) => text.to_value(),
            Self::Text(text) => Ok(text.as_str().into()),
            Self::Blob(blob) => Ok(blob.to_value()),
            Self::Opaque(value) => Ok(value.clone()),
        }
    }
}
