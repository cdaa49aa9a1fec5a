//! Schemas as people publish them, and the queries and results of calls.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod paging;
mod queries;
mod saved;
mod schemas;
#[path = "../support/mod.rs"]
mod support;
