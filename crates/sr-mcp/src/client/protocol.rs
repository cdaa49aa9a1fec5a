//! The protocol of an MCP source.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use sr_model::{Compiled, Result, ToolSpec, Url};
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;
use sr_source::{Context, Protocol, SourceSettings};

use super::factory::ClientFactory;
use super::invoker::McpInvoker;
use super::server::Server;
use crate::KIND;
use crate::compile::compile_as;

/// The Model Context Protocol. A value of it keeps the connection of one [`Source`](crate::Source).
#[derive(Default)]
pub struct Mcp {
    server: Arc<Server>,
}

impl Mcp {
    /// Connects through `factory`, whatever the source's location.
    pub fn with_client_factory(factory: impl ClientFactory + 'static) -> Self {
        Self { server: Arc::new(Server::through(Arc::new(factory))) }
    }

    /// A URL names a saved list only when it ends like a file's name.
    fn is_live(&self, settings: &SourceSettings) -> bool {
        let is_saved =
            |url: &Url| [".json", ".yaml", ".yml"].iter().any(|e| url.path().ends_with(e));
        self.server.factory.is_some()
            || settings.command.is_some()
            || settings.url.as_ref().is_some_and(|url| !is_saved(url))
    }

    /// A saved list is called only where `base_url` says.
    fn url<'a>(&self, settings: &'a SourceSettings) -> Option<&'a Url> {
        let is_named = self.claims(settings) || settings.kind.is_some();
        let own = settings.url.as_ref().filter(|_| is_named && self.is_live(settings));
        settings.base_url.as_ref().or(own).filter(|_| settings.command.is_none())
    }

    async fn discover(&self, cx: &Context) -> Result<Import> {
        let settings = cx.settings();
        let url = settings.base_url.as_ref().or(settings.url.as_ref());
        let session = self.server.session(cx, url, Cow::Borrowed(cx.discovery_credentials()))?;
        let tools = session.list_tools().await?;
        let document = cx.apply_overlays(Document::from_value("tools/list", tools)).await?;
        Ok(compile_as(&settings.name, &document, settings.lenient)?.into())
    }
}

impl Protocol for Mcp {
    fn kind(&self) -> &str {
        KIND
    }

    fn claims(&self, settings: &SourceSettings) -> bool {
        let ends_in_mcp = |url: &Url| url.path().trim_end_matches('/').ends_with("/mcp");
        settings.command.is_some() || settings.url.as_ref().is_some_and(ends_in_mcp)
    }

    fn recognises(&self, root: &Value) -> bool {
        crate::recognises(root)
    }

    fn import<'a>(
        &'a self,
        cx: &'a Context,
        cached: Option<&'a CacheValidators>,
    ) -> BoxFuture<'a, Result<Import>> {
        match self.is_live(cx.settings()) {
            true => Box::pin(self.discover(cx)),
            false => Box::pin(cx.import_document(self, cached)),
        }
    }

    fn compile<'a>(
        &'a self,
        cx: &'a Context,
        document: Document,
    ) -> BoxFuture<'a, Result<Compiled>> {
        Box::pin(async move { compile_as(&cx.settings().name, &document, cx.settings().lenient) })
    }

    fn bind(&self, cx: &Context, tool: &ToolSpec) -> Result<Binding> {
        let url = self.url(cx.settings()).cloned().or_else(|| self.server.dialled());
        let invoker = McpInvoker { server: Arc::clone(&self.server), cx: cx.clone(), url };
        let identity = cx.binding_identity(&invoker.destination().unwrap_or_default());
        Ok(Binding::new(tool, identity, Arc::new(invoker)))
    }
}

impl fmt::Debug for Mcp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mcp").finish_non_exhaustive()
    }
}
