//! Models and callers that try to get more than they may have.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod batches;
mod files;
mod inputs;
mod kept;
mod paging;
#[cfg(unix)]
mod scripts;
#[path = "../support/mod.rs"]
mod support;
mod waiting;
