//! What ordinary documents give.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod dialects;
mod documents;
mod references;
#[path = "../support/mod.rs"]
mod support;
