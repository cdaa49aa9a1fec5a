//! The parts of an `allOf` describe one object together.
//!
//! `additionalProperties: false` sees only the `properties` beside it, so a closed part refuses
//! what the others declare. The parts are then opened, and the whole is closed instead.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sr_model::Slip;

use super::{Keywords, MOST_PARTS, conjuncts, referenced};
use crate::Node;
use crate::compile::normalise::Normaliser;
use crate::compile::table::View;

const CLOSERS: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];

pub(super) fn reread(
    reader: &mut Normaliser<'_, '_>,
    node: &Node<'_>,
    schema: &mut Keywords,
    view: View,
) {
    let is_composed =
        ["allOf", "$ref", "oneOf", "anyOf"].iter().any(|key| schema.contains_key(*key));
    let message = "closed parts are read as closing the whole object, not each other";
    let closer = (view != View::Open && is_composed).then(|| closer(reader, node)).flatten();
    let closer = closer.filter(|_| reader.mends(Slip::ClosedParts, message));
    if reader.is_lenient() {
        let is_subtype = reader.families().is_subtype(node.pointer());
        let opens = closer.is_some() || view == View::Open;
        Relinker { reader, opens, is_subtype }.relink(node, schema);
    }
    schema.extend(closer.map(|(keyword, value)| (keyword.to_owned(), value)));
}

/// The keyword that closes the whole, if a closed part leaves out a property that another part or
/// one of the schema's own branches declares.
fn closer(reader: &mut Normaliser<'_, '_>, node: &Node<'_>) -> Option<(&'static str, Value)> {
    fn table<'n>(part: &Node<'n>) -> Option<&'n Keywords> {
        part.value().get("properties")?.as_object()
    }
    let parts = conjuncts(node);
    let closed = parts.iter().filter(|part| is_closed(part, "additionalProperties"));
    let fewest = closed.map(|part| table(part).map_or(0, Keywords::len)).min()?;
    let branches = ["oneOf", "anyOf"].into_iter().filter_map(|keyword| node.get(keyword));
    let branches = branches.flat_map(|list| list.items()).take(MOST_PARTS);
    let optional: Vec<_> = branches.flat_map(|branch| conjuncts(&branch)).collect();
    let tables = || parts.iter().chain(&optional).filter_map(table);
    if !reader.may_look_at(optional.len() + tables().map(Keywords::len).sum::<usize>()) {
        return None;
    }
    let names: BTreeSet<_> = tables().flat_map(Keywords::keys).collect();

    // A list of names is preferred: once a part fails, `unevaluatedProperties` blames all its members.
    let has_other_names = |part: &Node<'_>| {
        let keywords =
            ["oneOf", "anyOf", "if", "dependentSchemas", "patternProperties", "propertyNames"];
        keywords.iter().any(|keyword| part.value().get(keyword).is_some())
            || part.value().get("additionalProperties").is_some_and(|allowed| allowed != false)
    };
    (names.len() > fewest).then(|| {
        match parts.len() < MOST_PARTS && !parts.iter().any(has_other_names) {
            true => ("propertyNames", json!({"enum": names})),
            false => ("unevaluatedProperties", false.into()),
        }
    })
}

fn is_closed(part: &Node<'_>, keyword: &str) -> bool {
    part.value().get(keyword).is_some_and(|allowed| allowed == false)
}

/// Points the references among a schema's parts at the view of their targets that it needs.
struct Relinker<'r, 'c, 'b> {
    reader: &'r mut Normaliser<'c, 'b>,
    opens: bool,
    is_subtype: bool,
}

impl Relinker<'_, '_, '_> {
    fn relink(&mut self, node: &Node<'_>, schema: &mut Keywords) {
        if self.opens {
            if node.value().get("propertyNames").is_none() {
                schema.shift_remove("propertyNames");
            }
            schema
                .retain(|keyword, value| !(CLOSERS.contains(&keyword.as_str()) && value == false));
        }
        if let Some(Value::String(reference)) = schema.get_mut("$ref")
            && let Some(target) = referenced(node)
            && let Some(view) = self.view_of(&target)
            && let Some(relinked) = self.reader.refer_to(target.pointer(), view)
        {
            self.reader.forget(&std::mem::replace(reference, relinked));
        }
        let written = node.get("allOf").into_iter().flat_map(|list| list.items());
        let normalised =
            schema.get_mut("allOf").and_then(Value::as_array_mut).into_iter().flatten();
        for (node, part) in written.zip(normalised) {
            if let Value::Object(part) = part {
                self.relink(&node, part);
            }
        }
    }

    fn view_of(&mut self, target: &Node<'_>) -> Option<View> {
        let closes = |part: &Node<'_>| CLOSERS.iter().any(|keyword| is_closed(part, keyword));
        if self.opens && conjuncts(target).iter().any(closes) {
            return Some(View::Open);
        }
        let is_parent = self.is_subtype && self.reader.families().is_parent(target.pointer());
        is_parent.then_some(View::Base)
    }
}
