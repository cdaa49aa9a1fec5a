//! The gateway as MCP hosts and operators meet it.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod direct;
mod health;
mod lifecycle;
mod media;
mod operations;
mod pages;
mod router;
mod stdio;
#[path = "../support/mod.rs"]
mod support;
