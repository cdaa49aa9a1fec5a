//! Documents, callers and servers that try to get past the guards.
#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod documents;
mod guards;
#[path = "../support/mod.rs"]
mod support;
