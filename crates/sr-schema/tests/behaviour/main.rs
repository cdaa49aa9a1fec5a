//! What callers can rely on.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod calls;
mod fields;
mod keywords;
mod results;
#[path = "../support/mod.rs"]
mod support;
mod trees;
