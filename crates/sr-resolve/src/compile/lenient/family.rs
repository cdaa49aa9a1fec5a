//! Inheritance: a schema with a `discriminator` stands for the schemas that extend it too.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use serde_json::json;
use sr_model::Slip;

use super::discriminator::Discriminator;
use super::{Keywords, conjuncts, referenced};
use crate::compile::normalise::Normaliser;
use crate::compile::table::View;
use crate::{Bundle, Node};

/// A parent with more subtypes than this is a root of everything, and is read literally.
const MOST_SUBTYPES: usize = 200;

/// Which named schemas extend which, by pointer.
#[derive(Debug, Default)]
pub(in crate::compile) struct Families {
    /// The direct subtypes of each schema that stands for its subtypes.
    children: HashMap<String, IndexSet<String>>,
    subtypes: HashSet<String>,
}

impl Families {
    pub(in crate::compile) fn of(bundle: &Bundle) -> Self {
        let mut families = Self::default();
        let mut is_open_ended = HashMap::new();
        let discriminates = |part: &Node<'_>| part.value().get("discriminator").is_some();
        for schema in bundle.named_schemas() {
            for parent in extended_by(&schema) {
                let has_discriminator = *is_open_ended
                    .entry(parent.pointer().to_owned())
                    .or_insert_with(|| conjuncts(&parent).iter().any(discriminates));
                if has_discriminator {
                    families.add(parent.pointer(), schema.pointer());
                }
            }
        }
        families
    }

    fn add(&mut self, parent: &str, child: &str) {
        self.children.entry(parent.to_owned()).or_default().insert(child.to_owned());
        self.subtypes.insert(child.to_owned());
    }

    pub(super) fn is_parent(&self, at: &str) -> bool {
        self.children.contains_key(at)
    }

    pub(super) fn is_subtype(&self, at: &str) -> bool {
        self.subtypes.contains(at)
    }

    /// Every subtype of a schema, in an order that does not depend on the document's.
    fn descendants(&self, at: &str) -> Option<Vec<String>> {
        let mut found = IndexSet::from([at]);
        let mut next = 0;
        while let Some(&parent) = found.get_index(next) {
            next += 1;
            let children = self.children.get(parent).into_iter().flatten();
            found.extend(children.take(MOST_SUBTYPES + 1).map(String::as_str));
            if found.len() > MOST_SUBTYPES + 1 {
                return None;
            }
        }
        let mut descendants: Vec<_> = found.into_iter().skip(1).map(str::to_owned).collect();
        descendants.sort();
        Some(descendants)
    }
}

/// The targets of the references in a schema's `allOf`, however deep its inline parts nest.
fn extended_by<'n>(schema: &Node<'n>) -> Vec<Node<'n>> {
    let parts = schema.get("allOf").into_iter().flat_map(|list| list.items());
    let targets = parts.flat_map(|part| match part.str("$ref") {
        Some(_) => Vec::from_iter(referenced(&part)),
        None => extended_by(&part),
    });
    targets.collect()
}

/// Makes a parent a union of itself and its subtypes, told apart by the discriminating property.
pub(super) fn reread(reader: &mut Normaliser<'_, '_>, node: &Node<'_>, schema: &mut Keywords) {
    let is_union = schema.contains_key("oneOf") || schema.contains_key("anyOf");
    if is_union
        || !reader.families().is_parent(node.pointer())
        || !reader.may_look_at(MOST_SUBTYPES)
    {
        return;
    }
    let Some(subtypes) = reader.families().descendants(node.pointer()) else { return };
    let Some(discriminator) = Discriminator::inherited(node) else { return };
    let message = "the `discriminator` is read as picking among this schema's subtypes";
    if !reader.may_look_at(discriminator.mapping.len()) || !reader.mends(Slip::Subtypes, message) {
        return;
    }
    let (property, mut taken, mut branches) = (discriminator.property, IndexSet::new(), Vec::new());
    for at in &subtypes {
        let view = if reader.families().is_parent(at) { View::Base } else { View::Whole };
        let Some((subtype, reference)) = reader.node_at(at).zip(reader.refer_to(at, view)) else {
            continue;
        };
        let tags = discriminator.tags_of(&subtype, &conjuncts(&subtype)).values;
        let tagged = json!({property: {"enum": tags}});
        branches.push(json!({"$ref": reference, "required": [property], "properties": tagged}));
        taken.extend(tags);
    }
    let Some(itself) = reader.refer_to(node.pointer(), View::Base) else { return };
    let untagged = json!({property: {"not": {"enum": taken}}});
    branches.insert(0, json!({"$ref": itself, "properties": untagged}));
    super::take_constraints(schema);
    schema.insert("anyOf".to_owned(), branches.into());
}

/// Leaves out of a parent the union of its own subtypes, which would lead back to it without end.
pub(super) fn as_parent(node: &Node<'_>, schema: &mut Keywords) {
    for keyword in ["oneOf", "anyOf"] {
        let mut branches = node.get(keyword).into_iter().flat_map(|list| list.items());
        let is_subtype = |branch: Node<'_>| {
            conjuncts(&branch).iter().any(|part| std::ptr::eq(part.value(), node.value()))
        };
        if branches.any(is_subtype) {
            schema.shift_remove(keyword);
        }
    }
}
