//! Ordinary pages, and drafts that a careful model makes of them.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "test helpers")]

mod pages;
mod proposals;
#[path = "../support/mod.rs"]
mod support;
