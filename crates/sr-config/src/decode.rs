//! Turns parts of a configuration into typed settings, with errors that point at their line.

use serde::de::{self, DeserializeOwned, Visitor};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;
use sr_model::{Error, Result, text};
use sr_resolve::Document;

use crate::{
    invalid_config,
    variables::{self, Expansion},
};

/// A parsed configuration, and what was substituted into it.
pub(crate) struct Decoder<'a> {
    pub(crate) document: &'a Document,
    pub(crate) expansions: &'a [Expansion],
}

impl Decoder<'_> {
    /// Decodes the value that stands at `pointer`.
    pub(crate) fn decode<T: DeserializeOwned>(&self, pointer: &str, mut value: Value) -> Result<T> {
        loop {
            let failure = match serde_path_to_error::deserialize(&value) {
                Ok(decoded) => return Ok(decoded),
                Err(failure) => failure,
            };
            let inner: String = failure.path().iter().filter_map(token).collect();
            let place = format!("{pointer}{inner}");
            // A variable is text, except where the setting wants a number or a boolean.
            match value
                .pointer_mut(&inner)
                .and_then(|slot| Some((self.scalar(&place, slot)?, slot)))
            {
                Some((scalar, slot)) => *slot = scalar,
                None => return Err(self.error_at(&place, reword(&failure.inner().to_string()))),
            }
        }
    }

    fn scalar(&self, pointer: &str, slot: &Value) -> Option<Value> {
        self.expansions.iter().find(|expansion| expansion.pointer == pointer)?;
        slot.as_str()?.parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean())
    }

    /// Refuses a key of `members` that is not one of `known`.
    pub(crate) fn check_keys(
        &self,
        pointer: &str,
        members: &Map<String, Value>,
        known: &[&str],
    ) -> Result<()> {
        let Some(key) = members.keys().find(|key| !known.contains(&key.as_str())) else {
            return Ok(());
        };
        let error = suggest(invalid_config("unknown key"), key, known);
        Err(self.error_at(&format!("{pointer}/{}", text::pointer_token(key)), error))
    }

    /// Names the file, the line and the setting. The excerpt shows the key, and no value.
    pub(crate) fn error_at(&self, pointer: &str, error: Error) -> Error {
        let error = variables::conceal(error, pointer, self.expansions);
        let (name, line) = (self.document.name(), self.document.line(pointer).unwrap_or(1));
        let keys: Vec<_> = pointer.split('/').skip(1).collect();
        let Some(&key) = keys.last() else { return error.context(name) };
        let shown = if key.parse::<usize>().is_ok() { "-".to_owned() } else { format!("{key}:") };
        let error = error.context(format_args!("{name}:{line}: `{}`", keys.join(".")));
        let excerpt = format!("{}{shown} …", "\n".repeat(line - 1));
        error.with_span(name, excerpt, line - 1..line - 1 + key.len().min(shown.len()))
    }
}

/// A `key` that turns something on does so with its defaults when nothing follows its colon.
pub(crate) fn enable_if_bare(members: &mut Map<String, Value>, key: &str) {
    if let Some(value @ Value::Null) = members.get_mut(key) {
        *value = Map::new().into();
    }
}

fn token(segment: &Segment) -> Option<String> {
    match segment {
        Segment::Seq { index } => Some(format!("/{index}")),
        Segment::Map { key } | Segment::Enum { variant: key } => {
            Some(format!("/{}", text::pointer_token(key)))
        }
        Segment::Unknown => None,
    }
}

/// serde's messages quote the value that they met, which may be a credential.
fn reword(message: &str) -> Error {
    let Some((met, expected)) = message.rsplit_once(", expected ") else {
        return invalid_config(message);
    };
    let typed = met.split('`').nth(1).unwrap_or_default();
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    if met.starts_with("unknown field") {
        suggest(invalid_config(format!("unknown key `{typed}`")), typed, &known)
    } else if met.starts_with("unknown variant") {
        suggest(invalid_config("unknown value"), typed, &known)
    } else {
        let expected = match expected {
            "u16" | "u32" | "u64" | "usize" => "a whole number",
            _ if expected.starts_with("a nonzero ") => "a whole number above zero",
            _ if expected.starts_with("struct ") => "a map of settings",
            _ => expected,
        };
        invalid_config(format!("expected {}", expected.replace("a sequence", "a list")))
    }
}

fn suggest(error: Error, typed: &str, known: &[&str]) -> Error {
    let starts_alike = || known.iter().copied().find(|name| name.starts_with(typed));
    error.with_help(match text::closest(typed, known.iter().copied()).or_else(starts_alike) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("use one of `{}`", known.join("`, `")),
    })
}

/// The keys of a struct that derives `Deserialize`.
pub(crate) fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut keys: &[&str] = &[];
    let _always_fails = T::deserialize(KeyProbe(&mut keys));
    keys
}

struct KeyProbe<'a>(&'a mut &'static [&'static str]);

impl<'de> de::Deserializer<'de> for KeyProbe<'_> {
    type Error = de::value::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = keys;
        self.deserialize_any(visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("only the keys are wanted"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
