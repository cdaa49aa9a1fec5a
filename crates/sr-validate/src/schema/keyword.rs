//! What each asserting keyword of JSON Schema 2020-12 must hold, and which values it judges.

use serde_json::Value;

use super::node::{ANY, ARRAY, FRACTION, INTEGER, Kinds, NUMBER, OBJECT, STRING};

/// The names that `type` can hold.
pub(super) const TYPES: [&str; 7] =
    ["null", "boolean", "integer", "number", "string", "array", "object"];

/// A keyword that can make a value invalid.
#[derive(Clone, Copy)]
pub(super) struct Keyword {
    /// Whether the keyword's own value is well-formed.
    pub(super) well_formed: fn(&Value) -> bool,
    /// The values that it has anything to say about.
    pub(super) judges: Kinds,
}

impl Keyword {
    /// The keyword called `name`, or `None` for an annotation.
    pub(super) fn named(name: &str) -> Option<Self> {
        let (well_formed, judges): (fn(&Value) -> bool, Kinds) = match name {
            "type" => (is_types, ANY),
            "const" => (anything, ANY),
            "enum" => (Value::is_array, ANY),
            "$ref" => (Value::is_string, ANY),
            "$dynamicRef" | "$recursiveRef" => (|_| false, ANY),
            "allOf" => (is_schema_list, ANY),
            "anyOf" | "oneOf" => (|list| is_schema_list(list) && list.get(0).is_some(), ANY),
            "not" | "if" | "then" | "else" => (is_schema, ANY),
            "minimum" | "maximum" => (Value::is_number, NUMBER),
            "exclusiveMinimum" | "exclusiveMaximum" => (Value::is_number, NUMBER),
            "multipleOf" => (|step| step.as_f64().is_some_and(|s| s > 0.0), NUMBER),
            "minLength" | "maxLength" => (is_count, STRING),
            "pattern" => (Value::is_string, STRING),
            "minItems" | "maxItems" | "minContains" | "maxContains" => (is_count, ARRAY),
            "uniqueItems" => (Value::is_boolean, ARRAY),
            "prefixItems" => (is_schema_list, ARRAY),
            "items" | "contains" | "unevaluatedItems" => (is_schema, ARRAY),
            "minProperties" | "maxProperties" => (is_count, OBJECT),
            "required" => (is_names, OBJECT),
            "dependentRequired" => (is_dependencies, OBJECT),
            "properties" | "patternProperties" => (Value::is_object, OBJECT),
            "dependentSchemas" => (Value::is_object, OBJECT),
            "additionalProperties" | "unevaluatedProperties" => (is_schema, OBJECT),
            "propertyNames" => (is_schema, OBJECT),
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
pub fn applies_in_place(keyword: &str) -> bool {
    matches!(
        keyword,
        "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" | "dependentSchemas"
    )
}

/// The kinds that a `type` with these names admits.
pub(super) fn kinds_named(names: &[Value]) -> Kinds {
    let listed = TYPES.iter().rev().map(|kind| names.iter().any(|name| name == kind));
    let kinds = listed.fold(0, |kinds, is_listed| kinds << 1 | Kinds::from(is_listed));
    if kinds & FRACTION == 0 { kinds } else { kinds | INTEGER }
}

/// The fewest names for these kinds.
pub(crate) fn names_of(kinds: Kinds) -> impl Iterator<Item = &'static str> {
    let kinds = if kinds & FRACTION == 0 { kinds } else { kinds & !INTEGER };
    TYPES
        .into_iter()
        .enumerate()
        .filter(move |(bit, _)| kinds >> bit & 1 != 0)
        .map(|(_, name)| name)
}

fn anything(_: &Value) -> bool {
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
