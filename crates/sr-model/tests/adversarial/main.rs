//! Hostile contracts and URLs.
#![expect(clippy::unwrap_used, reason = "helpers of tests")]

mod fingerprints;
mod names;
mod urls;
