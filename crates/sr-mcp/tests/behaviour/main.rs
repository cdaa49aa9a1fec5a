//! What the adapter does with servers that mean well.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "test helpers")]

mod compile;
mod factory;
mod http;
mod results;
#[cfg(unix)]
mod stdio;
#[path = "../support/mod.rs"]
mod support;
