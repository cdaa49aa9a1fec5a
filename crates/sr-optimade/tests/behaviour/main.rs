//! What ordinary databases give.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod calls;
mod imports;
#[path = "../support/mod.rs"]
mod support;
