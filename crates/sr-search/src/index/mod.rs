//! The searchable set of tools.

mod catalog;
mod document;
mod fields;
mod inputs;
mod scope;
mod subject;
mod tool_index;

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, OnceLock},
};

pub use tool_index::ToolIndex;

use crate::{
    Query, SearchResults, WordLists,
    rank::{Request, rank},
};
use catalog::Catalog;
pub(crate) use document::Place;
pub(crate) use subject::{Kind, Subject};
pub(crate) use {
    document::{Document, distinct, phrases},
    scope::{Occurrence, Scope},
};

/// A set of tools that can be searched.
///
/// Cloning and changing it are cheap: a tool is read once, when a search first needs it, and
/// the tools are merged once for each state of the set that is searched.
#[derive(Clone, Default)]
pub struct Index {
    tools: BTreeMap<Arc<str>, ToolIndex>,
    words: WordLists,
    catalog: Arc<OnceLock<Catalog>>,
}

impl Index {
    /// An empty index that reads contracts and requests with these word lists.
    pub fn with_words(words: WordLists) -> Self {
        Self { words, ..Self::default() }
    }

    /// Its word lists.
    pub fn words(&self) -> &WordLists {
        &self.words
    }

    /// Adds a tool, in place of any of the same name.
    pub fn insert(&mut self, tool: ToolIndex) {
        self.tools.insert(tool.tool().name().into(), tool.read_with(&self.words));
        self.catalog = Arc::default();
    }

    /// Takes out the tool called `name`, if there is one.
    pub fn remove(&mut self, name: &str) {
        if self.tools.remove(name).is_some() {
            self.catalog = Arc::default();
        }
    }

    /// The endpoints whose words fit the query best.
    pub fn search(&self, query: &Query<'_>) -> SearchResults {
        let scope = self.scope(query);
        rank(&scope, &Request::new(query.text, &scope), None, query)
    }

    pub(crate) fn scope(&self, query: &Query<'_>) -> Scope<'_> {
        Scope::new(
            self.catalog.get_or_init(|| Catalog::new(self.tools(), &self.words)),
            &self.words,
            query,
        )
    }

    /// The tools, in the order in which the catalogue numbers their endpoints.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &ToolIndex> {
        self.tools.values()
    }
}

impl FromIterator<ToolIndex> for Index {
    fn from_iter<I: IntoIterator<Item = ToolIndex>>(tools: I) -> Self {
        let mut index = Self::default();
        tools.into_iter().for_each(|tool| index.insert(tool));
        index
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.tools()).finish()
    }
}
