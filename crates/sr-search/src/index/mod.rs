//! The searchable set of tools.

mod catalog;
mod document;
mod fields;
mod scope;
mod tool_index;

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, OnceLock},
};

pub use tool_index::ToolIndex;

use crate::{
    Query, SearchResults,
    rank::{Request, rank},
};
use catalog::Catalog;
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
    catalog: Arc<OnceLock<Catalog>>,
}

impl Index {
    /// Adds a tool, in place of any of the same name.
    pub fn insert(&mut self, tool: ToolIndex) {
        self.tools.insert(tool.tool().name().into(), tool);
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
        rank(&self.scope(query), &Request::new(query.text), None, query.limit)
    }

    pub(crate) fn scope(&self, query: &Query<'_>) -> Scope<'_> {
        Scope::new(self.catalog.get_or_init(|| Catalog::new(self.tools())), query)
    }

    /// The tools, in the order in which the catalogue numbers their endpoints.
    pub(crate) fn tools(&self) -> impl Iterator<Item = &ToolIndex> {
        self.tools.values()
    }
}

impl FromIterator<ToolIndex> for Index {
    fn from_iter<I: IntoIterator<Item = ToolIndex>>(tools: I) -> Self {
        let tools = tools.into_iter().map(|tool| (tool.tool().name().into(), tool)).collect();
        Self { tools, catalog: Arc::default() }
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.tools()).finish()
    }
}
