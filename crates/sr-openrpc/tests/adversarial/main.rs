//! What a hostile document or service cannot do.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod replies;
#[path = "../support/mod.rs"]
mod support;
mod trust;
