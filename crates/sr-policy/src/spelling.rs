//! The forms under which two scalars are compared, when a server may read them as one.
//!
//! Text is compared without letter case or surrounding white space. A number has the same form
//! whether it is written `7`, `"07"`, `"7.0"` or `"0x7"`, and `true` may be `"yes"` or `1`.

use serde_json::Value;

/// The forms that stand for a value which a rule lists.
pub(crate) fn of_choice(choice: &Value) -> Vec<String> {
    match choice {
        Value::Bool(true) => ["true", "t", "yes", "y", "on", "1"].map(String::from).into(),
        Value::Bool(false) => ["false", "f", "no", "n", "off", "0"].map(String::from).into(),
        Value::Number(number) => numbers(&number.to_string()).collect(),
        // Only an integer counts as a number here: the version "1.1" is not "1.10".
        Value::String(text) => {
            let integer = text.parse::<i128>().ok().map(number_form);
            integer.into_iter().chain([caseless(text)]).collect()
        }
        Value::Null | Value::Array(_) | Value::Object(_) => Vec::new(),
    }
}

/// The forms that a server may read a caller's value as.
pub(crate) fn of_argument(value: &Value) -> Vec<String> {
    let text = match value {
        Value::String(text) => caseless(text),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Null | Value::Array(_) | Value::Object(_) => return Vec::new(),
    };
    numbers(&text).chain([text.clone()]).collect()
}

/// Upper case first, so that `ſ` and `ı` meet `s` and `i`.
pub(crate) fn caseless(text: &str) -> String {
    match text.trim() {
        ascii if ascii.is_ascii() => ascii.to_ascii_lowercase(),
        other => other.to_uppercase().to_lowercase(),
    }
}

/// The numbers that parsers make of `text`. Some read `010` as ten and some as eight.
fn numbers(text: &str) -> impl Iterator<Item = String> + use<> {
    let text = text.replace('_', "");
    let decimal = match text.parse::<i128>() {
        Ok(integer) => Some(number_form(integer)),
        Err(_) => text.parse::<f64>().ok().map(|float| number_form(float + 0.0)),
    };
    let prefixed = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8)]
        .into_iter()
        .find_map(|(prefix, radix)| i128::from_str_radix(text.strip_prefix(prefix)?, radix).ok());
    decimal.into_iter().chain(prefixed.map(number_form))
}

/// It starts with a space, as no other form does.
fn number_form(number: impl std::fmt::Display) -> String {
    format!(" {number}")
}
