//! The words of an endpoint's arguments, and of what can be written inside them.

use std::collections::HashMap;

use serde_json::Value;
use sr_model::{Definitions, Endpoint, Location, ParameterSpec, Schema, walk};

use super::{distinct, fields::FieldReader};
use crate::language::{Vocabulary, Word, choices, label};

const MAX_CHOICES: usize = 20;
/// The most members that are read inside the arguments of one endpoint.
const MAX_MEMBERS: usize = 100;
/// A body with no more members may only wrap a record, as `{"ticket": {…}}` does.
const MOST_WRAPPER_MEMBERS: usize = 5;

/// Reads the arguments of one tool, each shared definition once.
pub(super) struct InputReader<'a> {
    definitions: &'a Definitions,
    objects: FieldReader<'a>,
    pinned: &'a [String],
    by_definition: HashMap<String, Vec<Word>>,
}

#[derive(Default)]
pub(super) struct InputWords {
    /// Of the arguments' names.
    pub(super) names: Vec<Word>,
    /// Of their descriptions.
    pub(super) text: Vec<Word>,
    /// Of the names of their members, and of the values that an `enum` allows.
    pub(super) members: Vec<Word>,
}

impl<'a> InputReader<'a> {
    pub(super) fn new(
        definitions: &'a Definitions,
        hidden: &'a [String],
        pinned: &'a [String],
    ) -> Self {
        let objects = FieldReader::new(definitions, hidden);
        Self { definitions, objects, pinned, by_definition: HashMap::new() }
    }

    pub(super) fn read(
        &mut self,
        parameters: &[&ParameterSpec],
        endpoint: &Endpoint,
        vocabulary: &mut Vocabulary,
    ) -> InputWords {
        let mut words = InputWords::default();
        let is_record =
            |it: &ParameterSpec| it.location.is_body() || it.location == Location::Variable;
        let is_wrapper =
            parameters.iter().filter(|it| is_record(it)).count() <= MOST_WRAPPER_MEMBERS;
        for parameter in parameters {
            words.names.extend_from_slice(&vocabulary.recurring(&label(&parameter.wire_name)));
            words.text.extend_from_slice(&vocabulary.recurring(&label(&parameter.description)));
            add_choices(choices(parameter, endpoint), &mut words.members, vocabulary);
            if is_wrapper && is_record(parameter) {
                words.members.extend(self.memoized(&parameter.schema, vocabulary));
            }
        }
        words.members = distinct(words.members);
        words
    }

    fn memoized(&mut self, schema: &Value, vocabulary: &mut Vocabulary) -> Vec<Word> {
        let Some(name) = Schema::referenced_name(schema) else {
            return self.members(schema, vocabulary);
        };
        if let Some(known) = self.by_definition.get(name) {
            return known.clone();
        }
        let target = self.definitions.get(name);
        let words = target.map(|it| self.members(it, vocabulary)).unwrap_or_default();
        self.by_definition.insert(name.to_owned(), words.clone());
        words
    }

    /// The words of an object's writable members, and of theirs if it has only a few.
    fn members(&self, schema: &Value, vocabulary: &mut Vocabulary) -> Vec<Word> {
        let writable = |schema| {
            let mut members = self.objects.members(schema);
            members.retain(|(name, schema)| {
                walk::member(schema, "readOnly").is_none_or(|it| *it != true)
                    && !self.pinned.iter().any(|pin| pin.eq_ignore_ascii_case(name))
            });
            members
        };
        let top = writable(schema);
        let wrapped = top.iter().filter(|_| top.len() <= MOST_WRAPPER_MEMBERS);
        let wrapped = wrapped.flat_map(|(_, schema)| writable(schema));
        let mut words = Vec::new();
        for (name, schema) in top.iter().copied().chain(wrapped).take(MAX_MEMBERS) {
            words.extend_from_slice(&vocabulary.recurring(&label(name)));
            let schema = self.definitions.target(schema).map_or(schema, |target| &**target);
            let allowed = walk::member(schema, "enum").and_then(Value::as_array);
            add_choices(allowed.map_or(&[], Vec::as_slice), &mut words, vocabulary);
        }
        distinct(words)
    }
}

fn add_choices(allowed: &[Value], words: &mut Vec<Word>, vocabulary: &mut Vocabulary) {
    for choice in allowed.iter().filter_map(Value::as_str).take(MAX_CHOICES) {
        words.extend_from_slice(&vocabulary.recurring(&label(choice)));
    }
}
