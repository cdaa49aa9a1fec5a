//! Removes a field from a schema.
//!
//! A definition is shared with places where the field is not hidden, so those on the way to the
//! field are copied in, and the others stay references.

use serde_json::{Value, json};
use sr_model::{Definitions, walk};
use sr_validate::applies_in_place;

use crate::{hidden::last_name, id, place::Place};

/// Past either bound, the rest of the way to the field is left undescribed.
const MOST_COPIES: usize = 256;
const DEEPEST: usize = 32;

/// Keywords that may spell out a member, or that a record without one may no longer satisfy.
const TELLING: [&str; 11] = [
    "const",
    "default",
    "dependentRequired",
    "dependentSchemas",
    "discriminator",
    "enum",
    "example",
    "examples",
    "if",
    "minProperties",
    "not",
];

pub(crate) struct Concealer<'a> {
    definitions: &'a Definitions,
    copies: usize,
    depth: usize,
}

impl<'a> Concealer<'a> {
    pub(crate) fn new(definitions: &'a Definitions) -> Self {
        Self { definitions, copies: 0, depth: 0 }
    }

    /// Removes the field `id`, written without `[]`.
    pub(crate) fn remove(&mut self, schema: &mut Value, id: &str) {
        if !self.names(schema, id) {
            return;
        }
        let target = self.definitions.target(schema);
        self.copies += usize::from(target.is_some());
        if self.copies > MOST_COPIES || self.depth > DEEPEST {
            *schema = json!({});
        }
        let Value::Object(keywords) = schema else { return };
        keywords.retain(|keyword, _| !TELLING.contains(&keyword.as_str()));
        if let Some(target) = target.filter(|_| keywords.shift_remove("$ref").is_some())
            && let Value::Array(all) = keywords.entry("allOf").or_insert(json!([]))
        {
            all.push(Value::clone(target));
        }
        // The field may be what told the alternatives apart.
        if !keywords.contains_key("anyOf")
            && let Some(alternatives) = keywords.shift_remove("oneOf")
        {
            keywords.insert("anyOf".to_owned(), alternatives);
        }
        if let Some(Value::Array(required)) = keywords.get_mut("required") {
            required.retain(|name| name != id);
        }
        if let Some(Value::Object(properties)) = keywords.get_mut("properties") {
            properties.shift_remove(id);
        }
        self.depth += 1;
        walk::children_mut(schema, |step, child| match (step.keyword, step.key) {
            ("properties", walk::Key::Name(name)) => {
                if let Some(rest) = id.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')) {
                    self.remove(child, rest);
                }
            }
            ("items" | "prefixItems" | "contains", _) => self.remove(child, id),
            (keyword, _) if applies_in_place(keyword) => self.remove(child, id),
            _ => {}
        });
        self.depth -= 1;
    }

    /// Whether `schema` names the first step of `id`, for itself or for its items.
    fn names(&self, schema: &Value, id: &str) -> bool {
        let start = Place::new(self.definitions, [schema]);
        let levels =
            std::iter::successors(Some(start), |p| Some(p.items()).filter(|p| !p.is_empty()));
        levels.take(DEEPEST).any(|place| {
            let mut required =
                place.branches.iter().filter_map(|b| b.get("required")?.as_array()).flatten();
            required.any(|name| name == id)
                || id::readings(id).any(|r| !place.member(r.key).is_empty())
        })
    }
}

/// Removes the member that `id` ends with from every object of `schema`, whatever leads to it.
pub(crate) fn remove_everywhere(schema: &mut Value, id: &str) {
    let name = last_name(id);
    let (quoted, mut was_declared) = (json!(name).to_string(), false);
    walk::rewrite(schema, |schema| {
        let Value::Object(keywords) = schema else { return };
        keywords.retain(|keyword, value| {
            !TELLING.contains(&keyword.as_str()) || !value.to_string().contains(&quoted)
        });
        if let Some(Value::Array(required)) = keywords.get_mut("required") {
            required.retain(|key| key.as_str().is_none_or(|key| last_name(key) != name));
        }
        let Some(Value::Object(properties)) = keywords.get_mut("properties") else { return };
        let before = properties.len();
        properties.retain(|key, _| last_name(key) != name);
        if properties.len() < before {
            was_declared = true;
            // Where the rest of `id` does not lead to it, the member is still returned.
            keywords.retain(|keyword, _| match keyword.as_str() {
                "additionalProperties" | "unevaluatedProperties" => id == name,
                other => other != "minProperties",
            });
        }
    });
    // The member may be what told alternatives apart.
    walk::rewrite(schema, |schema| {
        if let Some(keywords) =
            schema.as_object_mut().filter(|it| was_declared && !it.contains_key("anyOf"))
            && let Some(alternatives) = keywords.shift_remove("oneOf")
        {
            keywords.insert("anyOf".to_owned(), alternatives);
        }
    });
}
