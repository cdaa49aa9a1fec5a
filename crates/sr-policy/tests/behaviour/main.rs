//! What rules, settings and reports mean.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod conditions;
mod lint;
mod properties;
mod rules;
mod scopes;
mod settings;
#[path = "../support/mod.rs"]
mod support;
