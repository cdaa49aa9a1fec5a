//! Scripts, and engines that a script has taken over.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod bounds;
#[cfg(target_os = "linux")]
#[path = "../../src/child/confine.rs"]
mod confine;
#[cfg(target_os = "linux")]
mod confined;
#[cfg(unix)]
mod forged;
#[path = "../support/mod.rs"]
mod support;
