//! Splits large JSON text into pages, each of which is JSON of the value's own shape.
//!
//! Arrays are split between items and objects between members. Only what is larger than a page by
//! itself is split further, down to strings, which break after a line where they can.

use std::ops::Range;

use bytes::Bytes;
use sr_schema::{JsonPart, JsonText};

use super::strings;
use crate::to_json;

/// A pair of brackets, braces or quotes.
const FRAME: usize = 2;
/// Each level that is split reads its text once more.
const MOST_LEVELS: usize = 24;

pub(super) struct Pages {
    /// What the pages are slices of.
    pub(super) text: Bytes,
    pub(super) pages: Vec<Page>,
    /// Whether an item of an array continues from one page to the next.
    pub(super) splits_record: bool,
    /// Whether the pages are instead pieces of the value's JSON text.
    pub(super) is_text: bool,
}

/// A slice of the text, and what makes it JSON again.
#[derive(Default)]
pub(super) struct Page {
    pub(super) before: Vec<u8>,
    pub(super) slice: Range<usize>,
    pub(super) after: Vec<u8>,
}

impl Pages {
    pub(super) fn of(json: JsonText, room: usize) -> Self {
        let mut splitter =
            Splitter { text: json.as_str().as_bytes(), half: room / 2, splits_record: false };
        let split = splitter.split(json.root(), room, Around::default());
        let (is_text, splits_record) = (split.is_none(), split.is_some() && splitter.splits_record);
        let text = if is_text { to_json(&json.as_str()) } else { json.into_string() };
        let pages = split.unwrap_or_else(|| strings(text.as_bytes(), 0..text.len(), room - FRAME));
        // Kept pages are counted by their length, so the text may hold no spare capacity.
        Self { text: text.into_bytes().into_boxed_slice().into(), pages, splits_record, is_text }
    }
}

struct Splitter<'a> {
    text: &'a [u8],
    /// Data always gets this much of a page, and the keys that lead to it at most the rest.
    /// Every page repeats those keys, so an upstream could otherwise multiply its reply at will.
    half: usize,
    splits_record: bool,
}

/// The keys and brackets that enclose a value.
#[derive(Clone, Copy, Default)]
struct Around {
    bytes: usize,
    levels: usize,
}

impl Splitter<'_> {
    /// `None` means that too much is around the value.
    fn split(&mut self, value: JsonPart<'_>, room: usize, around: Around) -> Option<Vec<Page>> {
        let (room, at) = (room.max(self.half) - FRAME, value.range());
        let inside = Around { bytes: around.bytes + FRAME, levels: around.levels + 1 };
        Some(match self.text.get(at.start) {
            _ if around.bytes > self.half || around.levels > MOST_LEVELS => return None,
            Some(b'[') => self.array(value, room, inside)?.close(b'[', b']'),
            Some(b'{') => self.object(value, room, inside)?.close(b'{', b'}'),
            Some(b'"') if at.len() > FRAME => strings(self.text, at, room),
            _ => vec![Page::of(at)],
        })
    }

    fn array(&mut self, array: JsonPart<'_>, room: usize, around: Around) -> Option<Packer> {
        let mut packer = Packer { pages: Vec::new(), room };
        for item in array.items()? {
            if item.range().len() <= room {
                packer.add(self.text, Page::of(item.range()));
            } else {
                self.splits_record = true;
                packer.pages.extend(self.split(item, room, around)?);
            }
        }
        Some(packer)
    }

    /// Small members come first, so that a total or an id arrives with the first records.
    fn object(&mut self, object: JsonPart<'_>, room: usize, around: Around) -> Option<Packer> {
        let (mut packer, mut large) = (Packer { pages: Vec::new(), room }, Vec::new());
        for (key, value) in object.members()? {
            let member = key.range().start..value.range().end;
            match member.len() <= room {
                true => packer.add(self.text, Page::of(member)),
                false => large.push((self.text.get(member.start..value.range().start)?, value)),
            }
        }
        for (key, value) in large {
            let around = Around { bytes: around.bytes + key.len(), ..around };
            let parts = self.split(value, packer.free().saturating_sub(key.len()), around)?;
            let mut parts = parts.into_iter().map(|part| part.between(key, b""));
            packer.add(self.text, parts.next()?);
            packer.pages.extend(parts);
        }
        Some(packer)
    }
}

fn strings(text: &[u8], at: Range<usize>, room: usize) -> Vec<Page> {
    strings::pieces(text, at, room).map(|piece| Page::of(piece).between(b"\"", b"\"")).collect()
}

impl Page {
    fn of(slice: Range<usize>) -> Self {
        Self { slice, ..Self::default() }
    }

    fn len(&self) -> usize {
        self.before.len() + self.slice.len() + self.after.len()
    }

    fn between(mut self, before: &[u8], after: &[u8]) -> Self {
        self.before = [before, &self.before].concat();
        self.after.extend(after);
        self
    }

    /// Adds a comma and `next`. Nothing is copied if they follow in the text too.
    fn append(&mut self, text: &[u8], next: Self) {
        let follows = self.slice.end + 1 == next.slice.start;
        if !(follows && self.after.is_empty() && next.before.is_empty()) {
            let slice = text.get(self.slice.clone()).unwrap_or_default();
            for piece in [slice, &self.after, b",", &next.before] {
                self.before.extend(piece);
            }
            self.slice.start = next.slice.start;
        }
        (self.slice.end, self.after) = (next.slice.end, next.after);
    }
}

/// Fills pages with comma-separated parts.
struct Packer {
    pages: Vec<Page>,
    room: usize,
}

impl Packer {
    fn free(&self) -> usize {
        self.room.saturating_sub(self.pages.last().map_or(0, |page| page.len() + 1))
    }

    fn add(&mut self, text: &[u8], part: Page) {
        let fits = part.len() <= self.free();
        match self.pages.last_mut() {
            Some(page) if fits => page.append(text, part),
            _ => self.pages.push(part),
        }
    }

    fn close(mut self, open: u8, close: u8) -> Vec<Page> {
        if self.pages.is_empty() {
            self.pages.push(Page::default());
        }
        self.pages.into_iter().map(|page| page.between(&[open], &[close])).collect()
    }
}
