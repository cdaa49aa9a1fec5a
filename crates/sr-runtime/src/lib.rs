//! The router: it holds tools, finds their endpoints, and makes every call through one pipeline.
//!
//! A call is validated, judged by policy, approved, charged and audited before anything is sent,
//! and its result is validated before it is projected. The registry is an immutable snapshot, so
//! a call takes no global lock and replacing a tool is atomic. This crate knows no protocol: any
//! [`Adapter`] brings its own.
//!
//! ```
//! use sr_runtime::{Call, Effect, ErrorCode, Functions, Router};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Pair {
//!     a: i32,
//!     b: i32,
//! }
//!
//! async fn add(Pair { a, b }: Pair) -> Result<i32, &'static str> {
//!     a.checked_add(b).ok_or("the sum is too large")
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> sr_runtime::Result<()> {
//! let router = Router::builder().build()?;
//! let math = Functions::new("math")
//!     .function("add", Effect::ReadOnly, "Add two numbers", add)
//!     .function("store", Effect::Mutating, "Store their sum", add);
//! router.add(math).await?;
//!
//! assert_eq!(router.call(Call::new("math.add").arg("a", 2).arg("b", 3)).await?.data, 5);
//! let write = router.call(Call::new("math.store").arg("a", 2).arg("b", 3)).await;
//! assert_eq!(write.unwrap_err().code(), ErrorCode::PolicyDenied);
//! # Ok(())
//! # }
//! ```

mod baseline;
mod browse;
mod builder;
mod contract;
mod describe;
mod drift;
mod entry;
mod explain;
mod functions;
mod handover;
mod hooks;
mod inspect;
mod local;
mod output;
mod pipeline;
mod planning;
mod registry;
mod router;
mod run;
mod search;
mod siblings;
mod source;
mod sources;
mod target;
mod threads;
mod trace;
mod view;
mod watch;

pub use baseline::Baseline;
pub use browse::{Browse, Group, ListedRoute, Listing};
pub use builder::RouterBuilder;
pub use describe::{Describe, Description};
pub use drift::{Drift, Refreshed};
pub use explain::{Explanation, NumberedRule};
pub use functions::Functions;
pub use hooks::{Admission, Hook};
pub use inspect::{EndpointReport, FailedSource, Inspection, ToolReport};
pub use local::Local;
pub use output::{DryRun, Failure, Output};
pub use planning::{PlanResults, Step};
pub use router::Router;
pub use run::{Run, RunBuilder};
pub use search::{Hit, Hits, Search};
pub use view::{Route, View};
pub use watch::{Watch, WatchStatus};

// What a program needs that depends only on this crate and one adapter.
pub use sr_change::{Amendment, Change, Diff, Severity};
pub use sr_model::{Call, Effect, Error, ErrorCode, Fingerprint, Outcome, Result, ToolSpec};
pub use sr_plan::{Evidence, Plan, PlanRequest, PlannedCall, Planner};
pub use sr_policy::{
    AccessRule, Approval, ApprovalMode, ApprovalRequest, Approver, AsyncApprover, AuditMode,
    AuditRecord, AuditSink, AuditStatus, Authorized, Basis, Budget, Condition, Decision, Pin,
    Policy, Principal, Reads, Rule, Usage, Verdict,
};
pub use sr_ports::events::{Event, EventKind, EventSink};
pub use sr_ports::options::{AutoApply, Retry, WatchOptions};
pub use sr_ports::{Adapter, Binding, BoxFuture, Invoker, ToolOptions};
pub use sr_ports::{CallContext, Progress, TraceParent, invoke_without_context};
pub use sr_schema::{
    Answer, Blob, Body, Data, Deadline, JsonPart, JsonText, NextPage, Reply, ResponseMode,
    Selection,
};
pub use sr_search::WordLists;
