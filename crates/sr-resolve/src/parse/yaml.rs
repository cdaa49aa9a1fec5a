//! Builds values from a tape that has passed the limits, and finds places on it.

use std::ops::Range;

use serde_json::{Map, Value};

use super::assembly::Assembly;
use super::outline::{Lines, Places};
use super::tape::{Kind, Tape};
use super::{Fault, invalid, scalar};

/// The document's value and the pointers of its repeated keys.
pub(super) fn build(tape: &Tape) -> Result<(Value, Vec<String>), Fault> {
    let mut builder = Builder { tape, assembly: Assembly::default() };
    let value = builder.value(0)?;
    builder.assembly.push(value);
    Ok(builder.assembly.finish())
}

struct Builder<'t> {
    tape: &'t Tape,
    assembly: Assembly,
}

impl Builder<'_> {
    fn value(&mut self, token: usize) -> Result<Value, Fault> {
        Ok(match self.tape.node(token) {
            Some((_, Kind::Text(_))) => self.tape.scalar(token).into(),
            Some((_, Kind::Plain(_))) => self.tape.scalar(token).map(scalar::resolve).into(),
            Some((sequence, Kind::Sequence { .. })) => self.sequence(sequence)?,
            Some((mapping, Kind::Mapping { .. })) => Value::Object(self.mapping(mapping)?),
            Some((_, Kind::Alias { .. })) | None => Value::Null,
        })
    }

    fn sequence(&mut self, sequence: usize) -> Result<Value, Fault> {
        let mut array = self.assembly.open();
        for token in self.tape.entries(sequence) {
            let item = self.value(token)?;
            self.assembly.push(item);
            self.assembly.end_item(&mut array);
        }
        Ok(self.assembly.close_array(array))
    }

    fn mapping(&mut self, mapping: usize) -> Result<Map<String, Value>, Fault> {
        let mut object = self.assembly.open();
        let mut merged = Vec::new();
        for (key, value) in self.tape.members(mapping) {
            let Some(name) = self.tape.scalar(key) else {
                return Err(
                    self.fault(key, "a YAML key must be a scalar; quote text that holds braces")
                );
            };
            let value = self.value(value)?;
            if name == "<<" && matches!(self.tape.node(key), Some((_, Kind::Plain(_)))) {
                merged.extend(self.merge_sources(key, value)?);
            } else {
                self.assembly.push(value);
                self.assembly.end_member(&mut object, name.to_owned());
            }
        }
        // The mapping's own keys win, then those of earlier sources.
        let mut map = self.assembly.close_object(object);
        for (name, value) in merged.into_iter().flatten() {
            map.entry(name).or_insert(value);
        }
        Ok(map)
    }

    fn merge_sources(&self, key: usize, value: Value) -> Result<Vec<Map<String, Value>>, Fault> {
        let sources = if let Value::Array(sources) = value { sources } else { vec![value] };
        let mapping = |source| match source {
            Value::Object(map) => Ok(map),
            _ => Err(self.fault(key, "`<<` merges a mapping or a list of mappings")),
        };
        sources.into_iter().map(mapping).collect()
    }

    fn fault(&self, token: usize, message: &str) -> Fault {
        let position = self.tape.token(token).map(|token| token.position).unwrap_or_default();
        Fault { error: invalid(message), position }
    }
}

/// A YAML text with its tape. A node is the index of a token.
pub(super) struct YamlText<'t> {
    pub(super) text: &'t str,
    pub(super) tape: &'t Tape,
    pub(super) lines: &'t Lines,
}

impl YamlText<'_> {
    /// Finds the places below `place`, which is written at `node`.
    pub(super) fn find(&self, places: &mut Places<'_>, place: usize, node: usize) {
        let tape = self.tape;
        let mut enter = |key: &str, label, child| {
            let found = places.note(place, key, || self.span(label));
            if let Some(place) = found.filter(|&place| places.leads_on(place)) {
                self.find(places, place, child);
            }
        };
        match tape.node(node) {
            Some((at, Kind::Sequence { .. })) => {
                for (index, item) in tape.entries(at).enumerate() {
                    enter(&index.to_string(), item, item);
                }
            }
            Some((at, Kind::Mapping { .. })) => {
                for (label, value) in tape.members(at) {
                    if let Some(key) = tape.scalar(label) {
                        enter(key, label, value);
                    }
                }
            }
            _ => {}
        }
    }

    fn span(&self, node: usize) -> Range<usize> {
        // The parser places a block mapping at its first colon; the first entry reads better.
        let node = self.tape.entries(node).next().unwrap_or(node);
        let Some(token) = self.tape.token(node) else { return 0..0 };
        let start = token.position.offset(self.text, self.lines);
        let rest = self.text.get(start..).unwrap_or_default();
        let scalar = self.tape.scalar(node).unwrap_or_default();
        let length = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) if quoted.len() > scalar.len() && quoted.starts_with(scalar) => {
                scalar.len() + 2
            }
            None if rest.starts_with(scalar) => scalar.len(),
            _ => 0,
        };
        start..self.text.ceil_char_boundary(start + length)
    }
}
