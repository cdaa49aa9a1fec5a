//! The values of a discriminating property, and the schema that each one means.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::Value;

use super::{conjuncts, constant};
use crate::{Node, pointer};

/// A Discriminator Object, or Swagger's plain property name.
pub(super) struct Discriminator<'n> {
    pub(super) property: &'n str,
    /// The tags that `mapping` gives to each schema, by its pointer.
    pub(super) mapping: HashMap<String, Vec<&'n str>>,
}

/// The values of the discriminating property that mean one schema.
pub(super) struct Tags {
    pub(super) values: IndexSet<Value>,
    /// Whether the document states them, as opposed to their being the schema's name.
    pub(super) are_declared: bool,
}

impl<'n> Discriminator<'n> {
    pub(super) fn of(schema: &Node<'n>) -> Option<Self> {
        let written = schema.get("discriminator")?;
        let property = written.value().as_str().or_else(|| written.str("propertyName"))?;
        let mut mapping = HashMap::<_, Vec<_>>::new();
        for (tag, entry) in written.get("mapping").iter().flat_map(Node::entries) {
            if let Some(target) = entry.mapped_schema() {
                mapping.entry(target.pointer().to_owned()).or_default().push(tag);
            }
        }
        mapping.values_mut().for_each(|tags| tags.sort_unstable());
        Some(Self { property, mapping })
    }

    pub(super) fn inherited(schema: &Node<'n>) -> Option<Self> {
        conjuncts(schema).iter().find_map(Self::of)
    }

    /// The tags of a union's branch. One that is written in place has no name.
    pub(super) fn tags(&self, branch: &Node<'_>, parts: &[Node<'_>]) -> Tags {
        match branch.target() {
            Ok(Some(target)) => self.tags_of(&target, parts),
            _ => {
                let values = constant(parts, self.property).cloned().into_iter().collect();
                Tags { values, are_declared: true }
            }
        }
    }

    pub(super) fn tags_of(&self, schema: &Node<'_>, parts: &[Node<'_>]) -> Tags {
        let end = schema.follow().unwrap_or_else(|_| schema.clone());
        let mapped = self.mapping.get(end.pointer()).into_iter().flatten().copied();
        let stated = ["x-ms-discriminator-value", "x-discriminator-value"].map(|key| end.str(key));
        let mut values = IndexSet::new();
        for tag in mapped.chain(stated.into_iter().flatten()) {
            // The keys of a mapping are text, also where the property is a number or a boolean.
            let typed = tag.parse().ok().filter(|it: &Value| it.is_number() || it.is_boolean());
            values.extend([tag.into()].into_iter().chain(typed));
        }
        values.extend(constant(parts, self.property).cloned());
        let are_declared = !values.is_empty();
        if !are_declared {
            let name = pointer::segments(schema.pointer()).last();
            values.extend(name.map(|name| Value::from(&*name)));
        }
        Tags { values, are_declared }
    }
}
