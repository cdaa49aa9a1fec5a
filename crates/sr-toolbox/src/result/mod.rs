//! A tool's result: one JSON object, and the bytes that travel beside it.

mod cut;
mod media;
mod pages;
mod strings;

use std::fmt;

use serde::Serialize;
use sr_model::Error;
use sr_runtime::Failure;
use sr_schema::{Answer, JsonText, is_within};

pub(crate) use self::cut::{Origin, resume};
pub use self::media::Attachment;
use crate::dispatch::Context;
use crate::to_json;

const START: &str = r#"{"ok":true,"data":"#;
const WARNINGS: &str = r#","warnings":"#;
const HEADERS: &str = r#","headers":"#;

/// What a tool answers.
#[derive(Clone)]
pub struct Reply {
    json: String,
    is_error: bool,
    attachments: Vec<Attachment>,
}

impl Reply {
    /// The reply that reports `error`, as `{"ok": false, "error"}`.
    pub fn failure(error: &Error) -> Self {
        Self::success(&Failure(error)).failed()
    }

    /// The text of one JSON object, to be shown to the model.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// Whether it reports a failure.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// Images, sound and other bytes. The JSON has `"attached": true` in the place of each.
    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    pub(crate) fn success(object: &impl Serialize) -> Self {
        Self::from_json(to_json(object))
    }

    /// The same reply, as one that reports a failure.
    pub(crate) fn failed(self) -> Self {
        Self { is_error: true, ..self }
    }

    pub(crate) fn from_json(json: String) -> Self {
        Self { json, is_error: false, attachments: Vec::new() }
    }
}

/// Leaves out the content, which may be large or private.
impl fmt::Debug for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply").field("is_error", &self.is_error).finish_non_exhaustive()
    }
}

/// A call's result without its attachments.
struct Parts {
    data: JsonText,
    warnings: Vec<String>,
    /// A JSON object.
    headers: String,
    /// The member `content` with its comma, or nothing.
    content: String,
    /// The members `next_arguments` and `paging` with their commas, or nothing.
    paging: String,
}

/// The reply to a call that succeeded: all of its result, or the first page.
pub(crate) async fn present(context: &Context, origin: &Origin, mut answer: Answer) -> Reply {
    let max_bytes = context.toolbox.0.settings.max_result_bytes;
    if answer.next_arguments.take_if(|it| !is_within(it.values(), max_bytes / 4)).is_some() {
        answer.warnings.push("there are more records; `next_arguments` is too large".to_owned());
    }
    let paging = answer.paging_members();
    let Answer { data, mut warnings, headers, mut content, .. } = answer;
    let (data, attachments) = media::detach(data, &mut content, max_bytes);
    let mut content = match content.is_empty() {
        true => String::new(),
        false => format!(r#","content":{}"#, to_json(&content)),
    };
    let (notes, headers) = (to_json(&warnings), to_json(&headers));
    let whole = [START, data.as_str(), WARNINGS, &notes, HEADERS, &headers, &content, &paging, "}"];
    if whole.iter().map(|piece| piece.len()).sum::<usize>() <= max_bytes {
        return Reply { json: whole.concat(), is_error: false, attachments };
    }
    // Only the data is cut into pages.
    if content.len() > max_bytes / 4 {
        warnings.push(format!("{} bytes of content beside the data are left out", content.len()));
        content.clear();
    }
    let parts = Parts { data, warnings, headers, content, paging };
    let json = Box::pin(cut::first_page(context, origin, parts)).await;
    Reply { json, is_error: false, attachments }
}
