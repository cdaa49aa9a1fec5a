//! `oneOf` mostly means "one of these kinds", even where a value fits several branches.

use std::collections::HashSet;

use serde_json::{Value, json};
use sr_model::Slip;

use super::discriminator::Discriminator;
use super::{Keywords, conjuncts, constant};
use crate::Node;
use crate::compile::normalise::Normaliser;

/// Up to this many branches, each can list the tags of all the others.
const FEW_BRANCHES: usize = 32;

pub(super) fn reread(reader: &mut Normaliser<'_, '_>, node: &Node<'_>, schema: &mut Keywords) {
    let Some(keyword) = ["oneOf", "anyOf"].into_iter().find(|key| schema.contains_key(*key)) else {
        return;
    };
    let discriminator = Discriminator::of(node);
    if keyword == "anyOf" && discriminator.is_none() {
        return;
    }
    let branches: Vec<_> = node.get(keyword).into_iter().flat_map(|list| list.items()).collect();
    let parts: Vec<_> = branches.iter().map(conjuncts).collect();
    if branches.len() < 2
        || !reader.may_look_at(parts.iter().map(Vec::len).sum())
        || branches.iter().all(only_requires)
        || differ_in_type(&parts)
        || differ_in_a_constant(reader, &parts)
    {
        return;
    }
    let message = match discriminator {
        Some(_) => "the `discriminator` is read as picking the branch",
        None => "the branches of `oneOf` may overlap, so it is read as `anyOf`",
    };
    if !reader.mends(Slip::OverlappingBranches, message) {
        return;
    }
    let is_decided = discriminator.zip(schema.get_mut(keyword).and_then(Value::as_array_mut));
    let is_decided = is_decided.is_some_and(|(discriminator, normalised)| {
        // A value that lacks the property is told apart by nothing.
        tag_branches(&discriminator, &branches, &parts, normalised)
            && parts.iter().all(|parts| required(parts).any(|name| name == discriminator.property))
    });
    if keyword == "oneOf"
        && !is_decided
        && let Some(branches) = schema.shift_remove("oneOf")
    {
        crate::compile::upgrade::conjoin(schema, "anyOf", branches);
    }
}

/// `oneOf: [{required: [a]}, {required: [b]}]` does mean that only one may be given.
fn only_requires(branch: &Node<'_>) -> bool {
    let mut keywords = branch.value().as_object().into_iter().flat_map(Keywords::keys);
    branch.value().get("required").is_some()
        && keywords.all(|key| matches!(key.as_str(), "required" | "type" | "title" | "description"))
}

fn differ_in_type(branches: &[Vec<Node<'_>>]) -> bool {
    let mut seen = HashSet::new();
    branches.iter().all(|parts| {
        let name = parts.iter().find_map(|part| part.str("type"));
        let is_nullable = parts.iter().any(|part| part.value().get("nullable").is_some());
        name.is_some_and(|name| seen.insert(if name == "integer" { "number" } else { name }))
            && (!is_nullable || seen.insert("null"))
    })
}

/// Whether all branches require one property, and each gives it a constant of its own.
fn differ_in_a_constant(reader: &mut Normaliser<'_, '_>, branches: &[Vec<Node<'_>>]) -> bool {
    let mut candidates = branches.first().into_iter().flat_map(|parts| required(parts));
    candidates.any(|property| {
        let mut seen = HashSet::new();
        branches.iter().all(|parts| {
            reader.may_look_at(parts.len())
                && constant(parts, property).is_some_and(|tag| seen.insert(tag))
                && reader.may_look_at(required(parts).count())
                && required(parts).any(|name| name == property)
        })
    })
}

fn required<'n>(parts: &[Node<'n>]) -> impl Iterator<Item = &'n str> {
    let lists = parts.iter().filter_map(|part| part.value().get("required")?.as_array());
    lists.flatten().filter_map(Value::as_str)
}

/// Ties each branch to its tags. Says whether every tag now leads to exactly one branch.
fn tag_branches(
    discriminator: &Discriminator<'_>,
    branches: &[Node<'_>],
    parts: &[Vec<Node<'_>>],
    normalised: &mut [Value],
) -> bool {
    let tags = branches.iter().zip(parts).map(|(branch, parts)| discriminator.tags(branch, parts));
    let tags: Vec<_> = tags.collect();
    let all: Vec<_> = tags.iter().flat_map(|tags| &tags.values).collect();
    for (own, branch) in tags.iter().zip(normalised).filter(|(own, _)| !own.values.is_empty()) {
        // A schema's name is only a guess at its tag, so there a value that names no other
        // branch is let through.
        let allowed = if own.are_declared || branches.len() > FEW_BRANCHES {
            json!({"enum": own.values})
        } else {
            let others: Vec<_> = all.iter().filter(|tag| !own.values.contains(**tag)).collect();
            if others.is_empty() {
                continue;
            }
            json!({"examples": own.values, "not": {"enum": others}})
        };
        *branch =
            json!({"allOf": [branch.take()], "properties": {discriminator.property: allowed}});
    }
    tags.iter().all(|own| !own.values.is_empty())
        && all.iter().collect::<HashSet<_>>().len() == all.len()
}
