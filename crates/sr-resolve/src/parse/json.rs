//! JSON text to values, noting what `serde_json` passes over: repeated keys and rounded integers.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Number, Value};

use super::assembly::Assembly;
use super::json_text::find_oversized;

/// 2^63. An integer that fits neither `i64` nor `u64` is read as a float of at least this size.
const SMALLEST_ROUNDED: f64 = 9_223_372_036_854_775_808.0;

/// A JSON value, and what was lost in reading it.
#[derive(Debug)]
#[non_exhaustive]
pub struct ParsedJson {
    /// The value. Of a repeated key, the last entry counts.
    pub value: Value,
    /// Pointers to the first integers that need more than 64 bits. `value` holds them rounded.
    pub oversized_integers: Vec<String>,
    /// Pointers to the first keys that occur more than once in their object.
    pub duplicate_keys: Vec<String>,
}

impl ParsedJson {
    /// What to tell whoever reads this as a result. It names no place, which might be hidden from them.
    #[must_use]
    pub fn warning(&self) -> Option<String> {
        let warning = "the reply holds integers that need more than 64 bits; they were rounded";
        (!self.oversized_integers.is_empty()).then(|| warning.to_owned())
    }
}

/// Parses a message or a reply: JSON only, in UTF-8 with or without a byte order mark.
/// An unpaired surrogate, as in a string that was cut inside an emoji, becomes U+FFFD.
///
/// # Errors
/// Malformed JSON, or nesting beyond 128 levels. The caller knows which error code that deserves.
pub fn parse_json(bytes: &[u8]) -> Result<ParsedJson, serde_json::Error> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let text = str::from_utf8(bytes).map_err(serde::de::Error::custom)?;
    parse(text).or_else(|error| parse(&without_unpaired_surrogates(text).ok_or(error)?))
}

/// `None` if there is none.
fn without_unpaired_surrogates(text: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut next) = (None, 0);
    for (at, _) in text.match_indices('\\') {
        if at < next {
            continue;
        }
        next = at + 2;
        match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next = at + 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.get_or_insert_with(|| text.to_owned()).replace_range(at..at + 6, "\\ufffd");
            }
            _ => {}
        }
    }
    mended
}

pub(super) fn parse(text: &str) -> Result<ParsedJson, serde_json::Error> {
    let mut reader = Reader::default();
    let mut deserializer = serde_json::Deserializer::from_str(text);
    (&mut reader).deserialize(&mut deserializer)?;
    deserializer.end()?;
    let mut oversized_integers = Vec::new();
    if reader.saw_large_float {
        find_oversized(text.trim(), "", &mut oversized_integers);
    }
    let (value, duplicate_keys) = reader.assembly.finish();
    Ok(ParsedJson { value, oversized_integers, duplicate_keys })
}

/// Leaves each value with the assembly, which is a quarter faster than returning it through serde.
#[derive(Default)]
struct Reader {
    assembly: Assembly,
    saw_large_float: bool,
}

impl Reader {
    #[inline(always)]
    fn push<E>(&mut self, value: Value) -> Result<(), E> {
        self.assembly.push(value);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.push(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.push(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.push(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.push(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.saw_large_float |= value.abs() >= SMALLEST_ROUNDED;
        self.push(Number::from_f64(value).map_or(Value::Null, Value::Number))
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.push(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let mut array = self.assembly.open();
        while items.next_element_seed(&mut *self)?.is_some() {
            self.assembly.end_item(&mut array);
        }
        let array = self.assembly.close_array(array);
        self.push(array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let mut object = self.assembly.open();
        while let Some(key) = members.next_key()? {
            members.next_value_seed(&mut *self)?;
            self.assembly.end_member(&mut object, key);
        }
        let object = self.assembly.close_object(object);
        self.push(Value::Object(object))
    }
}
