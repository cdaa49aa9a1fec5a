//! What the adapter does with servers that lie, flood, stall or die.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "test helpers")]

mod http;
#[cfg(unix)]
mod stdio;
#[path = "../support/mod.rs"]
mod support;
