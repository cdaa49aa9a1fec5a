//! What a hostile model cannot achieve.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod hostile_models;
#[path = "../support/planning.rs"]
mod store;
