//! What users can count on.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod planning;
#[path = "../support/planning.rs"]
mod store;
