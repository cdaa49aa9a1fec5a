//! The protocol of an MCP source.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use sr_http::{Context, Protocol, SourceSettings};
use sr_model::{Compiled, Error, ErrorCode, Result, ToolSpec, Url};
use sr_policy::Principal;
use sr_ports::{Binding, BoxFuture, CacheValidators, Import};
use sr_resolve::Document;
use sr_transport::{Credentials, canonical_header};

use super::http::HttpFactory;
use super::invoker::McpInvoker;
use super::session::Session;
use super::stdio::StdioFactory;
use super::{ClientFactory, discover};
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
        Self { server: Arc::new(Server { factory: Some(Arc::new(factory)), ..Server::default() }) }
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
        let session = self.server.session(cx, url, Caller::Discovery)?;
        let tools = discover::tools(&session, cx.limits()).await?;
        let document = Document::from_value("tools/list", tools);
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

/// On whose behalf a request is made.
#[derive(Clone)]
pub(super) enum Caller {
    Discovery,
    Call(Option<Principal>),
}

impl Caller {
    pub(super) fn credentials<'a>(&self, cx: &'a Context) -> Result<&'a Credentials> {
        match self {
            Self::Discovery => Ok(cx.discovery_credentials()),
            Self::Call(principal) => cx.credentials(principal.as_ref()),
        }
    }
}

/// The sessions of one source. Discovery and calls share one, unless credentials differ by
/// principal: a server ties a session to whoever opened it.
#[derive(Default)]
pub(super) struct Server {
    pub(super) factory: Option<Arc<dyn ClientFactory>>,
    sessions: Mutex<Sessions>,
}

#[derive(Default)]
struct Sessions {
    /// By the address of their credentials, which live as long as the session's context.
    by_credentials: HashMap<usize, Arc<Session>>,
    dialled: Option<Url>,
}

impl Server {
    pub(super) fn session(
        &self,
        cx: &Context,
        url: Option<&Url>,
        caller: Caller,
    ) -> Result<Arc<Session>> {
        let mut credentials = caller.credentials(cx)?;
        if self.factory.is_some() || cx.settings().command.is_some() {
            credentials = cx.discovery_credentials();
        }
        let key = std::ptr::from_ref(credentials).addr();
        let mut sessions = self.sessions();
        if let Some(session) = sessions.by_credentials.get(&key) {
            return Ok(Arc::clone(session));
        }
        refuse_protocol_headers(credentials)?;
        let factory: Arc<dyn ClientFactory> = match (&self.factory, &cx.settings().command, url) {
            (Some(factory), ..) => Arc::clone(factory),
            (None, Some(_), _) => Arc::new(StdioFactory::new(cx)),
            (None, None, Some(url)) => Arc::new(HttpFactory::new(cx, url, caller.clone())),
            (None, None, None) => return Err(unbound()),
        };
        let session = Arc::new(Session::new(cx, caller, factory));
        sessions.by_credentials.insert(key, Arc::clone(&session));
        sessions.dialled = url.cloned();
        Ok(session)
    }

    pub(super) async fn close(&self) {
        let sessions = std::mem::take(&mut self.sessions().by_credentials);
        futures::future::join_all(sessions.values().map(|session| session.close())).await;
    }

    fn dialled(&self) -> Option<Url> {
        self.sessions().dialled.clone()
    }

    fn sessions(&self) -> MutexGuard<'_, Sessions> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn unbound() -> Error {
    Error::new(ErrorCode::Unbound, "a saved tool list names no server")
        .with_help("set `base_url` to the server's MCP endpoint")
}

/// These headers carry the session and mirror the message, so only the client writes them.
fn refuse_protocol_headers(credentials: &Credentials) -> Result<()> {
    let is_reserved = |name: &String| {
        name.starts_with("mcp-") || ["accept", "content-type", "last-event-id"].contains(&&**name)
    };
    match credentials.header_names().map(canonical_header).find(is_reserved) {
        Some(name) => {
            let message = format!("the `{name}` header cannot be configured for an MCP source");
            Err(Error::new(ErrorCode::InvalidConfig, message).with_help("remove it"))
        }
        None => Ok(()),
    }
}
