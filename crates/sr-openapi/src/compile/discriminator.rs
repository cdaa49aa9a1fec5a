//! Keeps a `discriminator` only where the branches prove it, so that a planner can rely on it.

use std::collections::HashSet;

use serde_json::{Value, json};
use sr_model::{Definitions, Schema, walk};
use sr_resolve::Meter;

use super::draft::Operation;
use super::shapes::Shapes;

const KEYWORD: &str = "discriminator";

pub(super) fn keep_proven(
    definitions: &mut Definitions,
    operations: &mut [Operation],
    meter: &Meter,
) {
    let shapes = Shapes::new(definitions, meter);
    for operation in operations {
        operation.request_schemas().for_each(|schema| _ = settle(shapes, schema));
        operation.response_schemas().for_each(|schema| _ = settle(shapes, schema));
    }
    let settled = definitions.iter().filter_map(|(name, schema)| {
        let mut schema = schema.clone();
        settle(shapes, &mut schema).then(|| (name.to_owned(), schema))
    });
    for (name, schema) in settled.collect::<Vec<_>>() {
        definitions.insert(name, schema);
    }
}

/// Whether there was one to settle. A `mapping` always goes: it proves nothing, and its targets
/// are not references into the contract.
fn settle(shapes: Shapes<'_>, schema: &mut Schema) -> bool {
    if !walk::descendants(schema).any(|part| walk::member(part, KEYWORD).is_some()) {
        return false;
    }
    walk::rewrite(schema.make_mut(), |part| {
        let proven = proven_property(shapes, part).map(|name| json!({"propertyName": name}));
        if let Value::Object(keywords) = part {
            match proven {
                Some(proven) => keywords.insert(KEYWORD.to_owned(), proven),
                None => keywords.shift_remove(KEYWORD),
            };
        }
    });
    true
}

/// The property that every branch of `oneOf` requires, each with a constant of its own.
fn proven_property<'d>(shapes: Shapes<'d>, union: &'d Value) -> Option<&'d str> {
    let property = union.get(KEYWORD)?.get("propertyName")?.as_str()?;
    let branches = union.get("oneOf")?.as_array().filter(|branches| !branches.is_empty())?;
    let mut seen = HashSet::new();
    let proves = |branch| tag(shapes, branch, property).is_some_and(|tag| seen.insert(tag));
    branches.iter().all(proves).then_some(property)
}

fn tag<'d>(shapes: Shapes<'d>, branch: &'d Value, property: &str) -> Option<String> {
    let is_object = |part: &&Value| part.get("type").is_some_and(|kind| kind == "object");
    if !shapes.conjuncts(branch).iter().any(is_object)
        || !shapes.required(branch).contains(property)
    {
        return None;
    }
    let mut declarations = shapes.properties(branch).into_iter();
    match declarations.find_map(|(name, it)| (name == property).then(|| shapes.constant(it))?)? {
        // As numbers, 1 and 1.0 are one tag.
        Value::Number(number) => number.as_f64().map(|number| (number + 0.0).to_string()),
        Value::Array(_) | Value::Object(_) => None,
        other => shapes.meter.spend_on(other).then(|| other.to_string()),
    }
}
