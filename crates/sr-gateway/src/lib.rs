//! The MCP gateway: a [`Router`](sr_runtime::Router)'s sources, offered to any MCP host over stdio
//! or Streamable HTTP. The tools are those of a [`Toolbox`](sr_toolbox::Toolbox).
//!
//! This crate promises that
//!
//! - every call takes the router's own path, so a host can do nothing that the library would refuse;
//! - nothing that a model can send approves a call, and an approval is spent once;
//! - a caller's credential yields a principal and goes no further;
//! - requests, results, queues and stores are bounded, and what cannot be counted is refused.
//!
//! It knows no protocol of any source, and no configuration file.
//!
//! ```
//! use sr_gateway::Gateway;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let shop = sr_demo::shop()?;
//! let router = sr_runtime::Router::builder().build()?;
//! router.add(sr_openapi::Source::url("shop", shop.url("/openapi.json"))).await?;
//!
//! let server = Gateway::builder(router).build()?.bind("127.0.0.1:0".parse()?).await?;
//! println!("serving at http://{}/mcp", server.address());
//! # let stopped = async {};
//! server.serve(stopped).await;
//! # Ok(())
//! # }
//! ```

mod auth;
mod gateway;
mod handler;
mod http;
mod link;
mod message;
mod metrics;
mod mount;
mod progress;
mod prompt;
mod reply;
mod scripts;
mod settings;
mod stdio;
mod trace;

use std::num::NonZeroU32;
use std::time::Duration;

pub use auth::{ApiKey, AuthSettings, JwtSettings, TokenVerifier};
pub use gateway::{Gateway, GatewayBuilder};
pub use http::{HttpServer, raise_open_file_limit};
pub use mount::{Mount, Pages};
pub use settings::{GatewaySettings, LogLevel};
use sr_model::{Error, ErrorCode};
pub use sr_toolbox::{Engine, LimitSettings, LocalFiles, MemoryStore, Mode, Per, ScriptSettings};

fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

fn seconds(count: NonZeroU32) -> Duration {
    Duration::from_secs(count.get().into())
}

/// Ignores poison, since nothing is left half-changed under any of this crate's locks.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
