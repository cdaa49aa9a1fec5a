//! Compares schemas without inlining them: a pair of definitions is compared once.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use sr_model::{Definitions, Schema, walk};

use super::{
    Note, Severity,
    keyword::{self, Direction},
    prose,
    structure::Walk,
};

/// Renamed definitions can pair each old one with each new one. Past this, they are `breaking`.
const MOST_PAIRS: usize = 200_000;

/// A change in a definition names every route that reaches it, so a ring of changed definitions
/// costs the square of its size. After this many steps, a change is no longer tied to more routes.
const MOST_STEPS: usize = 1_500_000;

/// What an absent schema means.
pub(super) static ANYTHING: Value = Value::Bool(true);

/// A schema before and after.
#[derive(Clone)]
pub(super) struct Pair<'a> {
    pub(super) path: String,
    pub(super) old: &'a Value,
    pub(super) new: &'a Value,
    pub(super) direction: Direction,
}

type PairKey = (*const Value, *const Value, Direction);

impl<'a> Pair<'a> {
    pub(super) fn new(path: String, old: &'a Value, new: &'a Value, direction: Direction) -> Self {
        Self { path, old, new, direction }
    }

    fn key(&self) -> PairKey {
        (self.old, self.new, self.direction)
    }
}

/// The definitions of both contracts, and the pairs that have been compared.
pub(super) struct Schemas<'a> {
    pub(super) old: &'a Definitions,
    pub(super) new: &'a Definitions,
    /// Whether any new definition holds actions. Few contracts have such a one.
    has_actions: bool,
    compared: HashMap<PairKey, Compared<'a>>,
    /// The pairs and notes that all endpoints so far have gone through.
    steps: usize,
}

/// The differences within one pair, up to its references.
#[derive(Default)]
pub(super) struct Compared<'a> {
    pub(super) notes: Vec<Note>,
    pub(super) referenced: Vec<Pair<'a>>,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(old: &'a Definitions, new: &'a Definitions) -> Self {
        let has_actions = new.iter().any(|(_, it)| holds_actions(it));
        Self { old, new, has_actions, compared: HashMap::new(), steps: 0 }
    }

    /// The differences in one endpoint's own `pairs` and in all that they reach.
    pub(super) fn compare(&mut self, pairs: Vec<Pair<'a>>) -> Vec<Note> {
        let Compared { mut notes, referenced: mut pending } = Walk::run(self, pairs);
        let mut seen = HashSet::new();
        let is_spent = self.steps > MOST_STEPS;
        if is_spent && !pending.is_empty() {
            let message = "changed too much to say which of the changes each route reaches";
            notes.push(Note::new(Severity::Breaking, "/definitions", message));
        }
        while let Some(pair) = pending.pop() {
            let key = pair.key();
            if !seen.insert(key) || (is_spent && self.compared.contains_key(&key)) {
                continue;
            }
            if !self.compared.contains_key(&key) {
                if self.compared.len() >= MOST_PAIRS {
                    notes.push(Note::new(
                        Severity::Breaking,
                        "/definitions",
                        "changed too much to be compared",
                    ));
                    break;
                }
                let compared = Walk::run(self, vec![pair]);
                self.compared.insert(key, compared);
            }
            if let Some(compared) = self.compared.get(&key) {
                self.steps += 1 + compared.notes.len();
                notes.extend_from_slice(&compared.notes);
                pending.extend(
                    compared.referenced.iter().filter(|p| !seen.contains(&p.key())).cloned(),
                );
            }
        }
        notes
    }

    /// Whether a new `schema` reaches actions. Old ones count too: another route now leads to them.
    pub(super) fn brings_actions(&self, schema: &Value) -> bool {
        self.has_actions && self.new.reachable([schema]).iter().any(|(_, it)| holds_actions(it))
    }

    /// Whether a new `schema` holds or reaches text that the old contract did not have.
    pub(super) fn brings_text(&self, schema: &Value) -> bool {
        let has_text = |schema: &Value| {
            let mut keywords = walk::descendants(schema).filter_map(Value::as_object).flatten();
            !prose::within(schema).is_empty()
                || keywords.any(|(name, value)| {
                    keyword::is_text(name) && !value.is_boolean() && !value.is_number()
                })
        };
        let is_new = |name: &str, definition: &Schema| self.old.get(name) != Some(definition);
        let reached = self.new.reachable([schema]);
        let mut added = reached.iter().filter(|(name, definition)| is_new(name, definition));
        has_text(schema) || added.any(|(name, it)| prose::is_prose(name) || has_text(it))
    }
}

pub(super) fn holds_actions(schema: &Value) -> bool {
    schema.get(Schema::ACTIONS).is_some()
}
