//! The protocol that stands for every enabled adapter.

use serde_json::Value;
use sr_http::{Context, Detect, Protocol, Protocols, SourceSettings};
use sr_model::wire::Bytes;
use sr_model::{Compiled, Effect, Endpoint, Result, ToolSpec};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;

/// Picks among the adapters whose features are on, by a source's `kind`, location or document.
pub struct AnyProtocol(Detect);

impl AnyProtocol {
    /// The protocols whose features are on. [`Protocols::with`] adds one of your own.
    pub fn protocols() -> Protocols {
        let all = Protocols::default();
        #[cfg(feature = "openapi")]
        let all = all.with(sr_openapi::OpenApi::default);
        #[cfg(feature = "openrpc")]
        let all = all.with(sr_openrpc::OpenRpc::default);
        #[cfg(feature = "optimade")]
        let all = all.with(sr_optimade::Optimade::default);
        #[cfg(feature = "graphql")]
        let all = all.with(sr_graphql::GraphQl::default);
        #[cfg(feature = "discovery")]
        let all = all.with(sr_discovery::Discovery::default);
        #[cfg(feature = "mcp")]
        let all = all.with(sr_mcp::Mcp::default);
        all
    }
}

impl Default for AnyProtocol {
    fn default() -> Self {
        Self(Self::protocols().detect())
    }
}

impl Protocol for AnyProtocol {
    fn kind(&self) -> &str {
        self.0.kind()
    }

    fn serves(&self, kind: &str) -> bool {
        self.0.serves(kind)
    }

    fn own_keys(&self) -> Vec<&'static str> {
        self.0.own_keys()
    }

    fn claims(&self, settings: &SourceSettings) -> bool {
        self.0.claims(settings)
    }

    fn recognises(&self, root: &Value) -> bool {
        self.0.recognises(root)
    }

    fn import<'a>(
        &'a self,
        cx: &'a Context,
        cached: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        self.0.import(cx, cached)
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        self.0.compile(cx, document)
    }

    fn compile_bytes<'a>(
        &'a self,
        cx: &'a Context,
        name: &str,
        bytes: &Bytes,
    ) -> Option<BoxFuture<'a, Result<Compiled>>> {
        self.0.compile_bytes(cx, name, bytes)
    }

    fn suspends_on_change(&self, tool: &ToolSpec) -> bool {
        self.0.suspends_on_change(tool)
    }

    fn effect_of(&self, endpoint: &Endpoint) -> Option<Effect> {
        self.0.effect_of(endpoint)
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        self.0.bind(cx, tool)
    }
}
