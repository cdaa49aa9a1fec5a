//! A source that can be read, read again, and bound.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sr_model::{Compiled, Effect, Endpoint, Finding, Fingerprint, Result, ToolSpec};

use crate::{Binding, BoxFuture, ToolOptions};

/// One source of a tool, with the credentials and transport that trusted code gave it.
pub trait Adapter: Send + Sync {
    /// The name that starts each of its routes.
    fn name(&self) -> &str;

    /// Where the contract comes from. It holds no credential, and differs between sources.
    fn identity(&self) -> Fingerprint;

    /// What the router applies to the contract and to calls.
    fn options(&self) -> &ToolOptions;

    /// Reads and compiles the source, unless `cached` shows that it has not changed.
    fn import<'a>(&'a self, cached: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>>;

    /// Approves this source's destination and credentials for a contract. Nothing is sent.
    ///
    /// The contract is one that [`Adapter::import`] gave, perhaps amended or read from a lock file.
    fn bind(&self, tool: &ToolSpec) -> Result<Binding>;

    /// Whether an endpoint that the source redefines is refused until the change is accepted.
    ///
    /// Say yes if a call names an endpoint and the source runs whatever now stands behind that
    /// name, so that the old contract protects nobody. Such a source never runs from a lock alone.
    /// The default is yes for contracts of the kind `mcp`.
    fn suspends_on_change(&self, tool: &ToolSpec) -> bool {
        tool.kind() == "mcp"
    }

    /// The effect that an import gives an endpoint which makes this request, if that can be told
    /// from the request alone. It replaces the effect that a lock file claims.
    fn effect_of(&self, _endpoint: &Endpoint) -> Option<Effect> {
        None
    }
}

impl<A: Adapter + ?Sized> Adapter for Arc<A> {
    fn name(&self) -> &str {
        A::name(self)
    }

    fn identity(&self) -> Fingerprint {
        A::identity(self)
    }

    fn options(&self) -> &ToolOptions {
        A::options(self)
    }

    fn import<'a>(&'a self, cached: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        A::import(self, cached)
    }

    fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        A::bind(self, tool)
    }

    fn suspends_on_change(&self, tool: &ToolSpec) -> bool {
        A::suspends_on_change(self, tool)
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        A::effect_of(self, endpoint)
    }
}

/// What reading a source gave.
#[derive(Clone, Debug)]
pub enum Import {
    /// The source was compiled.
    Fresh(Imported),
    /// The upstream confirmed the cache validators.
    Unchanged,
}

impl From<Compiled> for Import {
    fn from(compiled: Compiled) -> Self {
        Self::Fresh(compiled.into())
    }
}

/// A freshly compiled source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The contract.
    pub tool: ToolSpec,
    /// The compatibility report.
    pub findings: Vec<Finding>,
    /// What makes the next import conditional.
    pub validators: Option<CacheValidators>,
}

impl From<Compiled> for Imported {
    fn from(compiled: Compiled) -> Self {
        Self { tool: compiled.tool, findings: compiled.findings, validators: None }
    }
}

/// A document's `ETag` and `Last-Modified`, which count only for the source that sent them.
#[derive(Clone, Debug, Eq, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CacheValidators {
    /// The [`Adapter::identity`] of that source.
    pub source: Fingerprint,
    /// The `ETag` header.
    pub etag: Option<String>,
    /// The `Last-Modified` header.
    pub last_modified: Option<String>,
}

impl CacheValidators {
    /// The validators that `source` sent.
    pub fn new(source: Fingerprint, etag: Option<String>, last_modified: Option<String>) -> Self {
        Self { source, etag, last_modified }
    }
}
