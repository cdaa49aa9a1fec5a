//! Well-formed JSON as text, whose parts are slices.

use std::{fmt, ops::Range};

use serde_json::Value;
use sr_model::{Error, ErrorCode, Result};

use super::{reader::Reader, string::end_of_string};

/// A smaller item is read as quickly as it is looked up.
pub(crate) const SMALLEST_RECORD: usize = 24;

/// One JSON value with no white space between its tokens, no needless escape and no repeated key.
#[derive(Clone)]
pub struct JsonText {
    text: String,
    /// Where the items of its outermost arrays lie, in order; some may be missing. Whoever steps
    /// over one need not read it.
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

    pub(super) fn records(&self) -> &[Range<usize>] {
        &self.records
    }
}

impl<'a> JsonPart<'a> {
    /// Its JSON text.
    #[inline(always)]
    pub fn as_str(self) -> &'a str {
        self.whole.text.get(self.start..self.end).unwrap_or_default()
    }

    /// The items, if it is an array. They follow each other in the text, a comma apart.
    pub fn items(self) -> Option<impl Iterator<Item = Self>> {
        (self.first_byte() == b'[').then(|| self.children())
    }

    /// The members, if it is an object. A key is a JSON string, with its quotes.
    #[inline]
    pub fn members(self) -> Option<impl Iterator<Item = (Self, Self)>> {
        (self.first_byte() == b'{').then(|| Members(self.children()))
    }

    /// Where it lies in the whole text.
    #[inline]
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

    pub(super) fn first_byte(self) -> u8 {
        self.whole.text.as_bytes().get(self.start).copied().unwrap_or_default()
    }

    /// The key, with its quotes, that opens at `start` of the whole text.
    pub(super) fn key_at(self, start: usize) -> &'a str {
        Self { start, end: end_of_string(self.whole.text.as_bytes(), start), ..self }.as_str()
    }

    /// The value that opens at `start` of the whole text.
    pub(super) fn value_at(self, start: usize) -> Self {
        Self { start, end: end_of(self.whole.text.as_bytes(), start, &mut &[][..]), ..self }
    }

    /// The records from the first that starts inside it.
    fn records(self) -> &'a [Range<usize>] {
        let records = &self.whole.records;
        records.split_at(records.partition_point(|record| record.start <= self.start)).1
    }

    #[inline]
    fn children(self) -> Children<'a> {
        // Looking for the records costs more than reading a small value does.
        let records = if self.range().len() > 1024 { self.records() } else { &[] };
        Children { rest: Self { start: self.start + 1, end: self.end - 1, ..self }, records }
    }
}

/// The items of an array, or the keys and values of an object.
struct Children<'a> {
    rest: JsonPart<'a>,
    records: &'a [Range<usize>],
}

struct Members<'a>(Children<'a>);

impl<'a> Iterator for Children<'a> {
    type Item = JsonPart<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let JsonPart { whole, start, .. } = Some(self.rest).filter(|it| it.start < it.end)?;
        let end = end_of(whole.text.as_bytes(), start, &mut self.records);
        self.rest.start = end + 1;
        Some(JsonPart { whole, start, end })
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = (JsonPart<'a>, JsonPart<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.0.next()?))
    }
}

/// A [`JsonText`] in the making. Whoever writes to it keeps the text well-formed.
pub(super) struct Writer {
    pub(super) text: String,
    pub(super) records: Vec<Range<usize>>,
}

impl Writer {
    pub(super) fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), records: Vec::new() }
    }

    pub(super) fn note_record(&mut self, range: Range<usize>) {
        if range.len() >= SMALLEST_RECORD {
            self.records.push(range);
        }
    }

    /// What has been written since `start` is a record.
    pub(super) fn end_record(&mut self, start: usize) {
        self.note_record(start..self.text.len());
    }

    #[inline(always)]
    pub(super) fn copy(&mut self, part: JsonPart<'_>, with_records: bool) {
        if with_records && part.range().len() > SMALLEST_RECORD {
            let moved = |at: usize| at - part.start + self.text.len();
            let inside = part.records().iter().take_while(|record| record.end <= part.end);
            self.records.extend(inside.map(|record| moved(record.start)..moved(record.end)));
        }
        self.text.push_str(part.as_str());
    }

    pub(super) fn finish(self) -> JsonText {
        JsonText { text: self.text, records: self.records }
    }
}

/// The end of the well-formed value at `start`. `records` are those that are not yet passed.
#[inline(always)]
pub(crate) fn end_of(bytes: &[u8], start: usize, records: &mut &[Range<usize>]) -> usize {
    match (records.split_first(), bytes.get(start..).unwrap_or_default()) {
        (Some((record, later)), _) if record.start == start => {
            *records = later;
            record.end
        }
        (_, [b'"', ..]) => end_of_string(bytes, start),
        (_, [b'[' | b'{', ..]) => end_of_container(bytes, start, records),
        (_, rest) => {
            let is_inside = |byte: &&u8| !matches!(byte, b',' | b']' | b'}' | ..=b' ');
            start + rest.iter().take_while(is_inside).count()
        }
    }
}

fn end_of_container(bytes: &[u8], start: usize, records: &mut &[Range<usize>]) -> usize {
    let (mut at, mut open) = (start, 0_usize);
    loop {
        match (records.split_first(), bytes.get(at)) {
            (Some((record, later)), _) if record.start == at => {
                (at, *records) = (record.end, later)
            }
            (_, Some(b'"')) => at = end_of_string(bytes, at),
            (_, Some(b'[' | b'{')) => (at, open) = (at + 1, open + 1),
            (_, Some(b']' | b'}')) if open <= 1 => return at + 1,
            (_, Some(b']' | b'}')) => (at, open) = (at + 1, open - 1),
            (_, Some(_)) => at += 1,
            (_, None) => return at,
        }
    }
}

/// Where the items, or the keys and values, of the well-formed container at `start` begin.
pub(crate) fn children(text: &str, start: usize) -> impl Iterator<Item = usize> {
    let mut reader = Reader::new(text, start + 1);
    std::iter::from_fn(move || {
        let _ = reader.eat(b',') || reader.eat(b':');
        let start = (!matches!(reader.peek(), b']' | b'}' | 0)).then_some(reader.at)?;
        reader.at = end_of(text.as_bytes(), start, &mut &[][..]);
        Some(start)
    })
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
