//! The console as people use it. Each browser's requests go to two replicas in turn.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

#[path = "../support/mod.rs"]
mod support;

mod approvals;
mod connections;
mod records;
mod sign_in;
mod webhook;
