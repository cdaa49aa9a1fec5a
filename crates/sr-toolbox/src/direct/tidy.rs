//! Real documents have slips in their schemas, and a model provider refuses a host's whole request
//! for one schema that is not valid.

use std::collections::HashSet;

use serde_json::{Map, Value};
use sr_model::walk::{self, Holds};

/// Leaves out of one schema object what JSON Schema 2020-12 does not allow there.
pub(super) fn drop_malformed(keywords: &mut Map<String, Value>) {
    keywords.retain(|keyword, value| {
        match (keyword.as_str(), &mut *value) {
            ("required" | "type", Value::Array(names)) => {
                let mut seen = HashSet::new();
                names.retain(|name| seen.insert(name.clone()));
            }
            (_, Value::Object(members)) if walk::holds(keyword) == Holds::NamedSchemas => {
                members.retain(|_, member| member.is_object() || member.is_boolean());
            }
            _ => {}
        }
        sr_schema::is_well_formed(keyword, value) && suits(keyword, value)
    });
}

/// What validation does not mind, since it asserts nothing.
fn suits(keyword: &str, value: &Value) -> bool {
    match keyword {
        "title" | "description" | "format" | "$comment" => value.is_string(),
        "contentEncoding" | "contentMediaType" => value.is_string(),
        "deprecated" | "readOnly" | "writeOnly" => value.is_boolean(),
        "contentSchema" => value.is_object(),
        "examples" => value.is_array(),
        "allOf" | "prefixItems" => value.get(0).is_some(),
        _ => true,
    }
}
