//! What only the text of well-formed JSON tells: where values are written, and how numbers are.

use std::fmt;
use std::ops::Range;

use indexmap::IndexMap;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::assembly::MAX_NOTES;
use super::outline::Places;
use crate::pointer;

/// Finds the places below one, in a single pass over nested objects.
pub(super) struct Finder<'f, 'p> {
    pub(super) text: &'f str,
    pub(super) places: &'f mut Places<'p>,
    pub(super) place: usize,
}

impl<'p> Finder<'_, 'p> {
    /// `raw` is the slice of the text that holds this place's value.
    pub(super) fn find(mut self, raw: &str) {
        if !self.places.leads_on(self.place) {
            return;
        }
        if raw.starts_with('{') {
            // The text has been parsed before, so this cannot fail.
            let _ = serde_json::Deserializer::from_str(raw).deserialize_map(self);
            return;
        }
        for (index, item) in items(raw).enumerate() {
            if let Some(inner) = self.enter(&index.to_string(), item) {
                inner.find(item);
            }
        }
    }

    fn enter(&mut self, key: &str, label: &str) -> Option<Finder<'_, 'p>> {
        let place = self.places.note(self.place, key, || span(self.text, label))?;
        Some(Finder { text: self.text, places: self.places, place })
    }
}

impl<'de> DeserializeSeed<'de> for Finder<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Finder<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some(label) = members.next_key::<&RawValue>()?.map(RawValue::get) {
            let rest = self.text.get(span(self.text, label).end..).unwrap_or_default();
            let is_object = rest.trim_start_matches([':', ' ', '\t', '\r', '\n']).starts_with('{');
            let key: String = serde_json::from_str(label).unwrap_or_default();
            match self.enter(&key, label).filter(|inner| inner.places.leads_on(inner.place)) {
                Some(inner) if is_object => members.next_value_seed(inner)?,
                Some(inner) => inner.find(members.next_value::<&RawValue>()?.get()),
                None => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

/// The bytes of `text` that spell a scalar, or that open a collection.
fn span(text: &str, raw: &str) -> Range<usize> {
    let start = raw.as_ptr().addr() - text.as_ptr().addr();
    start..start + if raw.starts_with(['{', '[']) { 1 } else { raw.len() }
}

/// Only the text tells `1e20`, which promises no exactness, from `100000000000000000000`.
pub(super) fn find_oversized(raw: &str, at: &str, found: &mut Vec<String>) {
    let digits = raw.strip_prefix('-').unwrap_or(raw);
    if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        if raw.parse::<i64>().is_err() && raw.parse::<u64>().is_err() {
            found.push(at.to_owned());
        }
        return;
    }
    let items = items(raw).enumerate().map(|(index, item)| (index.to_string(), item));
    for (key, child) in items.chain(members(raw)) {
        if found.len() < MAX_NOTES {
            find_oversized(child, &pointer::child(at, &key), found);
        }
    }
}

/// None, unless `raw` is an array.
fn items(raw: &str) -> impl Iterator<Item = &str> {
    let items = raw.starts_with('[').then(|| serde_json::from_str::<Vec<&RawValue>>(raw).ok());
    items.flatten().into_iter().flatten().map(RawValue::get)
}

/// None, unless `raw` is an object. Of a repeated key, the last entry counts.
fn members(raw: &str) -> impl Iterator<Item = (String, &str)> {
    let read = || serde_json::from_str::<IndexMap<String, &RawValue>>(raw).ok();
    let members = raw.starts_with('{').then(read).flatten();
    members.into_iter().flatten().map(|(key, value)| (key, value.get()))
}
