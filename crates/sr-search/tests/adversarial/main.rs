//! What a curious caller, a hostile contract or a hostile model cannot achieve.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod concealment;
mod hostile_search;
#[path = "../support/mod.rs"]
mod support;
