//! Bounded excerpts of an upstream's error, for a model to correct itself by.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use sr_model::text::CUT;

/// Roughly the most text that an excerpt holds.
const BUDGET: usize = 2048;
/// The most that one string takes, so that a stack trace leaves room for the message after it.
const MAX_STRING: usize = 1024;
/// What a value costs besides its text.
const OVERHEAD: usize = 8;

/// An excerpt of a body that has already been masked.
///
/// JSON stays JSON however large it was, so that hidden fields can still be removed by path.
pub fn excerpt(body: &[u8]) -> Value {
    let text = String::from_utf8_lossy(body);
    let text = text.trim_start_matches('\u{feff}').trim();
    let mut json = serde_json::Deserializer::from_str(text);
    match Shortened(&mut { BUDGET }).deserialize(&mut json) {
        Ok(value) if json.end().is_ok() => value,
        _ if text.is_empty() => Value::Null,
        _ => cut(text, BUDGET).into(),
    }
}

/// An excerpt of a value that has already been masked: long strings are cut, and late members give
/// way to one named [`CUT`].
pub fn json_excerpt(value: Value) -> Value {
    Shortened(&mut { BUDGET }).deserialize(value).unwrap_or_default()
}

/// Builds only as much of a value as the remaining budget allows, and skips the rest.
struct Shortened<'a>(&'a mut usize);

impl<'de> DeserializeSeed<'de> for Shortened<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        *self.0 = self.0.saturating_sub(OVERHEAD);
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Shortened<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        let text = cut(text, MAX_STRING.min(*self.0));
        *self.0 = self.0.saturating_sub(text.len());
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while *self.0 > 0 {
            match items.next_element_seed(Shortened(self.0))? {
                Some(item) => kept.push(item),
                None => return Ok(kept.into()),
            }
        }
        IgnoredAny.visit_seq(items).map(|_| kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = members.next_key::<String>()? {
            let Some(left) = self.0.checked_sub(key.len() + 1) else {
                members.next_value::<IgnoredAny>()?;
                kept.insert(CUT.to_owned(), Value::Null);
                return IgnoredAny.visit_map(members).map(|_| kept.into());
            };
            *self.0 = left;
            kept.insert(key, members.next_value_seed(Shortened(self.0))?);
        }
        Ok(kept.into())
    }
}

fn cut(text: &str, max_bytes: usize) -> String {
    match text.split_at(text.floor_char_boundary(max_bytes)) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    }
}
