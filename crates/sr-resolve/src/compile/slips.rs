//! Mistakes in single keywords that have only one reading.
//!
//! Anything else that is malformed stays as it is, for the validator to report as unenforced.

use std::collections::HashSet;

use serde_json::{Number, Value};

use crate::{Dialect, keywords};

/// What becomes of a keyword's value.
pub(super) enum Reading {
    /// It is right, or beyond mending.
    AsWritten,
    /// It means this other value.
    Instead(Value),
    /// It says nothing.
    Void,
}

/// Reads one keyword without regard to those beside it.
pub(super) fn read(keyword: &str, value: &Value, dialect: Dialect) -> Reading {
    match (keyword, value) {
        ("type", _) => types(value, dialect),
        ("required", Value::String(name)) if flag(value).is_none() => {
            Reading::Instead(vec![name.as_str()].into())
        }
        ("required", Value::Array(names)) => required(names),
        ("enum", Value::Array(values)) if values.is_empty() && dialect.is_openapi() => {
            Reading::Void
        }
        ("enum", Value::Array(values)) => distinct(values),
        ("examples", Value::Array(_)) => Reading::AsWritten,
        ("examples", Value::Object(named)) => {
            Reading::Instead(named.values().map(example).collect())
        }
        ("examples", one) => Reading::Instead(vec![one.clone()].into()),
        ("title" | "description" | "format" | "contentEncoding" | "contentMediaType", _) => {
            text(value)
        }
        (
            "deprecated" | "readOnly" | "writeOnly" | "uniqueItems" | "additionalProperties",
            Value::String(_),
        ) => flag(value).map_or(Reading::AsWritten, |flag| Reading::Instead(flag.into())),
        // PHP writes an empty map as an empty list.
        ("properties" | "patternProperties", Value::Array(none)) if none.is_empty() => {
            Reading::Void
        }
        ("deprecated" | "readOnly" | "writeOnly", Value::Null) => Reading::Void,
        (_, Value::String(digits)) if keywords::is_bound(keyword) => {
            number(digits).map_or(Reading::AsWritten, Reading::Instead)
        }
        (_, Value::Null) if keyword != "const" && keywords::constrains(keyword) => Reading::Void,
        _ => Reading::AsWritten,
    }
}

/// The finding's text for [`Reading::Instead`].
pub(super) fn describe(keyword: &str, written: &Value, meant: &Value) -> String {
    match (keyword, written) {
        ("examples", _) => "`examples` is read as a list".to_owned(),
        ("enum" | "required", Value::Array(_)) => {
            format!("`{keyword}` is read with each entry once")
        }
        _ => format!("`{keyword}: {written}` is read as `{meant}`"),
    }
}

/// A boolean, even a quoted one.
pub(super) fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

/// An `enum` whose entries have the wrong quoting for the `type` beside it, quoted the right way.
pub(super) fn requote(declared: &str, values: &[Value]) -> Option<Vec<Value>> {
    let mend = |value: &Value| match (declared, value) {
        ("string", Value::Bool(_)) => Some(value.to_string().into()),
        // The text of a fraction is lost: `1.10` has become 1.1.
        ("string", Value::Number(number)) if !number.is_f64() => Some(number.to_string().into()),
        ("integer" | "number", Value::String(digits)) => number(digits),
        ("boolean", Value::String(_)) => flag(value).map(Value::Bool),
        _ => None,
    };
    let mut seen = HashSet::new();
    let mended = values.iter().map(|value| mend(value).unwrap_or_else(|| value.clone()));
    let needs_mending = values.iter().any(|value| mend(value).is_some());
    needs_mending.then(|| mended.filter(|value| seen.insert(value.clone())).collect())
}

fn number(digits: &str) -> Option<Value> {
    digits.trim().parse::<Number>().ok().map(Value::Number)
}

fn text(value: &Value) -> Reading {
    match value {
        Value::String(_) => Reading::AsWritten,
        Value::Bool(_) | Value::Number(_) => Reading::Instead(value.to_string().into()),
        Value::Null | Value::Array(_) | Value::Object(_) => Reading::Void,
    }
}

/// The instance inside one of OpenAPI's Example Objects.
fn example(entry: &Value) -> Value {
    entry.get("value").unwrap_or(entry).clone()
}

fn required(names: &[Value]) -> Reading {
    match requote("string", names) {
        Some(names) => Reading::Instead(names.into()),
        None => distinct(names),
    }
}

fn distinct(values: &[Value]) -> Reading {
    let mut seen = HashSet::with_capacity(values.len());
    if values.len() < 2 || values.iter().all(|value| seen.insert(value)) {
        return Reading::AsWritten;
    }
    seen.clear();
    Reading::Instead(values.iter().filter(|&value| seen.insert(value)).cloned().collect())
}

fn types(value: &Value, dialect: Dialect) -> Reading {
    let mended = match value {
        Value::Null if dialect.is_openapi() => return Reading::Void,
        Value::String(name) if name.is_empty() || name.eq_ignore_ascii_case("any") => {
            return Reading::Void;
        }
        Value::Array(entries) => {
            let mut seen = HashSet::new();
            let names: Option<Vec<_>> = entries.iter().map(type_name).collect();
            names.map(|names| names.into_iter().filter(|name| seen.insert(*name)).collect())
        }
        one => match type_name(one) {
            Some(name) if one != name => Some(name.into()),
            _ => None,
        },
    };
    mended.filter(|mended| mended != value).map_or(Reading::AsWritten, Reading::Instead)
}

/// The JSON Schema type that a name from some programming language stands for.
fn type_name(written: &Value) -> Option<&'static str> {
    const TYPES: [(&str, &[&str]); 7] = [
        ("string", &["str", "text", "file", "date", "datetime", "date-time", "uuid"]),
        ("object", &["dict", "dictionary", "map"]),
        ("integer", &["int", "int32", "int64", "long"]),
        ("array", &["list"]),
        ("boolean", &["bool"]),
        ("number", &["float", "double", "decimal"]),
        ("null", &[]),
    ];
    // Unquoted in YAML, `null` is not a string.
    let written =
        if written.is_null() { "null" } else { written.as_str()?.trim_matches([' ', ',']) };
    let is_written = |name: &&str| name.eq_ignore_ascii_case(written);
    let found =
        TYPES.iter().find(|(name, others)| is_written(name) || others.iter().any(is_written));
    found.map(|(name, _)| *name)
}
