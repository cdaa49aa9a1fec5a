//! Talking to MCP servers.
//!
//! From the top: `protocol` imports and `invoker` calls, both through the `server`'s sessions. A
//! `session` keeps one connection from a `factory`. The built-in factories, `stdio` and `http`,
//! make a `connection`, which is rmcp's client. No file uses one that stands above it.

mod connection;
mod discover;
mod factory;
mod failure;
mod http;
mod invoker;
mod message;
mod pipes;
mod protocol;
mod receipt;
mod result;
mod revision;
mod server;
mod session;
mod stdio;

pub use factory::{Client, ClientFactory};
pub use protocol::Mcp;
