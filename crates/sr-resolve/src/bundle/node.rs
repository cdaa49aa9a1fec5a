//! A value that knows where it is.

use std::fmt;

use serde_json::Value;
use sr_model::{Blocker, FindingCode, walk::member};

use super::Bundle;
use crate::pointer;

/// How many references in a row [`Node::follow`] takes. Real documents need three or four.
const MAX_CHAIN: usize = 64;

/// A value in a [`Bundle`], with its place.
#[derive(Clone)]
pub struct Node<'b> {
    bundle: &'b Bundle,
    pointer: String,
    value: &'b Value,
}

impl<'b> Node<'b> {
    pub(crate) fn new(bundle: &'b Bundle, pointer: String, value: &'b Value) -> Self {
        Self { bundle, pointer, value }
    }

    /// The value as it is written.
    #[must_use]
    pub fn value(&self) -> &'b Value {
        self.value
    }

    /// The place, distinct across the bundle. Give it to a finding; [`Bundle::locate`] does the rest.
    #[must_use]
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// A member of this object.
    #[must_use]
    pub fn get(&self, key: &str) -> Option<Self> {
        member(self.value, key).map(|value| self.child(key, value))
    }

    /// A member of this object that is a string.
    #[must_use]
    pub fn str(&self, key: &str) -> Option<&'b str> {
        member(self.value, key)?.as_str()
    }

    /// The members of this object in the document's order; none if it is something else.
    pub fn entries(&self) -> impl Iterator<Item = (&'b str, Self)> + use<'b> {
        let parent = self.clone();
        let members = self.value.as_object().into_iter().flatten();
        members.map(move |(key, value)| (key.as_str(), parent.child(key, value)))
    }

    /// The items of this array; none if it is something else.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<'b> {
        let parent = self.clone();
        let items = self.value.as_array().into_iter().flatten().enumerate();
        items.map(move |(index, value)| parent.child(&index.to_string(), value))
    }

    /// What this object's own `$ref` names, if it has one. That may be a reference in turn.
    ///
    /// # Errors
    /// The reference leads nowhere, or to a document that was not loaded.
    pub fn target(&self) -> Result<Option<Self>, Blocker> {
        let Some(reference) = self.str("$ref") else { return Ok(None) };
        let target =
            self.bundle.resolve(&self.pointer, reference).map_err(|why| why.blocker(reference))?;
        Ok(Some(Self::new(self.bundle, target.pointer, target.value)))
    }

    /// The end of the `$ref` chain that starts here, or this node if it is no reference.
    ///
    /// Siblings of a `$ref` are left behind; step with [`Node::target`] where they count.
    ///
    /// # Errors
    /// As for [`Node::target`], or the chain does not end.
    pub fn follow(&self) -> Result<Self, Blocker> {
        let mut node = self.clone();
        for _ in 0..=MAX_CHAIN {
            match node.target()? {
                Some(next) => node = next,
                None => return Ok(node),
            }
        }
        let reference = self.str("$ref").unwrap_or_default();
        let message = format!(
            "the reference `{reference}` is circular, or leads through over {MAX_CHAIN} others"
        );
        Err(Blocker::new(FindingCode::UNRESOLVED_REF, message))
    }

    /// The schema that this entry of a discriminator's `mapping` names, by name or by reference.
    pub(crate) fn mapped_schema(&self) -> Option<Self> {
        let written = self.value.as_str()?;
        let by_name = format!("#{}/{written}", self.bundle.schema_folder());
        let mut targets =
            [written, &by_name].into_iter().map(|it| self.bundle.resolve(&self.pointer, it));
        let target = targets.find_map(Result::ok)?;
        Self::new(self.bundle, target.pointer, target.value).follow().ok()
    }

    fn child(&self, segment: &str, value: &'b Value) -> Self {
        Self::new(self.bundle, pointer::child(&self.pointer, segment), value)
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Node").field(&self.pointer).finish()
    }
}
