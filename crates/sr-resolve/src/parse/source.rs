//! A document's text, and errors that point into it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use sr_model::{Error, ErrorCode, Result};

use super::outline::Lines;
use super::{Fault, invalid, slip, too_deep};

/// How deep `serde_json` goes.
const JSON_NESTING: usize = 127;

pub(super) struct Source {
    pub(super) name: String,
    /// As they were given: a copy as text would add a tenth to an import's peak memory.
    bytes: Vec<u8>,
    lines: OnceLock<Lines>,
}

impl Source {
    pub(super) fn new(name: &str, bytes: Vec<u8>) -> Self {
        Self { name: name.to_owned(), bytes, lines: OnceLock::new() }
    }

    pub(super) fn decode(name: &str, bytes: Vec<u8>) -> Result<Self> {
        let source = Self::new(name, bytes);
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&source.bytes);
        if let Some(at) = memchr::memchr(0, text.as_bytes()) {
            return Err(source
                .place(invalid("a NUL character; the document must be UTF-8 text"), at..at + 1));
        }
        if is_malformed {
            let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            return Err(
                source.place(invalid("not valid UTF-8; save the document as UTF-8"), at..at)
            );
        }
        Ok(source)
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        encoding_rs::UTF_8.decode(&self.bytes).0
    }

    pub(super) fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::of(&self.text()))
    }

    pub(super) fn place(&self, error: Error, span: Range<usize>) -> Error {
        let text = self.text();
        if text.is_empty() {
            return error.context(&self.name);
        }
        let line = self.lines().line_at(span.start);
        let error = error.context(format_args!("{}, line {line}", self.name));
        error.with_span(&self.name, text, span)
    }

    pub(super) fn yaml_error(&self, Fault { error, position }: Fault) -> Error {
        self.syntax_error(error, position.offset(&self.text(), self.lines()))
    }

    fn syntax_error(&self, error: Error, at: usize) -> Error {
        let is_syntax = error.code() == ErrorCode::InvalidDocument;
        let error = match slip::likely_cause(&self.text(), at).filter(|_| is_syntax) {
            Some(cause) => invalid(format!("{}; {cause}", error.message())),
            None => error,
        };
        self.place(error, at..at)
    }

    pub(super) fn json_error(&self, error: &serde_json::Error) -> Error {
        let described = error.to_string();
        let cause = described.split(" at line ").next().unwrap_or_default();
        let line_start = self.lines().start(error.line()).unwrap_or_default();
        let at = self.text().floor_char_boundary(line_start + error.column().saturating_sub(1));
        let error = match cause {
            "recursion limit exceeded" => too_deep("JSON", JSON_NESTING),
            _ => invalid(format!("not valid JSON: {cause}")),
        };
        self.syntax_error(error, at)
    }
}
