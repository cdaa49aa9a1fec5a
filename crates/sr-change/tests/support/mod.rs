//! One small contract, written as JSON so that a test can change any part of it.

use serde_json::{Value, json};
use sr_change::Amendment;
use sr_model::{Result, ToolSpec};

pub(crate) fn shop() -> Value {
    let order = json!({"$ref": "#/$defs/Order"});
    json!({
        "name": "shop",
        "kind": "openapi",
        "endpoints": [
            {
                "name": "getOrder", "effect": "read_only",
                "http": {"method": "GET", "path": "/orders/{id}"},
                "servers": ["https://shop.example"],
                "parameters": [{
                    "name": "id", "wire_name": "id", "location": "path", "required": true,
                    "schema": {"type": "integer", "maximum": 100, "enum": [1, 2]},
                }],
                "outputs": [{"status": "200", "schema": order}],
            },
            {"name": "listOrders", "effect": "unclassified", "outputs": [{"schema": {"items": order}}]},
            {
                "name": "addNote", "effect": "mutating",
                "body": {
                    "media_type": "application/json", "required": true, "flattened": false,
                    "schema": {"properties": {"text": {"not": {"$ref": "#/$defs/Spam"}}}},
                },
            },
            {"name": "deleteOrder", "effect": "destructive"},
        ],
        "definitions": {
            "Order": {
                "required": ["status"],
                "properties": {
                    "status": {"enum": ["open", "paid"]},
                    "total": {"type": "number"},
                    "parent": {"anyOf": [order, {"type": "null"}]},
                },
            },
            "Spam": {"maxLength": 2},
        },
    })
}

pub(crate) fn seal(contract: Value) -> ToolSpec {
    serde_json::from_value(contract).unwrap()
}

/// The shop with each pointer set to a value, or removed by `null`.
pub(crate) fn edited(edits: &[(&str, Value)]) -> ToolSpec {
    let mut contract = shop();
    for (pointer, value) in edits.iter().cloned() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match (contract.pointer_mut(parent).unwrap(), value) {
            (Value::Array(items), Value::Null) => drop(items.remove(key.parse().unwrap())),
            (Value::Array(items), value) => items.insert(key.parse().unwrap(), value),
            (Value::Object(members), Value::Null) => drop(members.shift_remove(key)),
            (parent, value) => drop(parent.as_object_mut().unwrap().insert(key.to_owned(), value)),
        }
    }
    seal(contract)
}

pub(crate) fn amend(tool: &ToolSpec, amendment: Value) -> Result<ToolSpec> {
    serde_json::from_value::<Amendment>(amendment).unwrap().apply(tool)
}

pub(crate) fn globs(globs: &[&str]) -> Vec<String> {
    globs.iter().map(|&glob| glob.to_owned()).collect()
}
