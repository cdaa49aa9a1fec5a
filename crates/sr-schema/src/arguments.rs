//! An endpoint's arguments as its callers see them.

use serde_json::{Map, Value, json};
use sr_model::Endpoint;

use crate::{
    pin_covers,
    place::{Place, type_of},
};

/// The schema of the arguments that a caller can give, without those that `pins` name.
///
/// References stay references. Pass the result to `endpoint.definitions().standalone(..)` for a
/// schema that holds all it needs.
pub fn input_schema(endpoint: &Endpoint, pins: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let pins: Vec<_> = pins.into_iter().collect();
    let open =
        endpoint.parameters.iter().filter(|p| !pins.iter().any(|pin| pin_covers(pin.as_ref(), p)));
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for parameter in open {
        let mut keywords = match &*parameter.schema {
            Value::Object(keywords) => keywords.clone(),
            Value::Bool(false) => Map::from_iter([("not".to_owned(), json!({}))]),
            _ => Map::new(),
        };
        if !parameter.description.is_empty() {
            keywords.insert("description".to_owned(), parameter.description.as_str().into());
        }
        properties.insert(parameter.name.clone(), keywords.into());
        required.extend(parameter.required.then_some(parameter.name.as_str()));
    }
    let mut schema = Map::new();
    schema.insert("type".to_owned(), "object".into());
    schema.insert("properties".to_owned(), properties.into());
    if !required.is_empty() {
        schema.insert("required".to_owned(), required.into());
    }
    schema.insert("additionalProperties".to_owned(), false.into());
    schema.into()
}

/// Reads the text of a command line's `name=text` as the type that the parameter declares.
///
/// An array is JSON or a list with commas. Text that fits no declared type stays a string, for
/// validation to refuse.
pub fn parse_argument(endpoint: &Endpoint, name: &str, text: &str) -> Value {
    let schema = endpoint.parameter(name).map(|parameter| &*parameter.schema);
    let place = Place::new(endpoint.definitions(), schema);
    let types = place.types();
    match declared_json(&place, text) {
        Some(value) => value,
        None if types.contains("array") && !types.contains("string") && !text.starts_with('[') => {
            let items = place.items();
            let item = |text| declared_json(&items, text).unwrap_or_else(|| text.into());
            text.split_terminator(',').map(item).collect()
        }
        None => text.into(),
    }
}

/// `text` as JSON other than a string, if `place` allows its type and no digit of it is lost.
fn declared_json(place: &Place<'_>, text: &str) -> Option<Value> {
    let value: Value = serde_json::from_str(text).ok()?;
    let (types, given) = (place.types(), type_of(&value));
    let is_allowed = types.is_empty()
        || types.contains(given)
        || (value.is_number() && types.contains("number"));
    (is_allowed && !value.is_string() && !has_rounded_integer(&value, text)).then_some(value)
}

/// Whether `text` spells an integer too long for 64 bits that `value` holds as a float.
fn has_rounded_integer(value: &Value, text: &str) -> bool {
    match value {
        Value::Number(number) if number.is_f64() => {
            let mut runs = text.split(|c: char| !c.is_ascii_digit() && c != '-');
            runs.any(|run| run.len() > 19 && run.parse().ok() == number.as_f64())
        }
        Value::Array(items) => items.iter().any(|item| has_rounded_integer(item, text)),
        Value::Object(members) => members.values().any(|member| has_rounded_integer(member, text)),
        _ => false,
    }
}
