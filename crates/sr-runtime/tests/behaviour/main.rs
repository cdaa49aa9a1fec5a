//! What the router does for those who use it as intended.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod calls;
mod catalogue;
mod describe;
mod events;
mod functions;
mod options;
mod plans;
mod registry;
#[path = "../support/mod.rs"]
mod support;
