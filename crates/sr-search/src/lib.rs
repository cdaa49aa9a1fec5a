//! Finds the endpoints that a request in plain words is about.
//!
//! An [`Index`] ranks endpoints by their names, text, parameters and fields, and says when
//! nothing seems to fit. What a caller may not see has no effect on the answer. This crate does
//! no I/O: a model reaches it through a trait of `sr-ports`.
//!
//! ```
//! use sr_model::{Effect, EndpointSpec, ToolDraft, ToolSpec};
//! use sr_search::{Index, Query};
//!
//! let mut draft = ToolDraft::new("shop", "custom");
//! draft.endpoints.push(EndpointSpec::new("listOrders", Effect::ReadOnly));
//! draft.endpoints.push(EndpointSpec::new("deleteOrder", Effect::Destructive));
//! let mut index = Index::default();
//! index.insert(ToolSpec::new(draft)?.into());
//!
//! let found = index.search(&Query::new("remove an order").limit(1));
//! assert_eq!(found.hits[0].route, "shop.deleteOrder");
//! assert!(found.confident);
//! # Ok::<(), sr_model::Error>(())
//! ```

pub mod eval;
#[doc(hidden)]
pub mod fitting;
mod index;
#[doc(hidden)]
pub mod language;
mod query;
mod rank;
mod results;
mod semantic;
mod weights;

pub use index::{Index, ToolIndex};
pub use language::WordLists;
pub use query::{Query, Visibility};
pub use results::{Hit, SearchResults};
pub use semantic::SemanticSearch;
