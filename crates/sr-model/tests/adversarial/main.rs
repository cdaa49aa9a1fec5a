//! Hostile contracts and URLs.
#![expect(clippy::unwrap_used, clippy::indexing_slicing, reason = "helpers of tests")]

mod fingerprints;
mod urls;
