//! Puts arrays and objects together for both parsers.
//!
//! Entries wait on shared stacks until their collection closes, so that each collection is
//! allocated once and at its exact size.

use serde_json::map::Entry;
use serde_json::{Map, Value};

use crate::pointer;

/// How many places of one kind a parser reports. Each costs a pointer of unbounded length.
pub(super) const MAX_NOTES: usize = 100;

#[derive(Default)]
pub(super) struct Assembly {
    values: Vec<Value>,
    keys: Vec<String>,
    /// Pointers to repeated keys. Each grows at its front as its ancestors receive their entries,
    /// so a clean document pays nothing for knowing where the parser is.
    duplicates: Vec<String>,
}

/// A collection that is still being read.
pub(super) struct Open {
    first_value: usize,
    first_key: usize,
    /// The duplicates from here on lie inside the entry that is being read.
    first_duplicate: usize,
}

impl Assembly {
    pub(super) fn open(&self) -> Open {
        Open {
            first_value: self.values.len(),
            first_key: self.keys.len(),
            first_duplicate: self.duplicates.len(),
        }
    }

    /// Takes a finished value, of which [`Self::end_item`] or [`Self::end_member`] makes an entry.
    #[inline(always)]
    pub(super) fn push(&mut self, value: Value) {
        self.values.push(value);
    }

    pub(super) fn end_item(&mut self, array: &mut Open) {
        if self.duplicates.len() > array.first_duplicate {
            self.place_duplicates(array, &(self.values.len() - array.first_value - 1).to_string());
        }
    }

    #[inline]
    pub(super) fn end_member(&mut self, object: &mut Open, key: String) {
        if self.duplicates.len() > object.first_duplicate {
            self.place_duplicates(object, &key);
        }
        self.keys.push(key);
    }

    pub(super) fn close_array(&mut self, array: Open) -> Value {
        Value::Array(self.values.split_off(array.first_value))
    }

    pub(super) fn close_object(&mut self, object: Open) -> Map<String, Value> {
        let keys = self.keys.drain(object.first_key..);
        let mut map = Map::with_capacity(keys.len());
        for (key, value) in keys.zip(self.values.drain(object.first_value..)) {
            match map.entry(key) {
                Entry::Vacant(entry) => drop(entry.insert(value)),
                Entry::Occupied(mut entry) => {
                    entry.insert(value);
                    if self.duplicates.len() < MAX_NOTES {
                        self.duplicates.push(pointer::child("", entry.key()));
                    }
                }
            }
        }
        map
    }

    /// The value that was pushed last, and the pointers of the repeated keys.
    pub(super) fn finish(mut self) -> (Value, Vec<String>) {
        (self.values.pop().unwrap_or_default(), self.duplicates)
    }

    fn place_duplicates(&mut self, parent: &mut Open, segment: &str) {
        let prefix = pointer::child("", segment);
        for duplicate in self.duplicates.iter_mut().skip(parent.first_duplicate) {
            duplicate.insert_str(0, &prefix);
        }
        parent.first_duplicate = self.duplicates.len();
    }
}
