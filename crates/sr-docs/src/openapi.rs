//! Writes approved endpoints as OpenAPI 3.1.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use sr_model::Url;

use crate::ground::variables;
use crate::{DraftEndpoint, DraftField, DraftParameter, Page, Place};

type Object = Map<String, Value>;

pub(crate) fn document(page: &Page, base_url: &Url, endpoints: &[&DraftEndpoint]) -> Value {
    let (mut paths, mut names) = (Value::Null, HashSet::new());
    for endpoint in endpoints {
        let slot = member(member(&mut paths, &endpoint.path), &endpoint.method.to_lowercase());
        *slot = operation(endpoint, unique_name(endpoint, &mut names));
    }
    // The query is left out, since it may hold a credential.
    let server = format!("{}{}", base_url.origin(), base_url.path().trim_end_matches('/'));
    let about = format!("Drafted by a model from {}. Descriptions quote that page.", page.name());
    json!({
        "openapi": "3.1.0",
        "info": {"title": base_url.origin().host(), "description": about, "version": "1"},
        "servers": [{"url": server}],
        "paths": paths,
    })
}

/// Rules match names, so a name starts with the real method and is never the model's choice.
fn unique_name(endpoint: &DraftEndpoint, taken: &mut HashSet<String>) -> String {
    let route = endpoint.to_string().to_lowercase();
    let words = route.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem = words.collect::<Vec<_>>().join("_");
    let mut names = std::iter::once(stem.clone()).chain((2..).map(|n| format!("{stem}_{n}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

fn operation(endpoint: &DraftEndpoint, name: String) -> Value {
    let (members, others): (Vec<_>, Vec<_>) =
        endpoint.parameters.iter().partition(|parameter| parameter.place == Place::Body);
    let is_drafted = |name: &str| others.iter().any(|p| p.place == Place::Path && p.name == name);
    let implied = variables(&endpoint.path).filter(|name| !is_drafted(name)).map(
        |name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}),
    );
    let parameters: Vec<_> = implied.chain(others.iter().map(|p| parameter(p))).collect();
    without_blanks(json!({
        "operationId": name,
        "summary": endpoint.summary,
        "description": endpoint.quote,
        "parameters": parameters,
        "requestBody": (!members.is_empty()).then(|| body(&members)),
        "responses": {"2XX": response(endpoint)},
    }))
}

fn parameter(parameter: &DraftParameter) -> Value {
    let schema = match parameter.json_type.as_deref() {
        Some("array") => json!({"type": "array", "items": {"type": ["string", "number"]}}),
        other => json!({"type": other.unwrap_or("string")}),
    };
    json!({
        "name": parameter.name,
        "in": parameter.place,
        "required": parameter.required,
        "description": parameter.quote,
        "schema": schema,
    })
}

fn body(members: &[&DraftParameter]) -> Value {
    let property = |p: &&DraftParameter| {
        (p.name.clone(), without_blanks(json!({"type": p.json_type, "description": p.quote})))
    };
    let required: Vec<_> = members.iter().filter(|p| p.required).map(|p| &p.name).collect();
    let schema = without_blanks(json!({
        "type": "object",
        "properties": members.iter().map(property).collect::<Object>(),
        "required": required,
        "additionalProperties": false,
    }));
    json!({"required": !required.is_empty(), "content": {"application/json": {"schema": schema}}})
}

fn response(endpoint: &DraftEndpoint) -> Value {
    let mut record = Value::Null;
    for field in &endpoint.fields {
        declare(&mut record, field);
    }
    if record.is_null() {
        return json!({"description": "Success"});
    }
    let schema = match endpoint.returns_array {
        true => json!({"type": "array", "items": record}),
        false => record,
    };
    json!({"description": "Success", "content": {"application/json": {"schema": schema}}})
}

/// Pages seldom say what may be absent or null, so every field may be either.
fn declare(record: &mut Value, field: &DraftField) {
    let mut schema = record;
    let mut keys = field.name.split('.').peekable();
    while let Some(key) = keys.next() {
        let name = key.strip_suffix("[]");
        schema = member(member(schema, "properties"), name.unwrap_or(key));
        if name.is_some() {
            *member(schema, "type") = json!(["array", "null"]);
            if keys.peek().is_some() {
                schema = member(schema, "items");
            }
        }
    }
    *member(schema, "description") = field.quote.as_str().into();
    if let Some(json_type) = field.json_type.as_ref().filter(|_| schema.get("type").is_none()) {
        *member(schema, "type") = json!([json_type, "null"]);
    }
}

/// The member `key` of an object or of null, which is added if it is missing.
fn member<'a>(object: &'a mut Value, key: &str) -> &'a mut Value {
    &mut object[key]
}

fn without_blanks(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !(value.is_null() || *value == "" || *value == json!([])));
    }
    object
}
