//! Servers that mislead, answers that are another's, and calls that race.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "helpers of tests")]

mod discovery;
mod exchange;
mod refresh;
#[path = "../support/mod.rs"]
mod support;
