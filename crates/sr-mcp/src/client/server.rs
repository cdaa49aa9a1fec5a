//! The sessions of one source.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sr_http::Context;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_transport::{Credentials, canonical_header};

use super::caller::Caller;
use super::factory::ClientFactory;
use super::http::HttpFactory;
use super::session::Session;
use super::stdio::StdioFactory;

/// Discovery and calls share a session, unless credentials differ by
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
    pub(super) fn through(factory: Arc<dyn ClientFactory>) -> Self {
        Self { factory: Some(factory), sessions: Mutex::default() }
    }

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
            (None, Some(_), _) => Arc::new(StdioFactory::new(cx)?),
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

    pub(super) fn dialled(&self) -> Option<Url> {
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
