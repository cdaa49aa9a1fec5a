//! Hostile schemas, arguments and replies.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod bounds;
mod contracts;
mod hiding;
mod listing;
mod pins;
#[path = "../support/mod.rs"]
mod support;
