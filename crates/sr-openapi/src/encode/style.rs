//! Values as text: what all styles share, and the styles of paths and headers (RFC 6570).

use serde_json::Value;
use sr_model::{Result, Style};

use super::Argument;
use super::escape::{self, escape};
use crate::layout::Format;

/// A value that a style can write. Nulls and empty collections are undefined, and write nothing.
pub(super) enum Flat {
    Undefined,
    Scalar(String),
    List(Vec<String>),
    Members(Vec<(String, String)>),
}

impl Flat {
    /// The argument as a style sees it; absent if it is nested.
    pub(super) fn of(argument: &Argument<'_>) -> Result<Option<Self>> {
        if let Some(format) = argument.layout.format {
            return Ok(Some(Self::Scalar(formatted(argument, format, argument.value)?)));
        }
        Ok(match argument.value {
            Value::Null => Some(Self::Undefined),
            Value::Array(items) if items.is_empty() => Some(Self::Undefined),
            Value::Array(items) => {
                collapsed(argument, items, &argument.layout.inner)?.map(Self::List)
            }
            Value::Object(members) if members.values().all(Value::is_null) => Some(Self::Undefined),
            Value::Object(members) => {
                let defined = members.iter().filter(|(_, member)| !member.is_null());
                let members = defined.map(|(key, member)| Some((key.clone(), scalar(member)?)));
                members.collect::<Option<_>>().map(Self::Members)
            }
            other => scalar(other).map(Self::Scalar),
        })
    }

    /// The texts that are joined when the value is not exploded.
    pub(super) fn into_items(self) -> Vec<String> {
        match self {
            Self::Undefined => Vec::new(),
            Self::Scalar(text) => vec![text],
            Self::List(items) => items,
            Self::Members(members) => members.into_iter().flat_map(<[String; 2]>::from).collect(),
        }
    }
}

/// The items as text, with Swagger's inner arrays joined by their own delimiters.
fn collapsed(of: &Argument<'_>, items: &[Value], inner: &[Style]) -> Result<Option<Vec<String>>> {
    let texts = items.iter().map(|item| match (item, inner) {
        (Value::Null, _) => Err(of.undefined("has a null item, which no style can write")),
        (Value::Array(items), [style, deeper @ ..]) => {
            let items = collapsed(of, items, deeper)?;
            items.map(|items| join(of, &items, delimiter(*style))).transpose()
        }
        _ => Ok(scalar(item)),
    });
    texts.collect()
}

/// A number is written without an exponent or a needless fraction, which servers may not read.
pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(|float| float.to_string()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// A whole value as JSON or as plain text.
pub(super) fn formatted(of: &Argument<'_>, format: Format, value: &Value) -> Result<String> {
    match format {
        Format::Json => Ok(value.to_string()),
        _ => scalar(value).ok_or_else(|| of.invalid("is sent as text, so it must be a scalar")),
    }
}

pub(super) fn delimiter(style: Style) -> &'static str {
    match style {
        Style::SpaceDelimited => " ",
        Style::PipeDelimited => "|",
        Style::TabDelimited => "\t",
        _ => ",",
    }
}

/// Joins items where nothing can escape the delimiter, so one that holds it is refused.
pub(super) fn join(of: &Argument<'_>, items: &[String], delimiter: &str) -> Result<String> {
    if items.iter().any(|item| item.contains(delimiter)) {
        return Err(of.invalid(&format!("has an item that holds the delimiter {delimiter:?}")));
    }
    Ok(items.join(delimiter))
}

/// Joins items for a URL. Only a comma is written differently as data and as a delimiter.
pub(super) fn join_escaped(
    of: &Argument<'_>,
    items: &[String],
    style: Style,
    escape: impl Fn(&str) -> String,
) -> Result<String> {
    match delimiter(style) {
        "," => Ok(items.iter().map(|item| escape(item)).collect::<Vec<_>>().join(",")),
        other => Ok(escape(&join(of, items, other)?)),
    }
}

/// What replaces a variable of the path.
pub(super) fn in_path(argument: &Argument<'_>, allows_reserved: bool) -> Result<String> {
    let set = if allows_reserved { escape::RESERVED_IN_PATH } else { escape::STRICT };
    let escape = |text: &str| escape(text, set);
    let style = argument.layout.style.unwrap_or(Style::Simple);
    let (prefix, separator) = match style {
        Style::Label => (".", "."),
        Style::Matrix => (";", ";"),
        _ => ("", ","),
    };
    let assign = |name: &str, value: String| match style {
        Style::Matrix if value.is_empty() => escape(name),
        _ => format!("{}={value}", escape(name)),
    };
    let named = |value| if style == Style::Matrix { assign(argument.name, value) } else { value };
    let parts =
        match (Flat::of(argument)?.ok_or_else(|| argument.nested())?, argument.layout.explode) {
            (Flat::Undefined, _) => {
                return Err(argument.invalid("is in the path, so it cannot be null or empty"));
            }
            (Flat::Scalar(text), _) => vec![named(escape(&text))],
            (Flat::List(items), true) => items.iter().map(|item| named(escape(item))).collect(),
            (Flat::Members(members), true) => {
                members.iter().map(|(k, v)| assign(k, escape(v))).collect()
            }
            (joined, false) => {
                vec![named(join_escaped(argument, &joined.into_items(), style, escape)?)]
            }
        };
    Ok([prefix, &parts.join(separator)].concat())
}

/// A header's value, unless there is none to send. Headers are never percent-encoded.
pub(super) fn header(argument: &Argument<'_>) -> Result<Option<String>> {
    let delimiter = delimiter(argument.layout.style.unwrap_or(Style::Simple));
    let value = match Flat::of(argument)?.ok_or_else(|| argument.nested())? {
        Flat::Undefined => return argument.may_vanish().map(|()| None),
        Flat::Scalar(text) => text,
        Flat::Members(members) if argument.layout.explode => {
            if members.iter().any(|(key, _)| key.contains('=')) {
                return Err(argument.invalid("has a key that holds `=`"));
            }
            let members: Vec<_> =
                members.iter().map(|(key, text)| format!("{key}={text}")).collect();
            join(argument, &members, delimiter)?
        }
        joined => join(argument, &joined.into_items(), delimiter)?,
    };
    if !value.bytes().all(|byte| byte == b' ' || byte.is_ascii_graphic()) {
        return Err(argument.invalid("is a header, so it can hold only printable ASCII"));
    }
    // The server would trim it, and so act on a value that policy never saw.
    if value.trim_matches(' ') != value {
        return Err(argument.invalid("is a header, so it cannot start or end with a space"));
    }
    Ok(Some(value))
}
