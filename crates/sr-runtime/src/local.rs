//! A contract that trusted code wrote by hand.

use std::fmt;
use std::sync::Arc;

use futures::future;
use serde_json::json;
use sr_model::{Compiled, Fingerprint, Result, ToolSpec};
use sr_ports::{Adapter, Binding, BoxFuture, CacheValidators, Import, Invoker, ToolOptions};

/// A hand-written contract and the invoker that serves it, for [`Router::add`](crate::Router::add).
pub struct Local {
    binding: Binding,
    options: ToolOptions,
}

impl Local {
    /// Pairs a contract with its invoker.
    pub fn new(tool: &ToolSpec, invoker: Arc<dyn Invoker>) -> Self {
        Self::from(Binding::new(tool, local_identity(tool.name()), invoker))
    }

    /// Sets pins, hidden fields, retries and the like.
    #[must_use]
    pub fn with_options(self, options: ToolOptions) -> Self {
        Self { options, ..self }
    }
}

pub(crate) fn local_identity(name: &str) -> Fingerprint {
    Fingerprint::of("local", &json!(name))
}

impl From<Binding> for Local {
    fn from(binding: Binding) -> Self {
        Self { binding, options: ToolOptions::default() }
    }
}

impl Adapter for Local {
    fn name(&self) -> &str {
        self.binding.tool().name()
    }

    fn identity(&self) -> Fingerprint {
        self.binding.identity()
    }

    fn options(&self) -> &ToolOptions {
        &self.options
    }

    fn import<'a>(&'a self, _: Option<&'a CacheValidators>) -> BoxFuture<'a, Result<Import>> {
        Box::pin(future::ok(Compiled::new(self.binding.tool().clone(), Vec::new()).into()))
    }

    fn bind(&self, tool: &ToolSpec) -> Result<Binding> {
        Ok(self.binding.reissued(tool))
    }
}

impl fmt::Debug for Local {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Local").field(&self.binding).finish()
    }
}
