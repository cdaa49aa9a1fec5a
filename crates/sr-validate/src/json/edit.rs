//! Removes members and replaces scalars, copying everything else as it stands.

use std::borrow::Cow;
use std::ops::Range;

use sr_model::Result;

use super::string::{decode, end_of_string};
use super::text::{JsonText, Writer, end_of};
use crate::{Deadline, with_stack};

/// Decides what becomes of the parts of a value. It is given the keys that lead to each, without
/// the positions in arrays: arrays are always entered.
pub trait Editor {
    /// What becomes of the member that the last key names.
    fn member(&mut self, keys: &[Cow<'_, str>]) -> Visit;

    /// The value that replaces a scalar, which is given as JSON text, if one does.
    fn scalar(&mut self, keys: &[Cow<'_, str>], json: &str) -> Result<Option<serde_json::Value>>;
}

/// What becomes of a member.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Visit {
    /// It stays as it is.
    Keep,
    /// The editor is asked about its value.
    Enter,
    /// It goes.
    Remove,
}

impl JsonText {
    /// The value as `editor` wants it. If that changes nothing, nothing is copied.
    pub fn edit(self, editor: &mut dyn Editor, deadline: &Deadline) -> Result<Self> {
        let mut pass = Pass {
            text: self.as_str(),
            records: self.records(),
            editor,
            deadline,
            keys: Vec::new(),
            out: Writer::with_capacity(0),
            copied: 0,
            asked: 0,
        };
        let end = with_stack(|| pass.value(0, false))?;
        if pass.copied == 0 {
            return Ok(self);
        }
        pass.replace(end..end, "");
        Ok(pass.out.finish())
    }
}

struct Pass<'a> {
    text: &'a str,
    records: &'a [Range<usize>],
    editor: &'a mut dyn Editor,
    deadline: &'a Deadline,
    keys: Vec<Cow<'a, str>>,
    out: Writer,
    /// Everything before this position is in `out`, or is left out of it.
    copied: usize,
    asked: usize,
}

impl Pass<'_> {
    /// Edits the value that starts at `start`, and gives its end.
    fn value(&mut self, start: usize, in_array: bool) -> Result<usize> {
        match self.byte(start) {
            Some(b'{') => self.object(start, in_array),
            Some(b'[') => {
                let mut at = start + 1;
                while self.byte(at).is_some_and(|byte| byte != b']') {
                    at += usize::from(at > start + 1);
                    let first = self.position(at);
                    at = self.value(at, true)?;
                    if !in_array {
                        self.out.note_record(first..self.position(at));
                    }
                }
                Ok(at + 1)
            }
            _ => {
                let end = self.skip(start)?;
                let json = self.text.get(start..end).unwrap_or_default();
                if let Some(replacement) = self.editor.scalar(&self.keys, json)? {
                    self.replace(start..end, &replacement.to_string());
                }
                Ok(end)
            }
        }
    }

    fn object(&mut self, start: usize, in_array: bool) -> Result<usize> {
        let (mut at, mut has_kept) = (start + 1, false);
        while self.byte(at).is_some_and(|byte| byte != b'}') {
            // From `at` to `key` there is a comma, unless this is the first member.
            let key = at + usize::from(at > start + 1);
            let colon = end_of_string(self.text.as_bytes(), key);
            self.keys.push(decode(self.text.get(key + 1..colon - 1).unwrap_or_default()));
            let visit = self.editor.member(&self.keys);
            if visit != Visit::Remove && !std::mem::replace(&mut has_kept, true) && at < key {
                self.replace(at..key, "");
            }
            let end = match visit {
                Visit::Enter => self.value(colon + 1, in_array)?,
                Visit::Keep | Visit::Remove => self.skip(colon + 1)?,
            };
            if visit == Visit::Remove {
                self.replace(at..end, "");
            }
            self.keys.pop();
            at = end;
        }
        Ok(at + 1)
    }

    fn skip(&mut self, start: usize) -> Result<usize> {
        self.asked += 1;
        if self.asked.is_multiple_of(1024) {
            self.deadline.check()?;
        }
        while let Some((_, later)) = self.records.split_first().filter(|(it, _)| it.start < start) {
            self.records = later;
        }
        Ok(end_of(self.text.as_bytes(), start, &mut self.records))
    }

    fn replace(&mut self, range: Range<usize>, replacement: &str) {
        if self.copied == 0 {
            self.out.text.reserve(self.text.len());
        }
        self.out.text.push_str(self.text.get(self.copied..range.start).unwrap_or_default());
        self.out.text.push_str(replacement);
        self.copied = range.end;
    }

    /// Where what stands at `at`, which is not yet copied, will stand in the output.
    fn position(&self, at: usize) -> usize {
        self.out.text.len() + at - self.copied
    }

    fn byte(&self, at: usize) -> Option<u8> {
        self.text.as_bytes().get(at).copied()
    }
}
