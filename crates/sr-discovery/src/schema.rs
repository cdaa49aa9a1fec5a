//! Discovery's schemas, which follow JSON Schema draft 3, as JSON Schema 2020-12.
//!
//! What is malformed is passed on as it is, so that the compiler reports it as it would for OpenAPI.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use sr_model::text::pointer_token;

use crate::api::{Api, entries, flag, member, text};

/// Where a document's `schemas` lie once it is converted.
pub(crate) const DEFINITIONS: &str = "/components/schemas";

/// A 64-bit integer stays what it is on the wire: a string, with the format `int64` or `uint64`.
pub(crate) fn convert(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let kind = text(schema, "type");
    let mut converted = Map::new();
    for (key, value) in keywords {
        let value = match (key.as_str(), value) {
            ("type", _) if kind == "any" => continue,
            ("$ref", Value::String(name)) => reference(name),
            ("items" | "additionalProperties", _) => convert(value),
            ("properties", Value::Object(all)) => {
                all.iter().map(|(name, property)| (name.clone(), convert(property))).collect()
            }
            ("minimum" | "maximum", _) if kind == "string" => continue,
            ("default" | "minimum" | "maximum", _) => typed(value, kind),
            ("enum", Value::Array(all)) => all.iter().map(|item| typed(item, kind)).collect(),
            ("$ref" | "properties" | "enum" | "type" | "format" | "pattern", _) => value.clone(),
            ("description" | "readOnly" | "deprecated", _) => value.clone(),
            _ => continue,
        };
        converted.insert(key.clone(), value);
    }
    let required = entries(schema, "properties").filter(|(_, it)| flag(it, "required"));
    let mut required: Vec<_> = required.map(|(name, _)| name.as_str()).collect();
    if !required.is_empty() {
        required.sort_unstable();
        converted.insert("required".to_owned(), required.into());
    }
    match flag(schema, "repeated") {
        true => json!({"type": "array", "items": converted}),
        false => converted.into(),
    }
}

/// The JSON that a method takes. With `may_close`, an object without members takes none.
pub(crate) fn of_request(api: &Api<'_>, request: &Value, may_close: bool) -> Value {
    let target = target(api, request);
    let has_no_members = target.get("properties").is_some_and(|it| *it == json!({}))
        && member(target, "additionalProperties").is_none();
    let schema = if is_raw(api, request) {
        json!({})
    } else if has_no_members && may_close {
        // Left open, it would be a free-form argument that a caller has to give.
        json!({"type": "object", "additionalProperties": false})
    } else {
        convert(request)
    };
    wrapped(api, schema, &["data"])
}

/// The JSON that a method gives, unless its reply may be anything.
pub(crate) fn of_response(api: &Api<'_>, response: &Value) -> Option<Value> {
    (!is_raw(api, response)).then(|| wrapped(api, convert(response), &[]))
}

/// Whether a method's reply has a token for the next page.
pub(crate) fn has_next_page(api: &Api<'_>, method: &Value) -> bool {
    let reply = member(method, "response").map(|response| target(api, response));
    reply.is_some_and(|reply| reply.pointer("/properties/nextPageToken").is_some())
}

fn wrapped(api: &Api<'_>, schema: Value, required: &[&str]) -> Value {
    match api.wraps_data {
        true => json!({"type": "object", "properties": {"data": schema}, "required": required}),
        false => schema,
    }
}

/// `google.api.HttpBody` is never sent as it is described. It stands for the body itself.
fn is_raw(api: &Api<'_>, body: &Value) -> bool {
    let has = |name| target(api, body).get("properties").and_then(|all| all.get(name)).is_some();
    text(body, "$ref").ends_with("HttpBody") && has("contentType") && has("data")
}

fn target<'d>(api: &Api<'d>, body: &'d Value) -> &'d Value {
    api.root.get("schemas").and_then(|all| all.get(text(body, "$ref"))).unwrap_or(body)
}

/// A `$ref` is only ever the name of a schema in the same document, whatever it looks like.
fn reference(name: &str) -> Value {
    let token = pointer_token(name);
    format!("#{DEFINITIONS}/{}", utf8_percent_encode(&token, NON_ALPHANUMERIC)).into()
}

/// Bounds, defaults and the items of an `enum` are written as strings, whatever their type.
fn typed(value: &Value, kind: &str) -> Value {
    let written = value.as_str().filter(|_| matches!(kind, "integer" | "number" | "boolean"));
    let parsed = written.and_then(|text| text.parse::<Value>().ok());
    parsed.filter(|it| it.is_number() || it.is_boolean()).unwrap_or_else(|| value.clone())
}
