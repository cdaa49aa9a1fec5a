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
    items: Vec<Value>,
    members: Vec<(String, Value)>,
    /// Pointers to repeated keys. Each grows at its front as its ancestors receive their entries,
    /// so a clean document pays nothing for knowing where the parser is.
    duplicates: Vec<String>,
}

/// A collection that is still being read.
pub(super) struct Open {
    first_item: usize,
    first_member: usize,
    /// The duplicates from here on lie inside the entry that is being read.
    first_duplicate: usize,
}

impl Assembly {
    pub(super) fn open(&self) -> Open {
        Open {
            first_item: self.items.len(),
            first_member: self.members.len(),
            first_duplicate: self.duplicates.len(),
        }
    }

    pub(super) fn push_item(&mut self, array: &mut Open, item: Value) {
        if self.duplicates.len() > array.first_duplicate {
            self.place_duplicates(array, &(self.items.len() - array.first_item).to_string());
        }
        self.items.push(item);
    }

    pub(super) fn push_member(&mut self, object: &mut Open, key: String, value: Value) {
        if self.duplicates.len() > object.first_duplicate {
            self.place_duplicates(object, &key);
        }
        self.members.push((key, value));
    }

    pub(super) fn close_array(&mut self, array: Open) -> Value {
        Value::Array(self.items.drain(array.first_item..).collect())
    }

    pub(super) fn close_object(&mut self, object: Open) -> Map<String, Value> {
        let mut map = Map::with_capacity(self.members.len() - object.first_member);
        for (key, value) in self.members.drain(object.first_member..) {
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

    pub(super) fn into_duplicates(self) -> Vec<String> {
        self.duplicates
    }

    fn place_duplicates(&mut self, parent: &mut Open, segment: &str) {
        let prefix = pointer::child("", segment);
        for duplicate in self.duplicates.iter_mut().skip(parent.first_duplicate) {
            duplicate.insert_str(0, &prefix);
        }
        parent.first_duplicate = self.duplicates.len();
    }
}
