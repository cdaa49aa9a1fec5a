//! Well-formed JSON as text, whose parts are slices.

use std::{fmt, ops::Range};

use serde_json::Value;
use sr_model::{Error, ErrorCode, Result};

/// One JSON value with no white space between its tokens and no repeated key.
#[derive(Clone)]
pub struct JsonText {
    text: String,
    /// Where some of the larger values lie, in order and none inside another. Whoever steps over
    /// one need not read it.
    records: Vec<Range<usize>>,
}

/// One value inside a [`JsonText`].
#[derive(Clone, Copy)]
pub struct JsonPart<'a> {
    whole: &'a JsonText,
    start: usize,
    end: usize,
}

impl JsonText {
    /// The text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text, without a copy.
    pub fn into_string(self) -> String {
        self.text
    }

    /// The whole value, from which its parts are reached.
    pub fn root(&self) -> JsonPart<'_> {
        JsonPart { whole: self, start: 0, end: self.text.len() }
    }

    /// Builds the tree.
    ///
    /// # Errors
    /// `limit_exceeded` for a value that nests 128 levels deep or more.
    pub fn to_value(&self) -> Result<Value> {
        self.root().to_value()
    }

    /// The end of the value that starts at `start`. `records` are those that are not yet passed.
    fn end_of(&self, start: usize, records: &mut &[Range<usize>]) -> usize {
        let (bytes, mut at, mut open) = (self.text.as_bytes(), start, 0_usize);
        loop {
            match (records.split_first(), bytes.get(at)) {
                (Some((record, later)), _) if record.start == at => {
                    (at, *records) = (record.end, later);
                }
                (_, Some(b'"')) => at = string_end(bytes, at),
                (_, Some(b'[' | b'{')) => (at, open) = (at + 1, open + 1),
                (_, Some(b']' | b'}')) if open > 0 => (at, open) = (at + 1, open - 1),
                (_, Some(b',' | b':' | b']' | b'}')) if open == 0 => return at,
                (_, Some(_)) => at += 1,
                (_, None) => return at,
            }
        }
    }
}

/// Where the string that opens at `start` has ended.
fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'\\' { 2 } else { 1 };
        if byte == b'"' {
            break;
        }
    }
    at
}

impl<'a> JsonPart<'a> {
    /// Its JSON text.
    pub fn as_str(self) -> &'a str {
        self.whole.text.get(self.start..self.end).unwrap_or_default()
    }

    /// The items, if it is an array. They follow each other in the text, a comma apart.
    pub fn items(self) -> Option<impl Iterator<Item = Self>> {
        self.as_str().starts_with('[').then(|| self.children())
    }

    /// The members, if it is an object. A key is a JSON string, with its quotes.
    pub fn members(self) -> Option<impl Iterator<Item = (Self, Self)>> {
        let mut children = self.as_str().starts_with('{').then(|| self.children())?;
        Some(std::iter::from_fn(move || children.next().zip(children.next())))
    }

    /// Where it lies in the whole text.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    /// Builds its tree.
    ///
    /// # Errors
    /// `limit_exceeded` for a value that nests 128 levels deep or more.
    pub fn to_value(self) -> Result<Value> {
        serde_json::from_str(self.as_str()).map_err(|cause| {
            Error::new(ErrorCode::LimitExceeded, format!("the value nests too deeply: {cause}"))
        })
    }

    fn children(self) -> impl Iterator<Item = Self> {
        let Self { whole, start, end } = self;
        let passed = whole.records.partition_point(|record| record.start <= start);
        let (mut at, mut records) = (start + 1, whole.records.split_at(passed).1);
        std::iter::from_fn(move || {
            let start = Some(at).filter(|at| at + 1 < end)?;
            let end = whole.end_of(start, &mut records);
            at = end + 1;
            Some(Self { whole, start, end })
        })
    }
}

impl From<&Value> for JsonText {
    fn from(value: &Value) -> Self {
        // A `Value` has only string keys, so writing it cannot fail.
        Self { text: serde_json::to_string(value).unwrap_or_default(), records: Vec::new() }
    }
}

impl PartialEq for JsonText {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Debug for JsonText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for JsonPart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
