//! Reads a schema as its publisher meant it, where the literal reading plainly says otherwise.
//!
//! Each rule looks at one schema object after its subschemas are normalised. In a lenient bundle
//! it rewrites the object and leaves a finding. In any other it only records the [`Slip`], so that
//! a refusal can name the setting.

mod discriminator;
mod dynamic;
mod family;
mod nullable;
mod parts;
mod unions;

use serde_json::{Map, Value, json};
use sr_model::Slip;

pub(super) use self::dynamic::{Dynamic, dynamic_target};
pub(super) use self::family::Families;
use super::normalise::Normaliser;
use super::table::View;
use crate::Node;

type Keywords = Map<String, Value>;

/// Rules look at no more than this many of the schemas that apply in one place.
const MOST_PARTS: usize = 64;

/// Applies every rule to `schema`, the normalised form of `written`.
pub(super) fn reread(reader: &mut Normaliser<'_, '_>, written: &Value, schema: &mut Keywords) {
    // Most schemas have none of these keywords; one look at each key beats a search for each.
    let is_telling = |(keyword, value): (&String, &Value)| match keyword.as_str() {
        "allOf" | "anyOf" | "oneOf" | "discriminator" | "nullable" | "x-nullable" => true,
        "$ref" => schema.contains_key("properties"),
        "format" => value == "int-or-string",
        other => other == INT_OR_STRING,
    };
    let view = reader.view();
    if view == View::Whole && !written.as_object().into_iter().flatten().any(is_telling) {
        return;
    }
    let node = reader.node(written);
    int_or_string(reader, schema);
    parts::reread(reader, &node, schema, view);
    if view != View::Whole {
        family::as_parent(&node, schema);
    }
    unions::reread(reader, &node, schema);
    if view == View::Whole {
        family::reread(reader, &node, schema);
    }
    nullable::reread(reader, written, schema);
}

const INT_OR_STRING: &str = "x-kubernetes-int-or-string";

fn int_or_string(reader: &mut Normaliser<'_, '_>, schema: &mut Keywords) {
    let is_marked = schema.get("format").is_some_and(|format| format == "int-or-string")
        || schema.get(INT_OR_STRING).is_some_and(|flag| flag == true);
    let Some(types) = schema.get_mut("type").filter(|_| is_marked) else { return };
    if !(lists(types, "integer") && lists(types, "string"))
        && reader.mends(Slip::IntOrString, "an `int-or-string` is read as an integer or a string")
    {
        *types = match lists(types, "null") {
            true => json!(["integer", "string", "null"]),
            false => json!(["integer", "string"]),
        };
    }
}

/// Whether the value of a `type` keyword has this name.
fn lists(types: &Value, name: &str) -> bool {
    types == name || types.as_array().is_some_and(|names| names.iter().any(|it| it == name))
}

/// Moves the keywords that constrain values out of `schema`, leaving those that only describe it.
fn take_constraints(schema: &mut Keywords) -> Keywords {
    let constrains =
        |key: &str| matches!(key, "$ref" | "discriminator") || crate::keywords::constrains(key);
    let (taken, left) = std::mem::take(schema).into_iter().partition(|(key, _)| constrains(key));
    *schema = left;
    taken
}

/// The written schemas that all apply where `node` does: itself, then through `$ref` and `allOf`.
fn conjuncts<'n>(node: &Node<'n>) -> Vec<Node<'n>> {
    let mut found = vec![node.clone()];
    let mut next = 0;
    while let Some(part) = found.get(next).cloned() {
        next += 1;
        let listed = part.get("allOf").into_iter().flat_map(|list| list.items()).take(MOST_PARTS);
        for more in part.target().ok().flatten().into_iter().chain(listed) {
            if found.len() < MOST_PARTS
                && !found.iter().any(|it| std::ptr::eq(it.value(), more.value()))
            {
                found.push(more);
            }
        }
    }
    found
}

/// What a `$ref` names, past any schemas that are only another name for a further one.
fn referenced<'n>(node: &Node<'n>) -> Option<Node<'n>> {
    let is_alias = |node: &Node<'_>| {
        let mut keywords = node.value().as_object().into_iter().flat_map(Keywords::keys);
        node.str("$ref").is_some() && !keywords.any(|key| crate::keywords::constrains(key))
    };
    let chain = std::iter::successors(node.target().ok()?, |link| link.target().ok()?);
    chain.take(MOST_PARTS).find(|link| !is_alias(link))
}

/// The one value that `parts` allow a property, by `const` or a one-value `enum`.
fn constant<'n>(parts: &[Node<'n>], property: &str) -> Option<&'n Value> {
    let declarations = parts.iter().filter_map(|part| part.get("properties")?.get(property));
    declarations.filter_map(|declaration| declaration.follow().ok()).find_map(|declaration| {
        let declared = declaration.value();
        declared.get("const").or_else(|| match declared.get("enum")?.as_array()?.as_slice() {
            [only] => Some(only),
            _ => None,
        })
    })
}
