//! A tool's one table of shared schemas.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Schema, walk};

/// The schemas that a tool's `$ref`s name.
///
/// References are never inlined: real documents grow hundreds of times when they are.
/// Every traversal here is iterative and visits a definition once, so cycles are harmless.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Definitions(IndexMap<String, Schema>);

impl Definitions {
    /// Adds or replaces a definition.
    pub fn insert(&mut self, name: impl Into<String>, schema: impl Into<Schema>) {
        self.0.insert(name.into(), schema.into());
    }

    /// The definition called `name`.
    pub fn get(&self, name: &str) -> Option<&Schema> {
        self.0.get(name)
    }

    /// The position of a definition in [`Definitions::iter`], for tables kept beside this one.
    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.0.get_index_of(name)
    }

    /// Every definition, in the order of insertion.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Schema)> {
        self.0.iter().map(|(name, schema)| (name.as_str(), schema))
    }

    /// How many definitions there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The definition that this schema's own `$ref` names.
    pub fn target(&self, schema: &Value) -> Option<&Schema> {
        self.get(Schema::referenced_name(schema)?)
    }

    /// The schemas that all apply wherever `schema` does: itself, then through `$ref` and `allOf`.
    pub fn conjuncts<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        self.expand(schema, &["allOf"])
    }

    /// The schemas that may apply wherever `schema` does: its conjuncts and every alternative.
    pub fn branches<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        self.expand(schema, &["allOf", "anyOf", "oneOf", "then", "else", "dependentSchemas"])
    }

    fn expand<'a>(&'a self, schema: &'a Value, keywords: &[&str]) -> Vec<&'a Value> {
        let mut found = vec![schema];
        let mut followed = FxHashSet::default();
        let mut next = 0;
        while let Some(&schema) = found.get(next) {
            next += 1;
            let name = Schema::referenced_name(schema).filter(|name| followed.insert(*name));
            found.extend(name.and_then(|name| self.get(name)).map(|target| &**target));
            if keywords.iter().any(|keyword| walk::member(schema, keyword).is_some()) {
                walk::children(schema, |step, child| {
                    found.extend(keywords.contains(&step.keyword).then_some(child));
                });
            }
        }
        found
    }

    /// The definitions that `roots` reach, nearest first.
    #[must_use]
    pub fn reachable<'a>(&'a self, roots: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut names: IndexSet<&str, FxBuildHasher> =
            roots.into_iter().flat_map(walk::references).collect();
        let mut reached = Self::default();
        let mut next = 0;
        while let Some(&name) = names.get_index(next) {
            next += 1;
            if let Some(schema) = self.get(name) {
                names.extend(walk::references(schema));
                reached.insert(name, schema.clone());
            }
        }
        reached
    }

    /// A self-contained copy of `schema`, with what it reaches under `$defs`.
    pub fn standalone(&self, mut schema: Value) -> Value {
        let reached = self.reachable([&schema]).0;
        if let Some(keywords) = schema.as_object_mut().filter(|_| !reached.is_empty()) {
            let table: Map<_, _> = reached.into_iter().map(|(k, v)| (k, v.into_value())).collect();
            keywords.insert("$defs".to_owned(), table.into());
        }
        schema
    }
}

impl<N: Into<String>, S: Into<Schema>> FromIterator<(N, S)> for Definitions {
    fn from_iter<I: IntoIterator<Item = (N, S)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(name, schema)| (name.into(), schema.into())).collect())
    }
}
