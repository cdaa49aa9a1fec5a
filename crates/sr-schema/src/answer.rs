//! A reply once it is validated, with hidden fields gone and the selection applied.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use sr_model::Result;

use crate::{Blob, JsonText, NextPage, Page, Paging};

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
    /// The media type that the upstream named, in lower case and without parameters.
    pub media_type: Option<String>,
    /// All the arguments of the call that gives the next records. They hold no pin.
    pub next_arguments: Option<Map<String, Value>>,
    /// How far it got, if all pages were asked for.
    pub paging: Option<Paging>,
    /// The reply as a page, if its endpoint may have several. It is for trusted code only.
    pub page: Option<Box<Page>>,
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
    /// `{"ok": true, "data", "warnings", "headers"}`, and those of `"content"`,
    /// `"next_arguments"` and `"paging"` that it has.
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
        let (data, paging) = (data.as_str(), self.paging_members());
        format!(
            r#"{{"ok":true,"data":{data},"warnings":{warnings},"headers":{headers}{content}{paging}}}"#
        )
    }

    /// Those of the members `next_arguments` and `paging` that it has, each after a comma.
    pub fn paging_members(&self) -> String {
        let next =
            self.next_arguments.iter().map(|it| format!(r#","next_arguments":{}"#, json!(it)));
        next.chain(self.paging.iter().map(|it| format!(r#","paging":{}"#, json!(it)))).collect()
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
