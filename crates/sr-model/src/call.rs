//! A call before it is checked, and its reply before it is validated.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Fingerprint;

/// What a caller asks for. It is untrusted, and grants nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Call {
    /// `tool.endpoint`.
    pub route: String,
    /// The arguments by logical name, in the order in which they are sent.
    #[serde(default)]
    pub arguments: Map<String, Value>,
    /// The ids of the fields to return; none means everything.
    #[serde(default)]
    pub fields: Vec<String>,
    /// The endpoint's fingerprint that the call was made for. Any other makes it stale.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<Fingerprint>,
    /// The media type of the body, where the endpoint takes several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_type: Option<String>,
}

impl Call {
    /// A call with no arguments that returns everything.
    pub fn new(route: impl Into<String>) -> Self {
        Self { route: route.into(), ..Self::default() }
    }

    /// Gives one argument.
    #[must_use]
    pub fn arg(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.arguments.insert(name.into(), value.into());
        self
    }

    /// Gives several arguments.
    #[must_use]
    pub fn args(mut self, arguments: impl IntoIterator<Item = (String, Value)>) -> Self {
        self.arguments.extend(arguments);
        self
    }

    /// Selects fields by id.
    #[must_use]
    pub fn fields(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.fields.extend(ids.into_iter().map(Into::into));
        self
    }

    /// Chooses among the media types that the endpoint takes. Each has its own arguments.
    #[must_use]
    pub fn content_type(mut self, media_type: impl Into<String>) -> Self {
        self.content_type = Some(media_type.into());
        self
    }

    /// Refuses the call if the endpoint's contract is no longer this one.
    #[must_use]
    pub fn expecting(mut self, fingerprint: Fingerprint) -> Self {
        self.fingerprint = Some(fingerprint);
        self
    }
}

/// A decoded, successful reply that has not been validated or projected.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RawOutput {
    /// The result.
    pub data: Value,
    /// The HTTP status, which picks the output schema.
    pub status: Option<u16>,
    /// The media type in lower case without parameters, which picks the output schema.
    pub media_type: Option<String>,
    /// Whether `data` stands for something that output schemas do not describe:
    /// an absent body, bytes, text that is not JSON, or content blocks.
    pub opaque: bool,
    /// Paging headers, by lower-case name.
    pub headers: IndexMap<String, String>,
    /// What the caller should know about the result.
    pub warnings: Vec<String>,
}

impl RawOutput {
    /// A JSON result.
    pub fn new(data: Value) -> Self {
        Self { data, ..Self::default() }
    }

    /// A result that output schemas do not describe.
    pub fn opaque(data: Value) -> Self {
        Self { data, opaque: true, ..Self::default() }
    }
}

/// The request that a call would send, with every credential masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RequestPreview {
    /// The HTTP method, or the protocol's name for the operation.
    pub method: String,
    /// The destination.
    pub url: String,
    /// The headers.
    pub headers: IndexMap<String, String>,
    /// JSON as JSON, text as a string, bytes as `{"media_type", "base64"}`, and none as `null`.
    pub body: Value,
}

impl RequestPreview {
    /// A request with no headers.
    pub fn new(method: impl Into<String>, url: impl Into<String>, body: Value) -> Self {
        Self { method: method.into(), url: url.into(), headers: IndexMap::new(), body }
    }
}
