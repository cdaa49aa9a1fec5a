//! BLAKE3 over a versioned canonical form of JSON.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Number, Value};

use crate::{Error, ErrorCode, Result};

/// Lock files store fingerprints, so a change to the canonical form needs a new version here.
const VERSION: &[u8] = b"schemarouter fingerprint 1";

/// The identity of a contract, a binding or a call. It displays as 64 hexadecimal digits.
#[derive(Clone, Copy, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Fingerprint([u8; blake3::OUT_LEN]);

impl Fingerprint {
    /// Fingerprints a JSON value, whatever its key order or its spelling of whole numbers.
    ///
    /// `domain` keeps equal values of different meaning apart.
    pub fn of(domain: &str, value: &Value) -> Self {
        Self::of_parts(domain, value, &[])
    }

    pub(crate) fn of_parts(domain: &str, value: &Value, parts: &[Self]) -> Self {
        let mut form = VERSION.to_vec();
        write_text(&mut form, b'd', domain);
        write_value(&mut form, value);
        form.extend(parts.iter().flat_map(|part| part.0));
        Self(blake3::hash(&form).into())
    }
}

/// Each item is a tag and, where it varies, a length, so no two values share a form.
fn write_value(form: &mut Vec<u8>, root: &Value) {
    let mut pending = vec![root];
    while let Some(value) = pending.pop() {
        match value {
            Value::Null => form.push(b'n'),
            Value::Bool(truth) => form.push(if *truth { b't' } else { b'f' }),
            Value::Number(number) => write_number(form, number),
            Value::String(text) => write_text(form, b's', text),
            Value::Array(items) => {
                write_length(form, b'a', items.len());
                pending.extend(items);
            }
            Value::Object(members) => {
                write_length(form, b'o', members.len());
                let mut members: Vec<_> = members.iter().collect();
                members.sort_unstable_by_key(|(key, _)| *key);
                for (key, member) in members {
                    write_text(form, b'k', key);
                    pending.push(member);
                }
            }
        }
    }
}

fn write_number(form: &mut Vec<u8>, number: &Number) {
    let float = number.as_f64().unwrap_or_default();
    let whole = (float.fract() == 0.0 && float.abs() < 1e30).then_some(float as i128);
    match number.as_i128().or(whole) {
        Some(integer) => form.extend([b'i'].into_iter().chain(integer.to_le_bytes())),
        None => form.extend([b'r'].into_iter().chain(float.to_le_bytes())),
    }
}

fn write_text(form: &mut Vec<u8>, tag: u8, text: &str) {
    write_length(form, tag, text.len());
    form.extend_from_slice(text.as_bytes());
}

fn write_length(form: &mut Vec<u8>, tag: u8, length: usize) {
    form.push(tag);
    form.extend_from_slice(&(length as u64).to_le_bytes());
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&blake3::Hash::from(self.0).to_hex())
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let hash = blake3::Hash::from_hex(text).map_err(|_| {
            Error::new(ErrorCode::InvalidArguments, "a fingerprint is 64 hexadecimal digits")
        })?;
        Ok(Self(hash.into()))
    }
}

impl Serialize for Fingerprint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Fingerprint {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
