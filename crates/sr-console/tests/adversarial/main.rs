//! What must not open the console, approve a call, or reach another person's things.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

#[path = "../support/mod.rs"]
mod support;

mod approvals;
mod connections;
mod foreign_text;
mod privacy;
mod sessions;
