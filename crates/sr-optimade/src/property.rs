//! A declared property as a JSON Schema.

use serde_json::{Map, Value, json};
use sr_model::walk;

const UNIT: &str = "x-optimade-unit";

/// The schema of a property, from a Property Definition (1.2 and later) or from the bare
/// `type`, `unit` and `description` of earlier versions.
pub(crate) fn schema(declared: &Value) -> Value {
    let mut schema = if declared.is_object() { declared.clone() } else { json!({}) };
    walk::rewrite(&mut schema, |part| part.as_object_mut().into_iter().for_each(translate));
    let unit = unit(&schema).cloned();
    if let Some(keywords) = schema.as_object_mut() {
        keywords.extend(unit.map(|unit| (UNIT.to_owned(), unit)));
        // Any property may be unknown for an entry, and is then null.
        for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
            if let Some(Value::Array(allowed)) = keywords.get_mut(keyword)
                && !allowed.contains(&null)
            {
                allowed.push(null);
            }
        }
    }
    schema
}

fn translate(keywords: &mut Map<String, Value>) {
    match keywords.get("type").or(keywords.get("x-optimade-type")) {
        Some(Value::String(name)) => keywords.insert("type".to_owned(), json!([json_type(name)])),
        Some(Value::Null) => keywords.shift_remove("type"),
        _ => None,
    };
    if let Some(Value::String(description)) = keywords.get_mut("description") {
        // What follows the first paragraph is the standard's rules for servers, pages of them.
        description.truncate(description.find("\n\n").unwrap_or(description.len()));
    }
    keywords.retain(|keyword, value| match keyword.as_str() {
        UNIT | "unit" => value.as_str().is_some_and(|unit| unit != "inapplicable"),
        // These identify a definition in the standard's registry, and recur where one is reused.
        "$id" | "$schema" => false,
        other => !other.starts_with("x-optimade-"),
    });
}

fn json_type(name: &str) -> &str {
    match name {
        "float" => "number",
        "timestamp" => "string",
        "list" => "array",
        "dictionary" => "object",
        same => same,
    }
}

/// A list is in the unit of its items.
fn unit(schema: &Value) -> Option<&Value> {
    std::iter::successors(Some(schema), |list| list.get("items")).find_map(|level| level.get(UNIT))
}
