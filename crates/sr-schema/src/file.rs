//! A file as a caller gives it, and as people are shown it.

use std::fmt;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Map, Value, json};
use sr_model::{Error, ErrorCode, Result, text::shorten, wire::Bytes};

use crate::{Answer, Data};

const ORIGINS: [&str; 4] = ["$file", "$text", "$base64", "$path"];
const MAX_LABEL_BYTES: usize = 255;

/// Bytes with an optional name and media type. As an argument, it is a file value.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct File {
    /// The content.
    pub bytes: Bytes,
    /// The name that a multipart body gives it.
    pub name: Option<String>,
    /// The media type that a multipart body gives it.
    pub media_type: Option<String>,
}

/// A file value whose content may still have to be fetched.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FileValue {
    /// Where the content is.
    pub origin: FileOrigin,
    name: Option<String>,
    media_type: Option<String>,
}

/// Where the content of a [`FileValue`] is. It stays exhaustive, so that a new one forces a decision.
#[derive(Clone, Debug, PartialEq)]
pub enum FileOrigin {
    /// `$text` or `$base64`.
    Inline(File),
    /// `$file`.
    Handle(String),
    /// `$path`.
    Path(String),
}

impl File {
    /// These bytes, with no name or media type.
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        Self { bytes: bytes.into(), ..Self::default() }
    }

    /// Gives it a name.
    #[must_use]
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Gives it a media type.
    #[must_use]
    pub fn media_type(self, media_type: impl Into<String>) -> Self {
        Self { media_type: Some(media_type.into()), ..self }
    }

    /// Takes the data out of an answer: bytes and text as they are, anything else as JSON.
    pub fn take_from(answer: &mut Answer) -> Self {
        match std::mem::replace(&mut answer.data, Data::Opaque(Value::Null)) {
            Data::Blob(blob) => Self::new(blob.bytes).media_type(blob.media_type),
            Data::Text(text) => {
                Self::new(text).media_type(answer.media_type.as_deref().unwrap_or("text/plain"))
            }
            // An empty download has no body.
            Data::Opaque(Value::Null) => {
                Self { media_type: answer.media_type.clone(), ..Self::default() }
            }
            other => Self::new(other.into_json().into_string()).media_type("application/json"),
        }
    }

    /// The content in standard base64.
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    /// Its name and media type if it has them, and its size.
    pub fn about(&self) -> Map<String, Value> {
        self.labels().chain([("size".to_owned(), json!(self.bytes.len()))]).collect()
    }

    fn labels(&self) -> impl Iterator<Item = (String, Value)> {
        let labels = [("name", &self.name), ("media_type", &self.media_type)];
        labels.into_iter().filter_map(|(key, text)| Some((key.into(), text.as_deref()?.into())))
    }
}

impl From<File> for Value {
    fn from(file: File) -> Self {
        [("$base64".to_owned(), Self::from(file.base64()))]
            .into_iter()
            .chain(file.labels())
            .collect()
    }
}

/// Leaves out the content, which may be large or private.
impl fmt::Debug for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "File({} bytes)", self.bytes.len())
    }
}

impl FileValue {
    /// Whether `value` is meant as one.
    pub(crate) fn is_one(value: &Value) -> bool {
        let is_origin = |(key, value): (&String, &Value)| {
            key.starts_with('$') && value.is_string() && ORIGINS.contains(&key.as_str())
        };
        value.as_object().is_some_and(|members| members.iter().any(is_origin))
    }

    /// Reads `{"$file" | "$text" | "$base64" | "$path", "name", "media_type"}`. A `size`, which a
    /// handle comes with, is ignored.
    ///
    /// # Errors
    /// `invalid_arguments`.
    pub fn read(value: &Value) -> Result<Self> {
        let (mut origins, mut name, mut media_type) = (Vec::new(), None, None);
        let members = value.as_object().into_iter().flatten();
        for (key, member) in members.filter(|(key, it)| !it.is_null() && *key != "size") {
            let label = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
            match (key.as_str(), member.as_str()) {
                ("name", Some(text)) => name = label(text),
                ("media_type", Some(text)) => media_type = label(text),
                ("$file", Some(text)) => origins.push(FileOrigin::Handle(text.to_owned())),
                ("$path", Some(text)) => origins.push(FileOrigin::Path(text.to_owned())),
                ("$text", Some(text)) => {
                    origins.push(FileOrigin::Inline(File::new(text.to_owned())))
                }
                ("$base64", Some(text)) => origins.push(FileOrigin::Inline(decode(text)?)),
                _ => return Err(malformed(&format!("cannot have that {:?}", shorten(key, 80)))),
            }
        }
        if name.as_ref().is_some_and(|name| name.len() > MAX_LABEL_BYTES) {
            return Err(malformed(&format!("has a `name` of at most {MAX_LABEL_BYTES} bytes")));
        }
        if !media_type.as_deref().is_none_or(is_media_type) {
            return Err(malformed("has a `media_type` such as `image/png`"));
        }
        let origin = origins.pop().filter(|_| origins.is_empty());
        let origin = origin.ok_or_else(|| malformed("has exactly one content"))?;
        Ok(Self { origin, name, media_type })
    }

    /// The file that its origin gave, with the name and media type that the caller chose instead.
    pub fn label(&self, file: File) -> File {
        let name = self.name.clone().or(file.name);
        File { name, media_type: self.media_type.clone().or(file.media_type), ..file }
    }

    /// The file, if its content is in the value itself.
    ///
    /// # Errors
    /// `invalid_arguments` for a handle, and `policy_denied` for a path.
    pub fn inline(&self) -> Result<File> {
        match &self.origin {
            FileOrigin::Inline(file) => Ok(self.label(file.clone())),
            FileOrigin::Handle(_) => {
                Err(malformed("can have a `$file` only from the same gateway"))
            }
            FileOrigin::Path(_) => {
                Err(Error::new(ErrorCode::PolicyDenied, "no local file can be read here")
                    .with_help("`local_files.read` lists the folders that `$path` may name"))
            }
        }
    }
}

/// Tools and APIs break long base64 into lines.
fn decode(base64: &str) -> Result<File> {
    let joined: Vec<_> = base64.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let bytes = BASE64_STANDARD.decode(joined);
    bytes.map(File::new).map_err(|_| malformed("has standard base64, with padding, as `$base64`"))
}

/// It is written into a header, so it holds nothing that could end one.
fn is_media_type(text: &str) -> bool {
    let is_printable = text.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic());
    is_printable && text.len() <= MAX_LABEL_BYTES && text.contains('/')
}

fn malformed(rule: &str) -> Error {
    Error::new(ErrorCode::InvalidArguments, format!("a file value {rule}")).with_help(
        "give one of `$file`, `$text`, `$base64` and `$path`, and perhaps `name` and `media_type`",
    )
}
