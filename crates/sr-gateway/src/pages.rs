//! Splits a large value into pages, each of which is JSON of the value's own shape.
//!
//! Arrays are split between items and objects between members. Only what is larger than a page by
//! itself is split further, down to strings, which break after a line where they can.

use serde_json::{Map, Value};

use crate::reply::{json_within, to_json};

/// A pair of brackets, braces or quotes.
const FRAME: usize = 2;

pub(crate) struct Pages {
    /// The JSON of each page.
    pub(crate) texts: Vec<String>,
    /// Whether an item of an array continues from one page to the next.
    pub(crate) splits_record: bool,
    /// Whether the pages are instead pieces of the value's JSON text.
    pub(crate) is_text: bool,
    /// Data always gets this much of a page, and the keys that lead to it at most the rest.
    /// Every page repeats those keys, so an upstream could otherwise multiply its reply at will.
    half: usize,
}

impl Pages {
    pub(crate) fn of(value: &Value, room: usize) -> Self {
        let empty = || Self { texts: vec![], splits_record: false, is_text: false, half: room / 2 };
        let mut pages = empty();
        match pages.split(value, room, 0) {
            Some(texts) => Self { texts, ..pages },
            None => Self { texts: pieces(&to_json(value), room - FRAME), is_text: true, ..empty() },
        }
    }

    /// `around` is what the enclosing keys and brackets take. `None` means that it is too much.
    fn split(&mut self, value: &Value, room: usize, around: usize) -> Option<Vec<String>> {
        let (room, inside) = (room.max(self.half) - FRAME, around + FRAME);
        Some(match value {
            _ if around > self.half => return None,
            Value::Array(items) => self.array(items, room, inside)?.close('[', ']'),
            Value::Object(members) => self.object(members, room, inside)?.close('{', '}'),
            Value::String(text) if !text.is_empty() => pieces(text, room),
            scalar => vec![scalar.to_string()],
        })
    }

    fn array(&mut self, items: &[Value], room: usize, around: usize) -> Option<Packer> {
        let mut packer = Packer::new(room);
        for item in items {
            match json_within(item, room) {
                Some(json) => packer.add(&json),
                None => {
                    self.splits_record = true;
                    self.split(item, room, around)?.iter().for_each(|part| packer.add_alone(part));
                }
            }
        }
        Some(packer)
    }

    /// Small members come first, so that a total or an id arrives with the first records.
    fn object(
        &mut self,
        members: &Map<String, Value>,
        room: usize,
        around: usize,
    ) -> Option<Packer> {
        let (mut packer, mut large) = (Packer::new(room), Vec::new());
        for (key, value) in members {
            let key = to_json(key) + ":";
            match json_within(value, room.saturating_sub(key.len())) {
                Some(json) => packer.add(&(key + &json)),
                None => large.push((key, value)),
            }
        }
        for (key, value) in large {
            let parts =
                self.split(value, packer.free().saturating_sub(key.len()), around + key.len())?;
            for (index, part) in parts.iter().enumerate() {
                let add = if index == 0 { Packer::add } else { Packer::add_alone };
                add(&mut packer, &format!("{key}{part}"));
            }
        }
        Some(packer)
    }
}

/// Fills pages with comma-separated parts.
struct Packer {
    pages: Vec<String>,
    room: usize,
}

impl Packer {
    fn new(room: usize) -> Self {
        Self { pages: Vec::new(), room }
    }

    fn free(&self) -> usize {
        self.room.saturating_sub(self.pages.last().map_or(0, |page| page.len() + 1))
    }

    fn add(&mut self, part: &str) {
        let fits = part.len() <= self.free();
        match self.pages.last_mut() {
            Some(page) if fits => page.extend([",", part]),
            _ => self.add_alone(part),
        }
    }

    fn add_alone(&mut self, part: &str) {
        self.pages.push(part.to_owned());
    }

    fn close(mut self, open: char, close: char) -> Vec<String> {
        if self.pages.is_empty() {
            self.add_alone("");
        }
        self.pages.iter().map(|page| format!("{open}{page}{close}")).collect()
    }
}

/// JSON strings whose contents each take at most `room` bytes.
fn pieces(mut text: &str, room: usize) -> Vec<String> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let mut used = 0;
        let overflow = text.char_indices().find(|&(_, c)| {
            used += match c {
                '"' | '\\' | '\n' | '\r' | '\t' => 2,
                ..' ' => 6,
                _ => c.len_utf8(),
            };
            used > room
        });
        let end = overflow.map_or(text.len(), |(end, _)| {
            let line_end = text.split_at(end).0.rfind('\n').filter(|at| *at >= end / 2);
            line_end.map_or(end, |at| at + 1)
        });
        let (piece, rest) = text.split_at(end);
        pieces.push(to_json(&piece));
        text = rest;
    }
    pieces
}
