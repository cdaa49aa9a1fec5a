//! What users can count on.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod eval;
mod search;
mod semantic;
mod signals;
#[path = "../support/mod.rs"]
mod support;
