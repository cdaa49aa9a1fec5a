//! Logging in, as a person does it.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "helpers of tests")]

mod flows;
mod stored;
#[path = "../support/mod.rs"]
mod support;
