//! What hostile documents cannot do.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bundling;
mod parsing;
mod schemas;
#[path = "../support/mod.rs"]
mod support;
