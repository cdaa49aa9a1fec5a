//! SchemaRouter stands between an LLM agent and the APIs it may use.
//!
//! It compiles sources into typed, fingerprinted contracts, finds the few endpoints and fields
//! that a request needs, and makes calls behind a local policy that fails closed. This crate only
//! gathers the parts: each adapter is a feature, and all four are on by default.
//!
//! ```
//! use schemarouter::{Call, ErrorCode, Router, Source};
//! use schemarouter::policy::{Policy, Rule};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let shop = sr_demo::shop()?;
//! # let (url, token) = (shop.url("/openapi.json"), "Bearer example");
//! let router = Router::builder().policy(Policy::new([Rule::allow("shop.addNote")])?).build()?;
//! router.add(Source::url("shop", url).trusted_header("Authorization", token)).await?;
//!
//! let found = router.search("status of an order", 5);
//! assert!(found.hits.iter().any(|hit| hit.route == "shop.getOrder"));
//!
//! let order = router.call(Call::new("shop.getOrder").arg("id", 7).fields(["status"])).await?;
//! assert!(order.data["status"].is_string());
//!
//! let refused = router.call(Call::new("shop.deleteOrder").arg("id", 7)).await.unwrap_err();
//! assert_eq!(refused.code(), ErrorCode::PolicyDenied);
//! # Ok(())
//! # }
//! ```

mod any;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

pub use any::AnyProtocol;
pub use sr_http::{NestedParams, PrincipalCredentials, Progress, SourceSettings};
pub use sr_model::{
    Call, Effect, Error, ErrorCode, Fingerprint, LimitSettings, Outcome, Profile, RequestPreview,
    Result, Upstream, Url,
};
pub use sr_ports::options::{Declared as DeclaredPaging, PagingOptions};
pub use sr_runtime::{
    AutoApply, BoxFuture, Browse, Describe, Description, DryRun, Failure, Functions, Group, Hit,
    Hits, ListedRoute, Listing, Output, Principal, ResponseMode, Retry, Route, Router,
    RouterBuilder, Run, RunBuilder, Search, ToolOptions, TraceParent, View, WatchOptions,
};
pub use sr_schema::{File, Paging};
#[cfg(feature = "toolbox")]
pub use sr_toolbox::{self as toolbox, Toolbox};
pub use sr_transport::{Auth, Secret};

/// A source of any enabled kind: [`Source::url`], [`Source::file`], [`Source::text`] or
/// [`Source::command`].
pub type Source = sr_http::Source<AnyProtocol>;

/// A router with one source and the default policy, under which only reads run.
pub async fn from_url(name: &str, url: &str) -> Result<Router> {
    let router = Router::builder().build()?;
    router.add(Source::url(name, url)).await?;
    Ok(router)
}

/// Contracts, to read them or to write one by hand.
pub mod contract {
    pub use sr_change::Amendment;
    pub use sr_model::{
        AuthRequirement, AuthScheme, Blocker, BodySpec, Definitions, Endpoint, EndpointSpec,
        FieldAmendment, FieldSpec, Finding, FindingCode, HttpRoute, Location, Normalization,
        OtherBody, OutputSpec, ParameterSpec, Schema, Style, ToolDraft, ToolSpec,
    };
}

/// Rules, pins, approvals, budgets and audit.
pub mod policy {
    pub use sr_runtime::{
        AccessRule, Approval, ApprovalMode, ApprovalRequest, Approver, AsyncApprover, AuditMode,
        AuditRecord, AuditSink, AuditStatus, Basis, Budget, Condition, Decision, Explanation,
        NumberedRule, Pin, Policy, Reads, Rule, Usage, Verdict,
    };
}

/// Word lists, search by meaning, and measuring how well search does.
pub mod search {
    #[cfg(feature = "embeddings")]
    pub use sr_embed::{LocalEmbedder, Progress};
    pub use sr_plan::eval::{Case, Evaluation, Miss, Report};
    pub use sr_ports::models::{Embedder, Prefixes, TextRole};
    pub use sr_runtime::WordLists;
}

/// Calls planned from a request in plain words: [`View::plan`], then [`Run::execute`].
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let shop = sr_demo::shop()?;
/// let router = schemarouter::from_url("shop", &shop.url("/openapi.json")).await?;
/// let run = router.run().start();
/// let plan = run.view().plan("status of order 7").await?;
/// assert_eq!(plan.calls[0].fields, ["status", "id"]);
/// assert!(run.execute(&plan).await?.is_ok());
/// # Ok(())
/// # }
/// ```
pub mod plan {
    pub use sr_plan::{Chat, Evidence, Plan, PlanRequest, PlannedCall, Planner, Ranking, Unserved};
    pub use sr_ports::models::{
        Analysis, AnalysisRequest, Analyzer, Candidate, ChatModel, ChatRequest, Choice, Decision,
        DecisionBackend, DecisionRequest, EndpointOffer, ProposedCall,
    };
    pub use sr_runtime::{PlanResults, Step};
}

/// Chat and embeddings from a server that speaks OpenAI's API.
#[cfg(feature = "llm")]
pub mod llm {
    pub use sr_llm::{ModelSettings, RemoteModel};
}

/// How a source changes, and what becomes of the change.
pub mod drift {
    pub use sr_change::{Change, Diff, Severity};
    pub use sr_runtime::{Baseline, Drift, Refreshed, Watch, WatchStatus};
}

/// What [`Router::inspect`] reports.
pub mod inspect {
    pub use sr_runtime::{EndpointReport, FailedSource, Inspection, ToolReport};
}

/// Where a source may connect, and how.
pub mod network {
    pub use sr_transport::{
        HostPattern, KeyPlace, Network, OAuth, ProxySettings, Resolver, Resolving, SchemaHeaders,
        TlsSettings, TrustedHeaders,
    };
}

/// The traits that an application implements: adapters, invokers, hooks and event sinks.
pub mod extend {
    pub use sr_http::{Codec, Protocol};
    pub use sr_model::{Compiled, RawOutput};
    pub use sr_ports::{
        Blob, Body, CacheValidators, CallContext, Deadline, Import, Imported, NextPage, Progress,
        ProgressSink, Reply, Selection, invoke_without_context,
    };
    pub use sr_runtime::{
        Adapter, Admission, Authorized, Binding, Event, EventKind, EventSink, Hook, Invoker, Local,
    };
    pub use sr_schema::ValidCall;
}

/// What a kind of source of one's own is written with, beside [`extend`] and [`contract`].
pub mod protocol {
    pub use sr_http::{Codec, Context, Detect, Protocol, Protocols, Source};
    pub use sr_model::wire::{Bytes, WireRequest, WireResponse};
    pub use sr_model::{Compiled, Limits, Origin};
    pub use sr_resolve::{
        Bundle, CompiledSchema, Dialect, Document, Node, SchemaCompiler, parse_json,
    };
    pub use sr_transport::{Client, Credentials, Masker, Request, Response};
}

/// For MCP servers that need a client of the application's own.
#[cfg(feature = "mcp")]
pub mod mcp {
    pub use sr_mcp::{Client, ClientFactory, Mcp};
}

/// Executables with a manifest, as adapters and as decision backends.
#[cfg(feature = "plugins")]
pub mod plugins {
    pub use sr_plugin::{
        Adapters, Backend, BackendDescription, Catalog, Manifest, PluginSource, Role,
    };
}

/// Contracts that a model drafts from documentation, and that a person approves.
#[cfg(feature = "proposals")]
pub mod proposals {
    pub use sr_docs::{
        Approval, DraftEndpoint, DraftField, DraftParameter, Grounding, Page, Place, Proposal,
        Reason, Rejection,
    };
}
