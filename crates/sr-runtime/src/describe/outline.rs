//! A smaller stand-in for a schema that is too large to show.
//!
//! An outline only leaves constraints out, so it accepts whatever the schema does. Calls are
//! always validated against the whole schema.

use std::collections::HashSet;

use serde_json::{Map, Value, json};
use sr_model::{Definitions, Schema, text::shorten};

/// How much of a schema an outline keeps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Detail {
    /// Levels of nested properties.
    pub(crate) depth: usize,
    /// Characters of each description.
    pub(crate) text: usize,
    /// Values of an `enum`; a longer one becomes `examples`.
    pub(crate) choices: usize,
}

/// Keywords that are short, and mean the same whatever is left out beside them.
const KEPT: &[&str] = &[
    "type",
    "format",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "contentEncoding",
    "deprecated",
    "x-unit",
];

/// References and combinators that are followed on one level, which also ends every cycle.
const MOST_HOPS: usize = 6;

/// Outlines schemas, inlining references, until it has visited its share of subschemas.
pub(crate) struct Outliner<'a> {
    definitions: &'a Definitions,
    detail: Detail,
    visits_left: usize,
}

impl<'a> Outliner<'a> {
    pub(crate) fn new(definitions: &'a Definitions, detail: Detail, most_visits: usize) -> Self {
        Self { definitions, detail, visits_left: most_visits }
    }

    /// The outline, or `None` when it has too many parts.
    pub(crate) fn outline(&mut self, schema: &Value) -> Option<Value> {
        self.visit(schema, self.detail.depth, MOST_HOPS)
    }

    fn visit(&mut self, schema: &Value, depth: usize, hops: usize) -> Option<Value> {
        self.visits_left = self.visits_left.checked_sub(1)?;
        let Value::Object(keywords) = schema else { return Some(schema.clone()) };
        let Some(hops) = hops.checked_sub(1) else { return Some(json!({})) };
        let mut outline = Map::new();
        if let Some(target) = Schema::referenced_name(schema).and_then(|n| self.definitions.get(n))
            && let Value::Object(inherited) = self.visit(target, depth, hops)?
        {
            outline = inherited;
        }
        for (keyword, value) in keywords {
            let entry = match self.scalar(keyword, value) {
                Some(entry) => Some(entry),
                None => self.nested(schema, keyword, value, depth, hops)?,
            };
            outline.extend(entry.map(|(keyword, value)| (keyword.to_owned(), value)));
        }
        if let Some((property, tags)) = self.tags(schema) {
            let mut variants = Vec::new();
            for (branch, tag) in tags {
                variants.push(tagged(self.visit(branch, depth, hops)?, property, tag));
            }
            outline.insert("oneOf".to_owned(), variants.into());
            outline.insert("discriminator".to_owned(), json!({"propertyName": property}));
        }
        Some(outline.into())
    }

    /// The `discriminator` of a `oneOf`, if each branch requires it with a value of its own.
    fn tags<'s>(&self, schema: &'s Value) -> Option<(&'s str, Vec<(&'s Value, Value)>)> {
        let property = schema.get("discriminator")?.get("propertyName")?.as_str()?;
        let mut tags = Vec::new();
        let mut seen = HashSet::new();
        for branch in schema.get("oneOf")?.as_array()?.iter().take(self.visits_left + 1) {
            let parts = self.definitions.conjuncts(branch);
            let required = parts.iter().filter_map(|part| part.get("required")?.as_array());
            required.flatten().find(|name| *name == property)?;
            let declared = parts.iter().filter_map(|part| part.get("properties")?.get(property));
            let tag =
                declared.flat_map(|it| self.definitions.conjuncts(it)).find_map(only_value)?;
            seen.insert(tag.to_string()).then_some(())?;
            tags.push((branch, tag.clone()));
        }
        Some((property, tags))
    }

    fn scalar<'k>(&self, keyword: &'k str, value: &Value) -> Option<(&'k str, Value)> {
        let Detail { text, choices, .. } = self.detail;
        let is_short = |value: &Value| value.to_string().len() <= 80;
        match (keyword, value) {
            ("description", Value::String(all)) if text > 0 => {
                Some((keyword, shorten(all, text).into()))
            }
            ("enum", Value::Array(all)) if all.len() <= choices => Some((keyword, value.clone())),
            ("enum", Value::Array(all)) if choices > 0 => {
                Some(("examples", all.iter().take(3).cloned().collect()))
            }
            ("const" | "default" | "pattern", _) if is_short(value) => {
                Some((keyword, value.clone()))
            }
            _ => KEPT.contains(&keyword).then(|| (keyword, value.clone())),
        }
    }

    /// The outer `None` means too many parts; the inner one, a keyword that is left out.
    fn nested<'k>(
        &mut self,
        schema: &Value,
        keyword: &'k str,
        value: &Value,
        depth: usize,
        hops: usize,
    ) -> Option<Option<(&'k str, Value)>> {
        let entry = match (keyword, value, depth.checked_sub(1)) {
            ("required", _, Some(_)) => (keyword, value.clone()),
            ("properties", Value::Object(members), Some(below)) => {
                let members = members.iter().map(|(name, member)| {
                    Some((name.clone(), self.visit(member, below, MOST_HOPS)?))
                });
                (keyword, members.collect::<Option<Map<_, _>>>()?.into())
            }
            ("items", _, _) if schema.get("prefixItems").is_none() => {
                (keyword, self.visit(value, depth, hops)?)
            }
            ("oneOf", _, _) if self.tags(schema).is_some() => return Some(None),
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches), _) => {
                let (mut outlines, mut seen) = (Vec::new(), HashSet::new());
                for branch in branches {
                    let outline = self.visit(branch, depth, hops)?;
                    if seen.insert(outline.to_string()) {
                        outlines.push(outline);
                    }
                }
                // Outlines of exclusive branches may overlap.
                (if keyword == "allOf" { keyword } else { "anyOf" }, outlines.into())
            }
            _ => return Some(None),
        };
        Some(Some(entry))
    }
}

fn only_value(schema: &Value) -> Option<&Value> {
    let listed = schema.get("enum").and_then(Value::as_array).filter(|all| all.len() == 1);
    schema.get("const").or_else(|| listed?.first())
}

/// The outline of a variant, with the value that tells it from the others however sparse it is.
fn tagged(outline: Value, property: &str, tag: Value) -> Value {
    let mut keywords = if let Value::Object(keywords) = outline { keywords } else { Map::new() };
    if let Value::Object(members) = keywords.entry("properties").or_insert_with(|| json!({})) {
        members.insert(property.to_owned(), json!({"const": tag}));
    }
    if let Value::Array(required) = keywords.entry("required").or_insert_with(|| json!([]))
        && !required.iter().any(|name| name == property)
    {
        required.push(property.into());
    }
    keywords.into()
}
