//! A [`Router`](sr_runtime::Router) as tools for a model: their definitions, and the answer to a
//! call of one.
//!
//! This crate promises that
//!
//! - every call takes the router's own path, so a model can do nothing that the router would refuse;
//! - nothing that a model can send approves a call, and an approval is spent once;
//! - a script only reads and stages, and a batch is judged whole before any of it is sent;
//! - whatever is queued, parked or kept is bounded, in bytes and for each principal.
//!
//! It knows no transport, no protocol of any source, and no configuration file.
//!
//! ```
//! use sr_toolbox::{Definition, Toolbox};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let shop = sr_demo::shop()?;
//! let router = sr_runtime::Router::builder().build()?;
//! router.add(sr_openapi::Source::url("shop", shop.url("/openapi.json"))).await?;
//! let toolbox = Toolbox::builder(router).build()?;
//!
//! let tools: Vec<_> = toolbox.definitions(None).iter().map(Definition::to_openai).collect();
//! let reply = toolbox.dispatch(None, "search", r#"{"query": "get an order"}"#).await;
//! assert!(reply.json().contains("shop.getOrder"));
//! # Ok(())
//! # }
//! ```

mod approval;
mod backlog;
mod batch;
mod call;
mod definition;
mod delivery;
mod direct;
mod dispatch;
mod handles;
mod input;
mod limits;
mod listener;
mod memory;
mod question;
mod queue;
mod quota;
mod report;
mod result;
mod run;
mod settings;
mod toolbox;
mod tools;

use std::num::NonZeroU32;
use std::time::Duration;

pub use approval::Consent;
pub use backlog::UnreadReply;
pub use definition::{Definition, Definitions};
pub use dispatch::{Request, Step};
pub use input::parsed_size;
pub use listener::ParkingListener;
pub use memory::MemoryStore;
pub use question::Question;
pub use quota::Reservation;
pub use report::CallReport;
pub use result::{Attachment, Reply};
pub use settings::{LimitSettings, Mode, Per, ToolboxSettings};
pub use sr_files::LocalFiles;
use sr_model::{Error, ErrorCode, Result};
pub use sr_ports::stores;
pub use sr_script::{Engine, ScriptSettings};
pub use toolbox::{Toolbox, ToolboxBuilder};

fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}

fn seconds(count: NonZeroU32) -> Duration {
    Duration::from_secs(count.get().into())
}

/// Everything that this crate serialises has string keys, so this cannot fail.
fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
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

/// Ignores poison, since nothing is left half-changed under any of this crate's locks.
fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Does work on `bytes` bytes: here if they are few, else on a thread where it holds up no task.
async fn sized_work<T: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> T {
    const MOST_INLINE_BYTES: usize = 2 << 20;
    if bytes <= MOST_INLINE_BYTES {
        return work();
    }
    joined(tokio::task::spawn_blocking(work)).await
}

/// The result of a task, as if its work had been done here.
async fn joined<T>(task: tokio::task::JoinHandle<T>) -> T {
    match task.await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(done) => done,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // Only a runtime that is shutting down cancels the task, and it drops this one too.
        Err(Err(_)) => std::future::pending().await,
    }
}
