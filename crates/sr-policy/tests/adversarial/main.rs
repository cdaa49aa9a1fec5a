//! Attempts to get more than the policy gives.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod access;
mod approvals;
mod audit;
mod budgets;
mod rules;
mod spellings;
#[path = "../support/mod.rs"]
mod support;
