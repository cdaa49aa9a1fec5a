//! What each asserting keyword of JSON Schema 2020-12 must hold, and which values it judges.

use serde_json::Value;
use sr_model::walk;

/// The names that `type` can hold.
pub(super) const TYPES: [&str; 7] =
    ["null", "boolean", "integer", "number", "string", "array", "object"];

/// A keyword that can make a value invalid.
#[derive(Clone, Copy)]
pub(super) struct Keyword {
    /// Whether the keyword's own value is well-formed.
    pub(super) well_formed: fn(&Value) -> bool,
    /// Whether the keyword has anything to say about a value.
    pub(super) judges: fn(&Value) -> bool,
}

impl Keyword {
    /// The keyword called `name`, or `None` for an annotation.
    pub(super) fn named(name: &str) -> Option<Self> {
        type Test = fn(&Value) -> bool;
        let (well_formed, judges): (Test, Test) = match name {
            "type" => (is_types, anything),
            "const" => (anything, anything),
            "enum" => (Value::is_array, anything),
            "$ref" => (Value::is_string, anything),
            "$dynamicRef" | "$recursiveRef" => (|_| false, anything),
            "allOf" => (is_schema_list, anything),
            "anyOf" | "oneOf" => (|list| is_schema_list(list) && list.get(0).is_some(), anything),
            "not" | "if" | "then" | "else" => (is_schema, anything),
            "minimum" | "maximum" => (Value::is_number, Value::is_number),
            "exclusiveMinimum" | "exclusiveMaximum" => (Value::is_number, Value::is_number),
            "multipleOf" => (|step| step.as_f64().is_some_and(|s| s > 0.0), Value::is_number),
            "minLength" | "maxLength" => (is_count, Value::is_string),
            "pattern" => (Value::is_string, Value::is_string),
            "minItems" | "maxItems" | "minContains" | "maxContains" => (is_count, Value::is_array),
            "uniqueItems" => (Value::is_boolean, Value::is_array),
            "prefixItems" => (is_schema_list, Value::is_array),
            "items" | "contains" | "unevaluatedItems" => (is_schema, Value::is_array),
            "minProperties" | "maxProperties" => (is_count, Value::is_object),
            "required" => (is_names, Value::is_object),
            "dependentRequired" => (is_dependencies, Value::is_object),
            "properties" | "patternProperties" => (Value::is_object, Value::is_object),
            "dependentSchemas" => (Value::is_object, Value::is_object),
            "additionalProperties" | "unevaluatedProperties" => (is_schema, Value::is_object),
            "propertyNames" => (is_schema, Value::is_object),
            _ => return None,
        };
        Some(Self { well_formed, judges })
    }
}

/// Whether `value` has the form that JSON Schema 2020-12 demands of an asserting `keyword`.
/// Subschemas are not entered, and an annotation can hold anything.
pub fn is_well_formed(keyword: &str, value: &Value) -> bool {
    Keyword::named(keyword).is_none_or(|keyword| (keyword.well_formed)(value))
}

/// Whether the subschemas of `keyword` apply to the same value as their parent.
pub(crate) fn applies_in_place(keyword: &str) -> bool {
    matches!(
        keyword,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" | "dependentSchemas"
    )
}

/// Whether `schema` must know which members or items its in-place subschemas have evaluated.
pub(super) fn is_closed(schema: &Value) -> bool {
    schema.get("unevaluatedProperties").or_else(|| schema.get("unevaluatedItems")).is_some()
}

/// Whether one small value can break `schema` as many times as the schema is long.
pub(super) fn can_fail_many_ways(schema: &Value) -> bool {
    let mut keywords =
        walk::descendants(schema).filter_map(Value::as_object).flat_map(|s| s.keys());
    keywords.any(|name| {
        applies_in_place(name) || matches!(name.as_str(), "required" | "dependentRequired")
    })
}

pub(super) fn anything(_: &Value) -> bool {
    true
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

fn is_schema_list(value: &Value) -> bool {
    value.as_array().is_some_and(|list| list.iter().all(is_schema))
}

fn is_count(value: &Value) -> bool {
    value.as_f64().is_some_and(|count| count >= 0.0 && count.fract() == 0.0)
}

fn is_names(value: &Value) -> bool {
    value.as_array().is_some_and(|names| names.iter().all(Value::is_string))
}

fn is_dependencies(value: &Value) -> bool {
    value.as_object().is_some_and(|members| members.values().all(is_names))
}

fn is_types(value: &Value) -> bool {
    let is_type = |name: &Value| name.as_str().is_some_and(|name| TYPES.contains(&name));
    is_type(value) || value.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_type))
}
