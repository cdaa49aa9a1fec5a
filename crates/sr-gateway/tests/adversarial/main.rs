//! Models, callers, web pages and upstreams that try to get more than they may have.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod browsers;
mod cursors;
mod hosts;
mod keys;
mod limits;
mod links;
mod parked;
mod prompts;
#[path = "../support/mod.rs"]
mod support;
#[cfg(feature = "jwt")]
mod tokens;
mod traces;
mod upstreams;
