//! What the keywords of every source dialect hold.

use serde_json::{Map, Value};
use sr_model::walk::{Holds, holds};

use crate::Dialect;

/// Whether a keyword only serves to find schemas, and so has no place in a normalised one.
pub(crate) fn is_structural(keyword: &str, dialect: Dialect) -> bool {
    matches!(
        keyword,
        "$ref"
            | "$id"
            | "$anchor"
            | "$schema"
            | "$vocabulary"
            | "$comment"
            | "$defs"
            | "definitions"
    ) || (keyword == "id" && dialect == Dialect::Draft4)
}

/// Whether a keyword holds instances or an extension, in which nothing has a meaning of its own.
pub(crate) fn is_data(keyword: &str) -> bool {
    matches!(keyword, "const" | "default" | "enum" | "example" | "examples")
        || keyword.starts_with("x-")
}

/// Whether a keyword bears on which values are valid.
pub(crate) fn constrains(keyword: &str) -> bool {
    let asserts = matches!(
        keyword,
        "type"
            | "enum"
            | "const"
            | "pattern"
            | "required"
            | "dependentRequired"
            | "uniqueItems"
            | "nullable"
            | "x-nullable"
    );
    asserts || is_bound(keyword) || holds(keyword) != Holds::Data
}

/// Whether a keyword holds a number that a value, or its size, is measured against.
pub(crate) fn is_bound(keyword: &str) -> bool {
    matches!(
        keyword,
        "minimum"
            | "maximum"
            | "exclusiveMinimum"
            | "exclusiveMaximum"
            | "multipleOf"
            | "minLength"
            | "maxLength"
            | "minItems"
            | "maxItems"
            | "minProperties"
            | "maxProperties"
            | "minContains"
            | "maxContains"
    )
}

pub(crate) fn is_dynamic(keyword: &str) -> bool {
    matches!(keyword, "$dynamicRef" | "$dynamicAnchor" | "$recursiveRef" | "$recursiveAnchor")
}

/// Why a schema cannot be bundled, if it has a keyword whose target depends on the path of evaluation.
pub(crate) fn dynamic_flaw(schema: &Map<String, Value>) -> Option<String> {
    let keyword = schema.keys().find(|keyword| is_dynamic(keyword))?;
    Some(format!("`{keyword}` is not supported; use `$ref` and `$anchor`"))
}
