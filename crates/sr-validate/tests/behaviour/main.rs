//! The pass over text gives what a tree gives.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod random;
mod reading;
#[path = "../support/mod.rs"]
mod support;
mod trees;
