//! What a call gives back.

use indexmap::IndexMap;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use serde_json::{Map, Value};
use sr_model::{Error, Outcome, RequestPreview};
use sr_policy::Decision;
use sr_schema::{Answer, Data, Paging};

/// A validated, projected result. It serialises as `{"ok": true, "data", "warnings", "headers"}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Output {
    /// The selected fields, or everything that is not hidden.
    pub data: Value,
    /// What the caller should know about the data.
    pub warnings: Vec<String>,
    /// Headers of the reply, by lower-case name.
    pub headers: IndexMap<String, String>,
    /// Whether `data` is something that no schema describes: nothing, text, bytes or MCP content
    /// blocks. It is not serialised.
    pub opaque: bool,
    /// MCP content blocks that came beside the data. They are serialised only if there are any.
    pub content: Vec<Value>,
    /// All the arguments of the call that gives the next records, if the upstream has more.
    pub next_arguments: Option<Map<String, Value>>,
    /// How far [`Run::all_pages`](crate::Run::all_pages) got.
    pub paging: Option<Paging>,
}

impl TryFrom<&Answer> for Output {
    type Error = Error;

    /// Builds the tree of what was selected.
    fn try_from(answer: &Answer) -> Result<Self, Error> {
        Ok(Self {
            data: answer.data.to_value().map_err(|error| error.with_outcome(Outcome::Applied))?,
            warnings: answer.warnings.clone(),
            headers: answer.headers.clone(),
            opaque: !matches!(answer.data, Data::Json(_)),
            content: answer.content.clone(),
            next_arguments: answer.next_arguments.clone(),
            paging: answer.paging.clone(),
        })
    }
}

/// What a call would send. It serialises as `{"ok": true, "request", "policy"}`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DryRun {
    /// The exact request, with credentials masked.
    pub request: RequestPreview,
    /// Whether it would run at once, or after approval.
    pub policy: Decision,
}

/// Serialises an error as `{"ok": false, "error"}`.
#[derive(Clone, Copy, Debug)]
pub struct Failure<'a>(pub &'a Error);

impl Serialize for Output {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let more = [!self.content.is_empty(), self.next_arguments.is_some(), self.paging.is_some()];
        let mut object = envelope(serializer, true, 3 + more.into_iter().filter(|it| *it).count())?;
        object.serialize_field("data", &self.data)?;
        object.serialize_field("warnings", &self.warnings)?;
        object.serialize_field("headers", &self.headers)?;
        if !self.content.is_empty() {
            object.serialize_field("content", &self.content)?;
        }
        if let Some(arguments) = &self.next_arguments {
            object.serialize_field("next_arguments", arguments)?;
        }
        if let Some(paging) = &self.paging {
            object.serialize_field("paging", paging)?;
        }
        object.end()
    }
}

impl Serialize for DryRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = envelope(serializer, true, 2)?;
        object.serialize_field("request", &self.request)?;
        object.serialize_field("policy", &self.policy)?;
        object.end()
    }
}

impl Serialize for Failure<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = envelope(serializer, false, 1)?;
        object.serialize_field("error", self.0)?;
        object.end()
    }
}

fn envelope<S: Serializer>(
    serializer: S,
    ok: bool,
    members: usize,
) -> Result<S::SerializeStruct, S::Error> {
    let mut object = serializer.serialize_struct("Reply", members + 1)?;
    object.serialize_field("ok", &ok)?;
    Ok(object)
}
