//! Text can hide in any string of a schema: a name, a choice, a pattern, an unknown keyword.

use serde_json::Value;

const LONGEST_IDENTIFIER: usize = 40;

/// Whether `text` could say more than an identifier does.
pub(super) fn is_prose(text: &str) -> bool {
    text.len() > LONGEST_IDENTIFIER || !text.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The keys and strings in `value` that are prose. References are left to their definitions.
pub(super) fn within(value: &Value) -> Vec<&str> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => found.push(text.as_str()),
            Value::Array(items) => pending.extend(items),
            Value::Object(members) => {
                found.extend(members.keys().map(String::as_str));
                let is_local = |text: &str| text.starts_with("#/$defs/") && !text.contains(' ');
                let is_reference =
                    |key, value: &Value| key == "$ref" && value.as_str().is_some_and(is_local);
                pending
                    .extend(members.iter().filter(|(k, v)| !is_reference(*k, v)).map(|(_, v)| v));
            }
            _ => {}
        }
    }
    found.retain(|text| is_prose(text));
    found
}
