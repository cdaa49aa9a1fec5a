//! What the client refuses, whatever a server or a caller tries.
#![expect(clippy::unwrap_used, reason = "a helper fails its test")]

mod addresses;
mod bounds;
mod connections;
mod headers;
mod origins;
mod secrets;
#[path = "../support/mod.rs"]
mod support;
