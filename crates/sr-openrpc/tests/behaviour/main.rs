//! What ordinary documents and services give.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod calls;
mod documents;
#[path = "../support/mod.rs"]
mod support;
