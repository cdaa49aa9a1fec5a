//! What an upstream answered, before it is validated.

use base64::{Engine, prelude::BASE64_STANDARD};
use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use sr_model::{Error, ErrorCode, Outcome, RawOutput, Result, wire::Bytes};
use sr_validate::{Deadline, Parsed};

/// A successful reply that has not been validated or projected. It holds no secret.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// The result.
    pub body: Body,
    /// The HTTP status, which picks the output schema.
    pub status: Option<u16>,
    /// The media type in lower case without parameters, which picks the output schema.
    pub media_type: Option<String>,
    /// The headers that a caller may see, by lower-case name.
    pub headers: IndexMap<String, String>,
    /// What the caller should know about the result.
    pub warnings: Vec<String>,
    /// MCP content blocks that came beside a structured result.
    pub content: Vec<Value>,
    /// Where the records continue, if the protocol itself says so.
    pub next: Option<NextPage>,
}

/// The result inside a [`Reply`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Body {
    /// Bytes that should be JSON in UTF-8. They need not have been read: validation does that.
    Json(Bytes),
    /// JSON that is a tree already.
    Value(Value),
    /// Text that is not JSON.
    Text(String),
    /// Bytes that are not text.
    Blob(Blob),
    /// Something else that output schemas do not describe: `null` for no body, or content blocks.
    Opaque(Value),
}

/// Bytes with their media type.
#[derive(Clone, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct Blob {
    /// The media type in lower case, without parameters.
    pub media_type: String,
    /// The content.
    pub bytes: Bytes,
}

/// How to ask for the records that follow a reply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NextPage {
    /// The URL that the upstream gave. It is never fetched as it is.
    Url(String),
    /// The arguments that differ in the next call, by logical name.
    Arguments(Map<String, Value>),
    /// No records follow.
    End,
    /// Records follow, and no one call asks for them.
    OutOfReach,
}

impl Reply {
    /// A reply that has nothing but a body.
    pub fn new(body: Body) -> Self {
        Self {
            body,
            status: None,
            media_type: None,
            headers: IndexMap::new(),
            warnings: Vec::new(),
            content: Vec::new(),
            next: None,
        }
    }

    /// Whether its body takes about `bytes` at most. Finding out costs no more than that.
    pub fn is_within(&self, bytes: usize) -> bool {
        match &self.body {
            Body::Json(json) => json.len() <= bytes,
            Body::Text(text) => text.len() <= bytes,
            Body::Blob(blob) => blob.bytes.len() <= bytes,
            Body::Value(value) | Body::Opaque(value) => is_within([value], bytes),
        }
    }

    /// The same reply as a tree, without its further content and its next page.
    ///
    /// # Errors
    /// `invalid_response` for bytes that should be JSON and are not.
    pub fn into_raw(self) -> Result<RawOutput> {
        let Self { body, status, media_type, headers, mut warnings, .. } = self;
        let mut raw = match body {
            Body::Json(bytes) => {
                let parsed =
                    Parsed::read(&mut utf8(bytes)?, &Deadline::default()).map_err(not_json)?;
                warnings.extend(reading_warnings(&parsed));
                RawOutput::new(parsed.text.to_value()?)
            }
            Body::Value(value) => RawOutput::new(value),
            Body::Text(text) => RawOutput::opaque(text.into()),
            Body::Blob(blob) => RawOutput::opaque(blob.to_value()),
            Body::Opaque(value) => RawOutput::opaque(value),
        };
        (raw.status, raw.media_type) = (status, media_type);
        (raw.headers, raw.warnings) = (headers, warnings);
        Ok(raw)
    }
}

impl From<RawOutput> for Reply {
    fn from(raw: RawOutput) -> Self {
        let RawOutput { data, opaque, status, media_type, headers, warnings, .. } = raw;
        let body = match data {
            value if !opaque => Body::Value(value),
            Value::String(text) => Body::Text(text),
            value => Blob::from_value(&value).map_or(Body::Opaque(value), Body::Blob),
        };
        Self { status, media_type, headers, warnings, ..Self::new(body) }
    }
}

impl Blob {
    /// These bytes, of this type.
    pub fn new(media_type: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        Self { media_type: media_type.into(), bytes: bytes.into() }
    }

    /// The bytes in standard base64.
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    /// `{"media_type", "base64"}`.
    pub fn to_value(&self) -> Value {
        let mut value = json!({"media_type": self.media_type});
        if let Some(members) = value.as_object_mut() {
            members.insert("base64".to_owned(), self.base64().into());
        }
        value
    }

    fn from_value(value: &Value) -> Option<Self> {
        let members = value.as_object().filter(|members| members.len() == 2)?;
        let bytes = BASE64_STANDARD.decode(members.get("base64")?.as_str()?).ok()?;
        Some(Self::new(members.get("media_type")?.as_str()?, bytes))
    }
}

/// JSON bytes as text, without a byte order mark. Bytes that nobody else holds are not copied.
pub(crate) fn utf8(bytes: Bytes) -> Result<String> {
    let mark = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
    let mut bytes = Vec::from(bytes);
    bytes.drain(..mark);
    String::from_utf8(bytes)
        .map_err(|_| not_json(Error::new(ErrorCode::InvalidResponse, "it is not UTF-8")))
}

pub(crate) fn not_json(why: Error) -> Error {
    if why.code() != ErrorCode::InvalidResponse {
        return why;
    }
    why.context("the reply calls itself JSON, but is not").with_outcome(Outcome::Applied)
}

/// They name no place, since it could be that of a hidden field.
pub(crate) fn reading_warnings(parsed: &Parsed) -> impl Iterator<Item = String> + use<> {
    let rounded = "the reply holds integers that need more than 64 bits; they were rounded";
    let repeated = "the reply repeats a key in an object; the last value counts";
    let all = [(parsed.has_rounded_integers, rounded), (parsed.had_repeated_keys, repeated)];
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.to_owned())
}

/// Whether `values` take about `bytes` at most as JSON. Finding out costs no more than that.
pub fn is_within<'a>(values: impl IntoIterator<Item = &'a Value>, mut bytes: usize) -> bool {
    const PER_VALUE: usize = 8;
    let mut pending: Vec<_> = values.into_iter().collect();
    while let Some(value) = pending.pop() {
        let size = match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.len() * PER_VALUE,
            Value::Object(members) => {
                members.keys().take(bytes).map(|key| key.len() + PER_VALUE).sum()
            }
            _ => 0,
        };
        let Some(left) = bytes.checked_sub(size) else { return false };
        bytes = left;
        pending.extend(value.as_array().into_iter().flatten());
        pending.extend(value.as_object().into_iter().flat_map(Map::values));
    }
    true
}
