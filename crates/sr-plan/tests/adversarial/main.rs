//! What a curious caller, a hostile contract or a hostile model cannot achieve.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod concealment;
mod hostile_models;
mod hostile_search;
#[path = "../support/planning.rs"]
mod store;
#[path = "../support/mod.rs"]
mod support;
