//! The one place that knows which JSON Schema keywords hold schemas.
//!
//! Everything else is data: examples, defaults, `const`, `enum` and extensions are never entered,
//! and a property that happens to be named like a keyword stays a property.

use std::fmt;

use serde_json::Value;

use crate::{Schema, text::pointer_token};

/// What a keyword's value holds.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Holds {
    /// A schema, or a list of schemas.
    Schemas,
    /// An object whose values are schemas.
    NamedSchemas,
    /// Anything else.
    Data,
}

/// Classifies a keyword of any JSON Schema draft.
pub fn holds(keyword: &str) -> Holds {
    match keyword {
        "additionalItems" | "additionalProperties" | "allOf" | "anyOf" | "contains" => {
            Holds::Schemas
        }
        "contentSchema" | "else" | "if" | "items" | "not" | "oneOf" | "prefixItems" => {
            Holds::Schemas
        }
        "propertyNames" | "then" | "unevaluatedItems" | "unevaluatedProperties" => Holds::Schemas,
        "$defs" | "definitions" | "dependencies" | "dependentSchemas" => Holds::NamedSchemas,
        "patternProperties" | "properties" => Holds::NamedSchemas,
        _ => Holds::Data,
    }
}

/// Where a subschema sits in its parent. It displays as a JSON Pointer suffix.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Step<'a> {
    /// The parent's keyword.
    pub keyword: &'a str,
    /// The place inside the keyword's value.
    pub key: Key<'a>,
}

/// The place of a subschema inside a keyword's value.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Key<'a> {
    /// The value itself.
    Whole,
    /// An item of a list.
    Index(usize),
    /// A member of an object.
    Name(&'a str),
}

impl fmt::Display for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "/{}", self.keyword)?;
        match self.key {
            Key::Whole => Ok(()),
            Key::Index(index) => write!(f, "/{index}"),
            Key::Name(name) => write!(f, "/{}", pointer_token(name)),
        }
    }
}

/// Shared and mutable traversal are one piece of code, so that they cannot disagree.
macro_rules! children {
    ($schema:expr, $visit:expr, $iter:ident) => {{
        let Value::Object(keywords) = $schema else { return };
        for (keyword, value) in keywords {
            let step = |key| Step { keyword, key };
            match (holds(keyword), value) {
                (Holds::Schemas, Value::Array(list)) => {
                    for (index, child) in list.$iter().enumerate().filter(|(_, c)| is_schema(c)) {
                        $visit(step(Key::Index(index)), child);
                    }
                }
                (Holds::Schemas, child) if is_schema(child) => $visit(step(Key::Whole), child),
                (Holds::NamedSchemas, Value::Object(members)) => {
                    for (name, child) in members.$iter().filter(|(_, c)| is_schema(c)) {
                        $visit(step(Key::Name(name)), child);
                    }
                }
                _ => {}
            }
        }
    }};
}

/// Calls `visit` with each direct subschema, in document order.
pub fn children<'a>(schema: &'a Value, mut visit: impl FnMut(Step<'a>, &'a Value)) {
    children!(schema, visit, iter);
}

/// Like [`children`], for rewriting.
pub fn children_mut<'a>(schema: &'a mut Value, mut visit: impl FnMut(Step<'a>, &'a mut Value)) {
    children!(schema, visit, iter_mut);
}

fn is_schema(value: &Value) -> bool {
    value.is_object() || value.is_boolean()
}

/// Like [`Value::get`], and quicker on objects as small as most schemas.
#[inline]
pub fn member<'a>(object: &'a Value, key: &str) -> Option<&'a Value> {
    /// Comparing this many keys costs less than hashing one.
    const FEW: usize = 12;
    match object.as_object()? {
        few if few.len() <= FEW => few.iter().find(|(name, _)| *name == key).map(|(_, it)| it),
        many => many.get(key),
    }
}

/// A schema and all its subschemas, parents first. References are not followed.
pub fn descendants(schema: &Value) -> impl Iterator<Item = &Value> {
    let mut pending = vec![schema];
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        children(next, |_, child| pending.push(child));
        Some(next)
    })
}

/// Applies `rewrite` to a schema, then to each subschema that it has afterwards.
pub fn rewrite(schema: &mut Value, mut rewrite: impl FnMut(&mut Value)) {
    let mut pending = vec![schema];
    while let Some(next) = pending.pop() {
        rewrite(next);
        children_mut(next, |_, child| pending.push(child));
    }
}

/// The names of the definitions that a normalised schema refers to directly, with repeats.
pub fn references(schema: &Value) -> impl Iterator<Item = &str> {
    descendants(schema).filter_map(Schema::referenced_name)
}
