//! The parts of an `allOf` describe one object together.
//!
//! `additionalProperties: false` sees only the `properties` beside it, so a closed part refuses
//! what the others declare. The parts are then opened, and the whole is closed instead.

use std::collections::HashSet;

use serde_json::Value;
use sr_model::Slip;

use super::{Keywords, conjuncts, referenced};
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
    let is_composed = schema.contains_key("allOf") || schema.contains_key("$ref");
    let message = "closed `allOf` parts are read as closing the whole object, not each other";
    let closes = view != View::Open
        && is_composed
        && has_conflict(reader, node)
        && reader.mends(Slip::ClosedParts, message);
    if reader.is_lenient() {
        let is_subtype = reader.families().is_subtype(node.pointer());
        Relinker { reader, opens: closes || view == View::Open, is_subtype }.relink(node, schema);
    }
    if closes {
        schema.insert("unevaluatedProperties".to_owned(), false.into());
    }
}

/// Whether a closed part leaves out a property that another declares.
fn has_conflict(reader: &mut Normaliser<'_, '_>, node: &Node<'_>) -> bool {
    let parts = conjuncts(node);
    let names = |part: &Node<'_>| part.value().get("properties")?.as_object().map(Keywords::len);
    let closed = parts.iter().filter(|part| is_closed(part, "additionalProperties"));
    let Some(fewest) = closed.map(|part| names(part).unwrap_or(0)).min() else { return false };
    if !reader.may_look_at(parts.iter().filter_map(names).sum()) {
        return false;
    }
    let tables = parts.iter().filter_map(|part| part.value().get("properties")?.as_object());
    tables.flat_map(Keywords::keys).collect::<HashSet<_>>().len() > fewest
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
