//! Plain values, read as generators and people really write them.

use serde_json::Value;
use sr_model::walk::member;
use sr_resolve::Node;

/// A member that should be a string. Unquoted in YAML, it may have become a number.
pub(super) fn text(node: &Node<'_>, key: &str) -> String {
    member(node.value(), key).and_then(scalar_text).unwrap_or_default()
}

pub(super) fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// A member that should be a boolean, which generators often quote.
pub(super) fn flag(node: &Node<'_>, key: &str) -> Option<bool> {
    let value = member(node.value(), key)?;
    value.as_bool().or_else(|| value.as_str()?.parse().ok())
}

/// The strings of a list, or the one string that was written in its place.
pub(super) fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str)
}

/// Whether a text can be a method or a header's name (RFC 9110, section 5.6.2).
pub(super) fn is_token(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    !text.is_empty() && text.chars().all(is_allowed)
}
