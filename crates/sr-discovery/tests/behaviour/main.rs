//! What a Discovery document compiles to, and what its calls send.
#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod calls;
mod contracts;
#[path = "../support/mod.rs"]
mod support;
