//! Attempts to get around the router's checks.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod approvals;
mod budgets;
mod drift;
mod hooks;
mod plans;
mod principals;
mod records;
mod retries;
mod staleness;
#[path = "../support/mod.rs"]
mod support;
