//! Finds the endpoints that a request in plain words is about, and plans the calls.
//!
//! An [`Index`] ranks endpoints by their names, text, parameters and fields, and says when
//! nothing seems to fit. What a caller may not see has no effect on the answer. A [`Planner`]
//! adds arguments and fields, and holds a model's proposals to the contracts. This crate does
//! no I/O: a model reaches it through a trait of `sr-ports`, and nothing here grants a call.
//!
//! ```
//! use sr_model::{Effect, EndpointSpec, ToolDraft, ToolSpec};
//! use sr_plan::{Index, Query};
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
mod language;
mod plan;
mod search;

pub use plan::{
    Catalogue, Chat, Evidence, Offer, Plan, PlanRequest, PlannedCall, Planner, Ranking, Unserved,
};
pub use search::{Hit, Index, Query, SearchResults, SemanticSearch, ToolIndex, Visibility};
