//! The MCP gateway: a [`Router`](sr_runtime::Router)'s sources, offered to any MCP host over stdio
//! or Streamable HTTP.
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

mod admission;
mod approval;
mod auth;
mod call;
mod cut;
mod gateway;
mod handler;
mod http;
mod media;
mod memory;
mod metrics;
mod numbers;
mod pages;
mod reply;
mod settings;
mod stdio;
mod tools;

pub use gateway::{Gateway, GatewayBuilder};
pub use http::HttpServer;
pub use memory::MemoryStore;
pub use settings::{GatewaySettings, LogLevel, Mode};

use sr_model::{Error, ErrorCode, Result};

fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

/// 128 random bits in hexadecimal.
fn random_token() -> Result<String> {
    let mut bits = [0; 16];
    getrandom::fill(&mut bits).map_err(|cause| {
        Error::new(ErrorCode::StorageFailed, format!("the system gave no random bytes: {cause}"))
    })?;
    Ok(format!("{:032x}", u128::from_le_bytes(bits)))
}

/// The first `digits` hexadecimal digits of a hash of `text`.
fn short_hash(text: &str, digits: usize) -> String {
    blake3::hash(text.as_bytes()).to_hex().chars().take(digits).collect()
}

/// Nothing is left half-changed under any of this crate's locks, so poison means nothing.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
