//! Finds the endpoints that a request is about.
//!
//! A contract becomes one `document` for each endpoint, and the `catalog` inverts them all.
//! A `request` is scored clause by clause, `lexical`ly and perhaps `semantic`ally, and `rank`
//! puts the scores together. Every statistic is taken over the caller's `scope`.

mod catalog;
mod confidence;
mod document;
mod fields;
mod glossary;
mod index;
mod lexical;
mod links;
mod meaning;
mod query;
mod rank;
mod request;
mod results;
mod scope;
mod semantic;
mod tool_index;
mod vectors;

pub(crate) use document::{choices, full_names, headline, label, literal_path};
pub use index::Index;
pub use query::{Query, Visibility};
pub use results::{Hit, SearchResults};
pub use semantic::SemanticSearch;
pub use tool_index::ToolIndex;
