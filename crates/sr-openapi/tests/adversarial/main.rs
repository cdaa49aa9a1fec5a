//! Hostile documents and arguments. Every refusal is checked for its code, and that nothing left.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "test helpers")]

mod documents;
mod guards;
mod properties;
mod siblings;
#[path = "../support/mod.rs"]
mod support;

support::case_files!(as_published, destinations, headers, smuggling);
