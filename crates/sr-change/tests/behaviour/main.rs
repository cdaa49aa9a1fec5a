//! What callers can rely on.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod amendment;
mod diff;
#[path = "../support/mod.rs"]
mod support;
