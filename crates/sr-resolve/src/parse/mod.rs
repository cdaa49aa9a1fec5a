//! Bytes to values, within limits.

mod assembly;
mod json;
mod json_text;
mod outline;
mod respace;
mod scalar;
mod slip;
mod source;
mod tape;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;
use sr_model::{Error, ErrorCode, Finding, FindingCode, Limits, Result};

pub use self::json::{ParsedJson, parse_json};
use self::json_text::Finder;
use self::outline::Places;
use self::source::Source;
use self::tape::{Position, Tape};
use self::yaml::YamlText;

/// One parsed JSON or YAML 1.2 document, which can say where its values are written.
pub struct Document {
    source: Source,
    root: Value,
    /// Present when the text is YAML.
    tape: Option<Tape>,
    duplicate_keys: Vec<String>,
    /// What editing it gave to report.
    notes: Vec<Finding>,
}

impl Document {
    /// Parses JSON or YAML, told apart by content. `name` appears in messages, so it holds no secret.
    ///
    /// # Errors
    /// `invalid_document` or `limit_exceeded`, with a span where there is one.
    pub fn parse(name: &str, bytes: impl Into<Vec<u8>>, limits: &Limits) -> Result<Self> {
        let bytes = bytes.into();
        within(bytes.len(), limits.max_document_bytes, "the size in bytes", "max_document_bytes")
            .map_err(|error| error.context(name))?;
        Self::from_source(Source::decode(name, bytes)?, limits)
    }

    fn from_source(source: Source, limits: &Limits) -> Result<Self> {
        let text = source.text();
        let Some(opened) = text.trim_start().strip_prefix(['{', '[']) else {
            return Self::from_yaml(source, limits);
        };
        match json::parse(&text) {
            Ok(ParsedJson { value, duplicate_keys, .. }) => {
                Ok(Self { source, root: value, tape: None, duplicate_keys, notes: Vec::new() })
            }
            // YAML would accept much broken JSON and misread it, taking a comment for part of a key.
            Err(error) if opened.trim_start().starts_with(['"', '/', '{', '[']) => {
                Err(source.json_error(&error))
            }
            Err(_) => Self::from_yaml(source, limits),
        }
    }

    /// Wraps a value that has no text, such as one that arrived inside a message.
    #[must_use]
    pub fn from_value(name: &str, root: Value) -> Self {
        let source = Source::new(name, Vec::new());
        Self { source, root, tape: None, duplicate_keys: Vec::new(), notes: Vec::new() }
    }

    fn from_yaml(mut source: Source, limits: &Limits) -> Result<Self> {
        let mut recorded = Tape::record(&source.text(), limits);
        if recorded.as_ref().is_err_and(|fault| fault.error.code() == ErrorCode::InvalidDocument)
            && let Some(mended) = respace::respace(&source.text())
        {
            source = Source::new(&source.name, mended.into());
            recorded = Tape::record(&source.text(), limits);
        }
        let tape = recorded.map_err(|fault| source.yaml_error(fault))?;
        let (root, duplicate_keys) =
            yaml::build(&tape).map_err(|fault| source.yaml_error(fault))?;
        Ok(Self { source, root, tape: Some(tape), duplicate_keys, notes: Vec::new() })
    }

    /// The name that the document was given.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The text that spans refer to: UTF-8 without a byte order mark, line for line as given.
    #[must_use]
    pub fn text(&self) -> Cow<'_, str> {
        self.source.text()
    }

    /// The value. An empty YAML document is `null`.
    #[must_use]
    pub fn root(&self) -> &Value {
        &self.root
    }

    /// The value alone.
    #[must_use]
    pub fn into_root(self) -> Value {
        self.root
    }

    /// Changes the value. What `edit` reports joins [`Document::findings`]. The text stays as it
    /// was, so a place that only the value has gets the line of its nearest ancestor.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Value) -> Result<Vec<Finding>>) -> Result<()> {
        self.notes.extend(edit(&mut self.root)?);
        Ok(())
    }

    /// One `duplicate_key` finding for each of the first hundred repeated keys, and those of edits.
    #[must_use]
    pub fn findings(&self) -> Vec<Finding> {
        let message = "this key occurs more than once; the last one counts";
        let finding = |at| Finding::new(FindingCode::DUPLICATE_KEY, at, message);
        self.duplicate_keys.iter().map(finding).chain(self.notes.iter().cloned()).collect()
    }

    /// The bytes of the key or item at a JSON Pointer, or of its nearest ancestor in the text.
    #[must_use]
    pub fn span(&self, pointer: &str) -> Range<usize> {
        self.spans(&[pointer]).pop().unwrap_or_default()
    }

    /// The line of [`Document::span`], from 1, unless the document has no text.
    #[must_use]
    pub fn line(&self, pointer: &str) -> Option<usize> {
        self.lines(&[pointer]).pop()
    }

    /// Makes an error point at a place in this document, and puts the name and line in its message.
    #[must_use]
    pub fn error_at(&self, pointer: &str, error: Error) -> Error {
        self.source.place(error, self.span(pointer))
    }

    /// The line of each pointer, found in one pass; none if the document has no text.
    #[must_use]
    pub fn lines(&self, pointers: &[&str]) -> Vec<usize> {
        self.spans(pointers).iter().map(|span| self.source.lines().line_at(span.start)).collect()
    }

    fn spans(&self, pointers: &[&str]) -> Vec<Range<usize>> {
        let text = &*self.text();
        if text.is_empty() {
            return Vec::new();
        }
        let (mut places, place) = (Places::new(pointers), Places::ROOT);
        match &self.tape {
            Some(tape) => {
                YamlText { text, tape, lines: self.source.lines() }.find(&mut places, place, 0);
            }
            None => Finder { text, places: &mut places, place }.find(text.trim()),
        }
        places.spans()
    }
}

/// Parses a file that must be JSON, as an editor or a shell saved it. `name` appears in messages.
///
/// # Errors
/// `invalid_document` or `limit_exceeded`, with a span.
pub fn parse_json_file(name: &str, bytes: &[u8]) -> Result<ParsedJson> {
    let source = Source::decode(name, bytes.into())?;
    json::parse(&source.text()).map_err(|error| source.json_error(&error))
}

/// Leaves out the content, which may be megabytes long or hold secrets.
impl std::fmt::Debug for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Document").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// An error at a place in a YAML text.
struct Fault {
    error: Error,
    position: Position,
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidDocument, message)
}

fn too_deep(syntax: &str, levels: usize) -> Error {
    let message = format!("{syntax} nesting exceeds {levels} levels, which no setting raises");
    Error::new(ErrorCode::LimitExceeded, message)
}

/// Refuses an amount beyond its limit.
pub(crate) fn within(amount: usize, limit: usize, what: &str, setting: &str) -> Result<()> {
    if amount > limit { Err(Error::limit(what, limit, setting)) } else { Ok(()) }
}
