//! The words in the names of an endpoint's output fields.
//!
//! Only two levels are read, within fixed bounds: recursive objects have too many paths to
//! list, and a deep field says little about the endpoint.

use std::collections::HashMap;

use serde_json::Value;
use sr_model::{Definitions, EndpointSpec, Schema};

use super::distinct;
use crate::{
    language::{Term, Vocabulary, Word, label},
    rank::identified_by,
};

/// The most schemas that are opened to find the members of one object.
const MAX_SCHEMAS: usize = 32;
const MAX_MEMBERS: usize = 100;

/// Reads the outputs of one tool, each shared definition once.
pub(crate) struct FieldReader<'a> {
    definitions: &'a Definitions,
    /// The last names of the hidden ids. One definition can be reached by many paths, so such
    /// a name is left out wherever it occurs.
    hidden: Vec<&'a str>,
    by_definition: HashMap<String, FieldWords>,
}

/// The distinct words of an output's field names.
#[derive(Clone, Default)]
pub(crate) struct FieldWords {
    pub(crate) top: Vec<Word>,
    pub(crate) nested: Vec<Word>,
    /// The kinds of thing whose identifiers it holds: `movie`, for `movie_id`.
    pub(crate) identified: Vec<Term>,
}

impl<'a> FieldReader<'a> {
    pub(crate) fn new(definitions: &'a Definitions, hidden_ids: &'a [String]) -> Self {
        let hidden = hidden_ids.iter().filter_map(|id| segments(id).last()).collect();
        Self { definitions, hidden, by_definition: HashMap::new() }
    }

    pub(crate) fn read(&mut self, endpoint: &EndpointSpec, words: &mut Vocabulary) -> FieldWords {
        let output = endpoint.output_schemas().next();
        let mut found = output.map(|schema| self.memoized(schema, words)).unwrap_or_default();
        for (id, amendment) in endpoint.fields.iter().filter(|(id, _)| self.shows(id)) {
            let said = amendment.aliases.iter().chain(&amendment.description);
            let said = said.chain(&amendment.semantic_id);
            found.top.extend(said.chain([id]).flat_map(|text| words.keywords(&label(text))));
        }
        found
    }

    fn memoized(&mut self, schema: &Value, vocabulary: &mut Vocabulary) -> FieldWords {
        // A plain list has the members of its items.
        let is_list = schema.as_object().is_some_and(|it| it.len() == 2 && it.contains_key("type"));
        let schema = schema.get("items").filter(|_| is_list).unwrap_or(schema);
        let only_a_reference = schema.as_object().is_some_and(|keywords| keywords.len() == 1);
        let Some(name) = Schema::referenced_name(schema).filter(|_| only_a_reference) else {
            return self.words(schema, vocabulary);
        };
        if let Some(known) = self.by_definition.get(name) {
            return known.clone();
        }
        let words = self.words(schema, vocabulary);
        self.by_definition.insert(name.to_owned(), words.clone());
        words
    }

    fn words(&self, schema: &Value, vocabulary: &mut Vocabulary) -> FieldWords {
        let top = self.members(schema);
        let nested = top.iter().flat_map(|(_, schema)| self.members(schema));
        let nested: Vec<_> = nested.take(MAX_MEMBERS).collect();
        let mut identified = Vec::new();
        let [top, nested] = [top, nested].map(|members| {
            let mut words = Vec::new();
            for (name, _) in members {
                let name = vocabulary.recurring(&label(name));
                identified.extend(identified_by(&name));
                words.extend_from_slice(&name);
            }
            distinct(words)
        });
        FieldWords { top, nested, identified }
    }

    /// The visible members of an object, or of an array's items, across all its variants.
    pub(super) fn members<'s>(&'s self, schema: &'s Value) -> Vec<(&'s str, &'s Value)> {
        let (mut members, mut schemas) = (Vec::new(), vec![schema]);
        for next in 0..MAX_SCHEMAS {
            let Some(&schema) = schemas.get(next) else { break };
            for (keyword, value) in schema.as_object().into_iter().flatten() {
                match (keyword.as_str(), value) {
                    ("properties", Value::Object(properties)) => {
                        let named = properties.iter().map(|(name, schema)| (name.as_str(), schema));
                        let room = MAX_MEMBERS.saturating_sub(members.len());
                        members.extend(named.filter(|(name, _)| self.shows(name)).take(room));
                    }
                    ("$ref", _) => schemas.extend(self.definitions.target(schema).map(|s| &**s)),
                    ("items", _) => schemas.push(value),
                    ("allOf" | "anyOf" | "oneOf", Value::Array(variants)) => {
                        schemas.extend(variants.iter().take(MAX_SCHEMAS));
                    }
                    _ => {}
                }
            }
        }
        members
    }

    fn shows(&self, id: &str) -> bool {
        self.hidden.is_empty() || !segments(id).any(|name| self.hidden.contains(&name))
    }
}

/// The names in an id such as `lines[].sku`.
fn segments(id: &str) -> impl Iterator<Item = &str> {
    id.split(['.', '[', ']']).filter(|name| !name.is_empty())
}
