//! Splits a plain object body into one argument for each property.

use indexmap::IndexMap;
use serde_json::{Value, json};
use sr_model::{Blocker, Location, ParameterSpec};

use super::shapes::Shapes;
use super::values::strings;
use crate::codes;

/// The body's properties as arguments, unless that would lose a value that the schema accepts.
///
/// A property that accepts nothing is left out, unless `keep_all` says that the schema is broken.
/// So is a `readOnly` one, unless `keep_read_only`.
pub(super) fn members(
    shapes: Shapes<'_>,
    schema: &Value,
    keep_all: bool,
    keep_read_only: bool,
) -> Option<Vec<ParameterSpec>> {
    let properties = shapes.properties(schema);
    let has_conditional_properties = shapes.possible_properties(schema).len() > properties.len();
    let conjuncts = shapes.conjuncts(schema);
    if has_conditional_properties || !is_plain(&conjuncts, properties.is_empty()) {
        return None;
    }
    let mut declarations: IndexMap<&str, Vec<&Value>> = IndexMap::new();
    for (name, declaration) in properties {
        declarations.entry(name).or_default().push(declaration);
    }
    let required = shapes.required(schema);
    for name in &required {
        declarations.entry(name).or_default();
    }
    let is_barred =
        |part: &&Value| **part == false || (!keep_read_only && shapes.is_marked(part, "readOnly"));
    let given =
        declarations.into_iter().filter(|(_, parts)| keep_all || !parts.iter().any(is_barred));
    let members = given.map(|(name, mut parts)| {
        parts.retain(|part| shapes.meter.spend_on(part));
        let mut member = ParameterSpec::new(name, Location::BodyField, combined(&parts));
        member.required = required.contains(name);
        member.blocked = (member.required && forbids(shapes, &conjuncts, name)).then(|| {
            let message =
                format!("the body requires `{name}`, and its `additionalProperties` forbids it");
            Blocker::new(codes::INVALID_OPERATION, message)
        });
        let description = parts.iter().rev().find_map(|part| part.get("description")?.as_str());
        description.unwrap_or_default().trim().clone_into(&mut member.description);
        member
    });
    Some(members.collect())
}

/// Whether schemas that all apply describe an object, never null, whose properties are all named.
fn is_plain(parts: &[&Value], has_no_properties: bool) -> bool {
    let all = |keyword| parts.iter().filter_map(move |part| part.get(keyword));
    let allows = |kind| all("type").all(|types| strings(types).any(|name| name == kind));
    let is_typed = all("type").next().is_some();
    let others = ["null", "array", "string", "number", "integer", "boolean"];
    let is_object = allows("object") && !(is_typed && others.into_iter().any(allows));

    let extras = || all("additionalProperties").chain(all("unevaluatedProperties"));
    let is_closed = extras().any(|extra| *extra == false);
    let is_free_form = !is_closed && (has_no_properties || extras().next().is_some());
    let choices = ["oneOf", "anyOf", "enum", "const", "patternProperties"];
    is_object && !is_free_form && choices.into_iter().all(|keyword| all(keyword).next().is_none())
}

/// `additionalProperties: false` sees only the `properties` beside it, not those of other parts.
fn forbids(shapes: Shapes<'_>, parts: &[&Value], name: &str) -> bool {
    let excludes = |part: &&Value| {
        part.get("additionalProperties") == Some(&Value::Bool(false))
            && part.get("properties").and_then(|declared| declared.get(name)).is_none()
    };
    shapes.meter.spend(parts.len()) && parts.iter().any(excludes)
}

fn combined(declarations: &[&Value]) -> Value {
    match declarations {
        [] => json!({}),
        [only] => Value::clone(only),
        several => json!({"allOf": several}),
    }
}
