//! Loading, binding and calling, with well-behaved servers.
#![expect(clippy::unwrap_used, clippy::panic, reason = "a helper fails its test")]

mod calls;
mod loading;
mod overlays;
#[path = "../support/mod.rs"]
mod support;
