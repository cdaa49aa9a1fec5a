//! Plugins that keep to the protocol.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers")]

mod listing;
#[cfg(unix)]
mod serving;
#[path = "../support/mod.rs"]
mod support;
