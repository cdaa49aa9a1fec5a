//! The differences between two schemas, keyword by keyword.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Value, json};
use sr_model::{
    Schema,
    walk::{self, Holds},
};

use super::{
    Note, Severity, child, identity,
    keyword::{self, Direction, Shift},
    paired, paired_members,
    prose::is_prose,
    same,
    schema::{ANYTHING, Compared, Pair, Schemas, holds_actions},
};

/// Goes through pairs and their subschemas, without recursion and without following references.
pub(super) struct Walk<'s, 'a> {
    schemas: &'s Schemas<'a>,
    pending: Vec<Pair<'a>>,
    found: Compared<'a>,
}

impl<'s, 'a> Walk<'s, 'a> {
    pub(super) fn run(schemas: &'s Schemas<'a>, pending: Vec<Pair<'a>>) -> Compared<'a> {
        let mut walk = Self { schemas, pending, found: Compared::default() };
        while let Some(pair) = walk.pending.pop() {
            walk.pair(&pair);
        }
        walk.found
    }

    fn pair(&mut self, pair: &Pair<'a>) {
        let &Pair { old, new, direction, .. } = pair;
        if *old == false || *new == false {
            if old != new {
                let shift = if *old == false { Shift::Wider } else { Shift::Narrower };
                let text = self.schemas.brings_text(new).then_some(Severity::Review);
                let severity = shift.severity(direction).max(text.unwrap_or(Severity::Compatible));
                self.found.notes.push(Note::of_values(
                    severity,
                    pair.path.clone(),
                    Some(old),
                    Some(new),
                ));
            }
            return;
        }
        if self.references(pair) {
            return;
        }
        self.properties(pair);
        for (name, (old, new)) in paired_members(old, new) {
            let path = child(&pair.path, name);
            let is_list = |side: Option<&Value>| side.is_some_and(Value::is_array);
            let is_single =
                |side: Option<&Value>| side.is_none_or(|s| s.is_object() || s.is_boolean());
            let is_well_formed =
                |test: fn(&Value) -> bool| old.is_none_or(test) && new.is_none_or(test);
            match name {
                "properties" if is_well_formed(Value::is_object) => {}
                "required" if is_well_formed(Value::is_array) => {}
                "$defs" if self.field_arguments(pair) => {}
                "$ref" if self.targets(pair).is_some() => {}
                "allOf" | "anyOf" | "oneOf" if is_list(old) && is_list(new) => {
                    self.branches(
                        &Pair::new(path, or_anything(old), or_anything(new), direction),
                        name == "allOf",
                    );
                }
                "items" | "additionalProperties" | "propertyNames"
                    if is_single(old) && is_single(new) =>
                {
                    self.pending.push(Pair::new(
                        path,
                        or_anything(old),
                        or_anything(new),
                        direction,
                    ));
                }
                _ if !same(old, new) => {
                    let severity = keyword::severity(name, old, new, direction);
                    self.found.notes.push(Note::of_values(severity, path, old, new));
                }
                _ if walk::holds(name) != Holds::Data => self.unchanged(pair, name),
                _ => {}
            }
        }
    }

    /// Queues the arguments of an output field as the input that they are, if it has any.
    fn field_arguments(&mut self, pair: &Pair<'a>) -> bool {
        static NONE: LazyLock<Value> =
            LazyLock::new(|| json!({"type": "object", "additionalProperties": false}));
        let sides = [pair.old, pair.new].map(Schema::arguments);
        if sides == [None, None] {
            return false;
        }
        let [old, new] = sides.map(|side| side.unwrap_or(&NONE));
        self.pending.push(Pair::new(child(&pair.path, "arguments"), old, new, Direction::Input));
        true
    }

    /// The definitions that both sides refer to.
    fn targets(&self, pair: &Pair<'a>) -> Option<(&'a Schema, &'a Schema)> {
        self.schemas.old.target(pair.old).zip(self.schemas.new.target(pair.new))
    }

    /// Queues what the pair refers to, and says whether that is all there is to compare.
    fn references(&mut self, pair: &Pair<'a>) -> bool {
        let is_bare =
            |schema: &Value| schema.as_object().is_some_and(|keywords| keywords.len() == 1);
        let (old_name, new_name) =
            (Schema::referenced_name(pair.old), Schema::referenced_name(pair.new));
        let (old, new, is_all): (&Value, &Value, _) =
            match (self.schemas.old.target(pair.old), self.schemas.new.target(pair.new)) {
                (Some(old), Some(new)) => (old, new, false),
                (Some(old), None) if is_bare(pair.old) => (old, pair.new, true),
                (None, Some(new)) if is_bare(pair.new) => (pair.old, new, true),
                _ => return false,
            };
        if old_name != new_name {
            let (path, old, new) =
                (child(&pair.path, "$ref"), pair.old.get("$ref"), pair.new.get("$ref"));
            let says_more = new_name.is_some_and(is_prose);
            let severity = if says_more { Severity::Review } else { Severity::Compatible };
            self.found.notes.push(Note::of_values(severity, path, old, new));
        }
        let path = new_name.map_or_else(|| pair.path.clone(), |name| child("/definitions", name));
        self.found.referenced.push(Pair::new(path, old, new, pair.direction));
        is_all
    }

    /// `properties` and `required` together, so that one new member is one change.
    fn properties(&mut self, pair: &Pair<'a>) {
        let declared = |schema: &'a Value| schema.get("properties").unwrap_or(&ANYTHING);
        let required = |schema: &'a Value| -> Vec<&'a str> {
            let names = schema.get("required").and_then(Value::as_array).into_iter().flatten();
            names.filter_map(Value::as_str).collect()
        };
        let (was_required, is_required) = (required(pair.old), required(pair.new));
        let keyed = |name: &&'a str| (*name, ());
        let mut flipped: indexmap::IndexMap<_, _> =
            paired(was_required.iter().map(keyed), is_required.iter().map(keyed))
                .filter(|(_, (was, is))| was != is)
                .map(|(name, (_, is))| (name, is.is_some()))
                .collect();
        if flipped.is_empty() && was_required != is_required {
            self.note(Severity::Compatible, child(&pair.path, "required"), "reordered");
        }
        let path = |name| child(&child(&pair.path, "properties"), name);
        for (name, sides) in paired_members(declared(pair.old), declared(pair.new)) {
            if let (Some(old), Some(new)) = sides {
                self.pending.push(Pair::new(path(name), old, new, pair.direction));
                continue;
            }
            let is_demanded = flipped.swap_remove(name) == Some(true);
            match (sides.1, pair.direction) {
                (None, _) => self.note(Severity::Breaking, path(name), "removed"),
                (Some(new), _) if holds_actions(pair.new) || self.schemas.brings_actions(new) => {
                    self.note(Severity::Security, path(name), "added, and may act when selected");
                }
                (Some(_), Direction::Either) => self.note(Severity::Breaking, path(name), "added"),
                (Some(_), Direction::Input) if is_demanded => {
                    self.note(Severity::Breaking, path(name), "added as required");
                }
                (Some(new), _) => {
                    let brings_text = is_prose(name) || self.schemas.brings_text(new);
                    self.found.notes.push(Note::added(path(name), brings_text));
                }
            }
        }
        for (name, is_required) in flipped {
            let (shift, message) = if is_required {
                (Shift::Narrower, "made required")
            } else {
                (Shift::Wider, "made optional")
            };
            let is_new_text = is_required && is_prose(name);
            let least = if is_new_text { Severity::Review } else { Severity::Compatible };
            self.note(shift.severity(pair.direction).max(least), path(name), message);
        }
    }

    /// Pairs equal branches first, and the others in their order.
    fn branches(&mut self, lists: &Pair<'a>, all_apply: bool) {
        let numbered = |list: &'a Value| {
            let mut counts = HashMap::new();
            list.as_array().into_iter().flatten().enumerate().map(move |(index, branch)| {
                let identity = identity(branch);
                let repeat =
                    *counts.entry(identity).and_modify(|count| *count += 1).or_insert(0_usize);
                ((identity, repeat), (index, branch))
            })
        };
        let (mut kept, mut gone, mut fresh) = (Vec::new(), Vec::new(), Vec::new());
        for (_, sides) in paired(numbered(lists.old), numbered(lists.new)) {
            match sides {
                (Some(old), Some(new)) => kept.push((old, new)),
                (Some(old), None) => gone.push(old),
                (None, new) => fresh.extend(new),
            }
        }
        let path = |index: usize| child(&lists.path, &index.to_string());
        if gone.len() == fresh.len() && kept.iter().any(|(old, new)| old.0 != new.0) {
            self.note(Severity::Compatible, lists.path.clone(), "reordered");
        }
        for &(index, _) in gone.iter().skip(fresh.len()) {
            self.note(
                Shift::of_set(all_apply, !all_apply).severity(lists.direction),
                path(index),
                "removed",
            );
        }
        for &(index, branch) in fresh.iter().skip(gone.len()) {
            let mut note = Note::added(path(index), self.schemas.brings_text(branch));
            note.severity =
                note.severity.max(Shift::of_set(!all_apply, all_apply).severity(lists.direction));
            self.found.notes.push(note);
        }
        for ((_, old), (index, new)) in kept.into_iter().chain(gone.into_iter().zip(fresh)) {
            self.pending.push(Pair::new(path(index), old, new, lists.direction));
        }
    }

    /// A keyword that reads the same may still refer to a definition that has changed.
    fn unchanged(&mut self, pair: &Pair<'a>, keyword: &str) {
        walk::children(pair.new, |step, schema| {
            if step.keyword == keyword {
                self.pending.push(Pair::new(
                    format!("{}{step}", pair.path),
                    schema,
                    schema,
                    Direction::Either,
                ));
            }
        });
    }

    fn note(&mut self, severity: Severity, path: String, message: &str) {
        self.found.notes.push(Note::new(severity, path, message));
    }
}

fn or_anything(schema: Option<&Value>) -> &Value {
    schema.unwrap_or(&ANYTHING)
}
