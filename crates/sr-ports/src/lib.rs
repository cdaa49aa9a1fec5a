//! The traits through which the router reaches the world: adapters, invokers, sinks, stores and
//! models. This crate knows none of their implementations.
//!
//! An [`Invoker`] sends only an [`Authorized`](sr_policy::Authorized) call, so an adapter cannot be
//! reached around validation and policy.
//!
//! ```
//! use sr_model::{RawOutput, Result};
//! use sr_policy::Authorized;
//! use sr_ports::{BoxFuture, Invoker};
//!
//! struct Echo;
//!
//! impl Invoker for Echo {
//!     fn invoke<'a>(&'a self, call: &'a Authorized) -> BoxFuture<'a, Result<RawOutput>> {
//!         Box::pin(async { Ok(RawOutput::new(call.call().arguments().clone().into())) })
//!     }
//! }
//! ```

mod adapter;
mod binding;
mod context;
pub mod events;
pub mod models;
pub mod options;
pub mod stores;
mod trace;

pub use adapter::{Adapter, CacheValidators, Import, Imported};
pub use binding::{Binding, Invoker, invoke_without_context};
pub use context::{CallContext, Progress, ProgressSink};
pub use futures::future::BoxFuture;
pub use options::ToolOptions;
pub use sr_schema::{Blob, Body, Deadline, NextPage, Reply, Selection};
pub use trace::{TraceParent, attempt_span_id};
