//! What the client does for well-behaved servers.
#![expect(clippy::unwrap_used, reason = "a helper fails its test")]

mod auth;
mod proxy;
mod replies;
#[path = "../support/mod.rs"]
mod support;
mod tls;
