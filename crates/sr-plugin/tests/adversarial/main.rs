//! Plugins that lie, flood, stall or die, and attempts to load ones that nobody chose.
#![cfg(unix)]
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers")]

mod adapters;
mod backends;
mod concurrency;
mod loading;
mod replies;
#[path = "../support/mod.rs"]
mod support;
