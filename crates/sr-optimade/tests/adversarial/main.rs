//! What a hostile database or caller cannot do.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod boundaries;
#[path = "../support/mod.rs"]
mod support;
