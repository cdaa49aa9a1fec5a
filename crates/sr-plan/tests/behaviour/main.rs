//! What users can count on.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod eval;
mod planning;
mod search;
mod semantic;
#[path = "../support/planning.rs"]
mod store;
#[path = "../support/mod.rs"]
mod support;
