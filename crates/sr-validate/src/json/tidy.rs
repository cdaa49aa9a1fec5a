//! Turns text that has been read into a [`JsonText`]. Most replies are one already.

use std::ops::Range;

use serde_json::Number;
use sr_model::Result;

use super::reader::is_oversized;
use super::string::{decode, end_of_string, quote};
use super::text::{JsonPart, JsonText, Writer};
use crate::{Deadline, with_stack};

/// A JSON value, and what was lost in reading it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The value.
    pub text: JsonText,
    /// Whether an integer needed more than 64 bits, and was rounded.
    pub has_rounded_integers: bool,
    /// Whether an object repeated a key. The last value counts, in the place of the first.
    pub had_repeated_keys: bool,
}

/// What reading a text showed about how it is written.
pub(crate) struct Layout {
    pub(crate) records: Vec<Range<usize>>,
    pub(crate) is_untidy: bool,
    pub(crate) has_oversized: bool,
    /// Whether two keys of one object had the same hash.
    pub(crate) may_repeat_keys: bool,
}

impl Layout {
    /// `text` is the well-formed text that was read.
    pub(crate) fn finish(self, text: String, deadline: &Deadline) -> Result<Parsed> {
        let mut text = if self.is_untidy {
            let (mut out, mut at) = (Writer::with_capacity(text.len()), 0);
            for record in self.records {
                compact(text.get(at..record.start).unwrap_or_default(), &mut out.text);
                at = record.end;
                let start = out.text.len();
                compact(text.get(record).unwrap_or_default(), &mut out.text);
                out.end_record(start);
            }
            compact(text.get(at..).unwrap_or_default(), &mut out.text);
            drop(text);
            out.finish()
        } else {
            Writer { text, records: self.records }.finish()
        };
        let mut had_repeated_keys = false;
        if self.may_repeat_keys {
            let mut out = Writer::with_capacity(text.as_str().len());
            with_stack(|| keep_last(text.root(), &mut out.text, deadline))?;
            had_repeated_keys = out.text.len() < text.as_str().len();
            text = out.finish();
        }
        Ok(Parsed { text, has_rounded_integers: self.has_oversized, had_repeated_keys })
    }
}

/// Copies whole tokens without white space or needless escapes, and rounds oversized integers.
fn compact(tokens: &str, out: &mut String) {
    let (bytes, mut copied, mut at) = (tokens.as_bytes(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        let run = |within: fn(&u8) -> bool| {
            start + bytes.iter().skip(start).take_while(|byte| within(byte)).count()
        };
        let replacement = match byte {
            ..=b' ' => {
                at = run(|byte| *byte <= b' ');
                Some(String::new())
            }
            b'"' => {
                at = end_of_string(bytes, start);
                let inside = tokens.get(start + 1..at - 1).unwrap_or_default();
                inside.contains('\\').then(|| quote(&decode(inside)))
            }
            b'-' | b'0'..=b'9' => {
                at = run(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'));
                let number = tokens.get(start..at).filter(|number| is_oversized(number));
                number.and_then(|it| it.parse::<Number>().ok()).map(|it| it.to_string())
            }
            _ => {
                at += 1;
                None
            }
        };
        if let Some(replacement) = replacement {
            out.push_str(tokens.get(copied..start).unwrap_or_default());
            out.push_str(&replacement);
            copied = at;
        }
    }
    out.push_str(tokens.get(copied..).unwrap_or_default());
}

/// Copies a value with only the last value of each key.
fn keep_last(value: JsonPart<'_>, out: &mut String, deadline: &Deadline) -> Result<()> {
    const LONG: usize = 4 << 10;
    if value.as_str().len() > LONG {
        deadline.check()?;
    }
    if let Some(items) = value.items() {
        out.push('[');
        for (index, item) in items.enumerate() {
            out.extend((index > 0).then_some(','));
            keep_last(item, out, deadline)?;
        }
        out.push(']');
    } else if let Some(members) = value.members() {
        // Where each key first stands, and where it last does.
        let mut keys: Vec<_> = members.map(|(key, _)| [key.range().start; 2]).collect();
        keys.sort_unstable_by_key(|&[start, _]| (value.key_at(start), start));
        keys.dedup_by(|[later, _], [first, last]| {
            let is_same = value.key_at(*later) == value.key_at(*first);
            if is_same {
                *last = *later;
            }
            is_same
        });
        keys.sort_unstable();
        out.push('{');
        for (index, [_, last]) in keys.into_iter().enumerate() {
            let key = value.key_at(last);
            out.extend([if index > 0 { "," } else { "" }, key, ":"]);
            keep_last(value.value_at(last + key.len() + 1), out, deadline)?;
        }
        out.push('}');
    } else {
        out.push_str(value.as_str());
    }
    Ok(())
}
