//! A tool's input: the envelope around an operation's arguments.
//!
//! Hosts and models write the envelope loosely: `5.0` for a count, JSON text for an object or a
//! list, `null` for what they do not use. All of that is read. The values inside an operation's
//! arguments are never converted.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, Result, text};
use sr_resolve::parse_json;

/// What a value takes in a tree, with its share of its parent's spare room.
const VALUE_BYTES: usize = 128;
/// A string is held in the tree, and in a request and a preview that are encoded from it.
const COPIES_OF_TEXT: usize = 3;
/// Larger inputs are parsed on a thread where that holds up no task.
const MOST_INLINE_BYTES: usize = 1 << 20;

/// The members of an input that have not been taken yet.
pub(crate) struct Input(Map<String, Value>);

/// About how many bytes of memory a call takes once this JSON is parsed.
///
/// Punctuation inside strings counts as structure, since a string may be JSON text in its turn.
pub fn parsed_size(json: &[u8]) -> usize {
    let values = json.iter().filter(|byte| matches!(byte, b'[' | b'{' | b',' | b':')).count();
    json.len().saturating_mul(COPIES_OF_TEXT).saturating_add(values.saturating_mul(VALUE_BYTES))
}

impl Input {
    /// `size` is the input's [`parsed_size`].
    pub(crate) async fn parse(json: &str, size: usize) -> Result<Self> {
        let value = match json.trim() {
            "" => Value::Null,
            json if size <= MOST_INLINE_BYTES => parse("input", json)?,
            json => {
                let json = json.to_owned();
                crate::joined(tokio::task::spawn_blocking(move || parse("input", &json))).await?
            }
        };
        Self::of("input", value)
    }

    pub(crate) fn of(name: &str, value: Value) -> Result<Self> {
        members(name, value).map(Self)
    }

    /// Whether every member that is left is null, false or empty.
    pub(crate) fn is_blank(&self) -> bool {
        self.0.values().all(|value| match value {
            Value::Null | Value::Bool(false) => true,
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(members) => members.is_empty(),
            Value::Bool(true) | Value::Number(_) => false,
        })
    }

    pub(crate) fn text(&mut self, name: &str) -> Result<Option<String>> {
        typed(name, self.take(name))
    }

    pub(crate) fn required_text(&mut self, name: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| invalid(format!("`{name}` is required")))
    }

    pub(crate) fn count(&mut self, name: &str) -> Result<Option<usize>> {
        let value = unquoted(name, self.take(name))?;
        match value.as_f64().filter(|number| *number >= 0.0 && number.fract() == 0.0) {
            Some(whole) => Ok(Some(whole as usize)),
            None => typed(name, value),
        }
    }

    /// It is false when absent.
    pub(crate) fn flag(&mut self, name: &str) -> Result<bool> {
        Ok(self.structured(name)?.unwrap_or_default())
    }

    /// An object, whose members are moved and not copied. It is empty when absent.
    pub(crate) fn object(&mut self, name: &str) -> Result<Map<String, Value>> {
        members(name, self.take(name))
    }

    /// Anything else that is no text, such as a list or a flag.
    pub(crate) fn structured<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        typed(name, unquoted(name, self.take(name))?)
    }

    pub(crate) fn into_rest(self) -> Map<String, Value> {
        self.0
    }

    /// Refuses a member that the tool has not taken.
    pub(crate) fn finish(self, tool: &str) -> Result<()> {
        let Some(extra) = self.0.keys().next() else { return Ok(()) };
        Err(invalid(format!("`{tool}` takes no {:?}", text::shorten(extra, 100)))
            .with_help("an operation's own arguments go inside `arguments`"))
    }

    fn take(&mut self, name: &str) -> Value {
        self.0.shift_remove(name).unwrap_or_default()
    }
}

fn parse(name: &str, json: &str) -> Result<Value> {
    let parsed = parse_json(json.as_bytes())
        .map_err(|cause| invalid(format!("`{name}` cannot be read as JSON: {cause}")))?;
    if !parsed.oversized_integers.is_empty() {
        return Err(invalid("an integer is beyond 64 bits".to_owned())
            .with_help("it cannot be sent exactly; give it as a string if the schema allows one"));
    }
    Ok(parsed.value)
}

fn members(name: &str, value: Value) -> Result<Map<String, Value>> {
    match unquoted(name, value)? {
        Value::Object(members) => Ok(members),
        Value::Null => Ok(Map::new()),
        _ => Err(invalid(format!("`{name}` must be an object"))),
    }
}

/// The value that a string spells in JSON. Any other value stays as it is.
fn unquoted(name: &str, value: Value) -> Result<Value> {
    match value {
        Value::String(json) if json.trim().is_empty() => Ok(Value::Null),
        Value::String(json) => parse(name, &json),
        other => Ok(other),
    }
}

fn typed<T: DeserializeOwned>(name: &str, value: Value) -> Result<Option<T>> {
    serde_json::from_value(value)
        .map_err(|cause| invalid(format!("`{name}`: {}", text::shorten(&cause.to_string(), 300))))
}

pub(crate) fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
