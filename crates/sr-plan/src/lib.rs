//! Turns a request in plain words into calls.
//!
//! A request is cut into `token`s and `clause`s. For each endpoint that search finds, a `draft`
//! takes `arguments` and `fields` from the clause, and `choice` by words, a `decision`
//! backend or an `analysis` picks among them. Whoever picks, a plan holds only what an `offer`
//! declares and shows.
//!
//! This crate does no I/O: a model reaches it through a trait of `sr-ports`. A plan grants nothing.

mod analysis;
mod arguments;
mod assemble;
mod candidates;
mod chat;
mod choice;
mod clause;
mod cues;
mod decision;
mod draft;
mod evidence;
mod fallbacks;
mod fields;
mod intent;
mod lists;
mod offer;
mod planner;
mod request;
mod result;
mod token;
mod words;

pub use chat::Chat;
pub use evidence::Evidence;
pub use offer::{Catalogue, Offer};
pub use planner::{Planner, Ranking};
pub use request::PlanRequest;
pub use result::{Plan, PlannedCall, Unserved};
pub use sr_search::{
    Hit, Index, Query, SearchResults, SemanticSearch, ToolIndex, Visibility, eval,
};
