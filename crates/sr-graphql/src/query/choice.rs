//! Which fields of a type are asked for: none that is hidden, or that would go without its pin.

use std::collections::HashSet;

use serde_json::Value;
use sr_model::Definitions;
use sr_schema::{Selection, ValidCall};

use super::defaults;
use super::types::{self, Composite};
use crate::keys::TYPENAME;

/// What is wanted of an object.
pub(super) struct Wants<'a> {
    /// What is left of the selected ids here.
    pub(super) named: Vec<&'a str>,
    /// If the default fields are wanted, the number of wrappers around it.
    pub(super) default: Option<usize>,
    /// Whether it lies in a list.
    pub(super) is_listed: bool,
}

pub(super) struct Chooser<'a> {
    call: &'a ValidCall,
    selection: &'a Selection,
    definitions: &'a Definitions,
    /// The schemas of the fields that are hidden by their type.
    hidden: Vec<&'a Value>,
}

impl<'a> Chooser<'a> {
    pub(super) fn new(call: &'a ValidCall, selection: &'a Selection) -> Self {
        let endpoint = selection.endpoint();
        let hidden = selection.hidden().declarations(endpoint);
        Self { call, selection, definitions: endpoint.definitions(), hidden }
    }

    /// The fields of `ty` to ask for, each with whether it is among the default ones. Of
    /// those, at `most` so many are scalars.
    pub(super) fn wanted(
        &self,
        ty: Composite<'a>,
        at: &str,
        wants: &Wants<'a>,
        most: usize,
    ) -> Vec<(&'a str, bool)> {
        let is_usable = |name: &str, field: &Value| self.may_ask(&format!("{at}{name}"), field);
        // Only a field that is named has been checked for pinned names inside its arguments.
        let is_default = |name: &str, field: &Value| {
            is_usable(name, field)
                && !types::arguments(field).any(|(_, it, _)| self.call.pins_member_of(it))
        };
        let level = wants.default.filter(|_| most > 0);
        let chosen =
            level.map(|level| defaults::choose(ty, self.definitions, level, most, is_default));
        let named = wants.named.iter().filter_map(|id| ty.fields.get_key_value(step(id)?));
        let named = named.filter(|(name, field)| *name != TYPENAME && is_usable(name, field));
        let all = chosen.into_iter().flatten().map(|name| (name, true));
        let mut seen = HashSet::new();
        let all = all.chain(named.map(|(name, _)| (name.as_str(), false)));
        all.filter(|(name, _)| seen.insert(*name)).collect()
    }

    /// Whether the field is not hidden, and has all the arguments that are required or pinned.
    fn may_ask(&self, id: &str, field: &Value) -> bool {
        let given = self.call.field_arguments().get(id);
        let is_lacking = |(name, _, is_required): (&str, _, bool)| {
            (is_required || self.call.pins_field_argument(name))
                && !given.is_some_and(|all| all.contains_key(name))
        };
        !self.is_hidden(field)
            && !self.selection.hidden().hides(id)
            && !types::arguments(field).any(is_lacking)
    }

    fn is_hidden(&self, field: &Value) -> bool {
        self.hidden.iter().any(|hidden| std::ptr::eq(*hidden, field))
    }

    /// Whether a field can be asked of an interface for all its types at once. One of them may
    /// hide it, return a narrower type, or take a further argument that is pinned.
    pub(super) fn is_the_same_in(
        &self,
        members: &[Composite<'a>],
        ty: Composite<'a>,
        name: &str,
    ) -> bool {
        let outline = |field: &'a Value| {
            (
                Composite::of(field, self.definitions).map(|it| it.name),
                types::arguments(field).count(),
            )
        };
        let own = ty.fields.get(name).map(outline);
        members.iter().all(|member| {
            member
                .fields
                .get(name)
                .is_some_and(|it| !self.is_hidden(it) && Some(outline(it)) == own)
        })
    }
}

/// The name that an id starts with.
pub(super) fn step(id: &str) -> Option<&str> {
    id.split(['.', '[']).next()
}
