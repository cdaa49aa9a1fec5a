//! The sessions of one source.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sr_model::{Error, ErrorCode, Result, Url};
use sr_source::Context;
use sr_transport::{Credentials, canonical_header};

use super::factory::ClientFactory;
use super::http::HttpFactory;
use super::session::Session;
use super::stdio::StdioFactory;

/// Beyond this many sessions, those of callers with tokens of their own are closed when idle.
const MAX_SESSIONS: usize = 1024;

/// Discovery and calls share a session, unless credentials differ by
/// principal: a server ties a session to whoever opened it.
#[derive(Default)]
pub(super) struct Server {
    pub(super) factory: Option<Arc<dyn ClientFactory>>,
    sessions: Mutex<Sessions>,
}

#[derive(Default)]
struct Sessions {
    by_credentials: HashMap<Holder, Arc<Session>>,
    dialled: Option<Url>,
}

/// Whose a session is, by the address of something that the session keeps alive.
#[derive(Eq, Hash, PartialEq)]
enum Holder {
    /// Credentials of the source's context.
    Configured(usize),
    /// One caller's source of tokens.
    Personal(usize),
}

impl Server {
    pub(super) fn through(factory: Arc<dyn ClientFactory>) -> Self {
        Self { factory: Some(factory), sessions: Mutex::default() }
    }

    pub(super) fn session<'a>(
        &self,
        cx: &'a Context,
        url: Option<&Url>,
        mut credentials: Cow<'a, Credentials>,
    ) -> Result<Arc<Session>> {
        if self.factory.is_some() || cx.settings().command.is_some() {
            credentials = Cow::Borrowed(cx.discovery_credentials());
        }
        let key = match &credentials {
            Cow::Borrowed(shared) => Holder::Configured(std::ptr::from_ref(*shared).addr()),
            Cow::Owned(own) => {
                Holder::Personal(Arc::as_ptr(own.token_source().ok_or_else(unbound)?).addr())
            }
        };
        let mut sessions = self.sessions();
        if let Some(session) = sessions.by_credentials.get(&key) {
            return Ok(Arc::clone(session));
        }
        refuse_protocol_headers(&credentials)?;
        if sessions.by_credentials.len() >= MAX_SESSIONS {
            sessions.by_credentials.retain(|holder, session| {
                matches!(holder, Holder::Configured(_)) || Arc::strong_count(session) > 1
            });
        }
        let credentials = Arc::new(credentials.into_owned());
        let factory: Arc<dyn ClientFactory> = match (&self.factory, &cx.settings().command, url) {
            (Some(factory), ..) => Arc::clone(factory),
            (None, Some(_), _) => Arc::new(StdioFactory::new(cx)?),
            (None, None, Some(url)) => {
                Arc::new(HttpFactory::new(cx, url, Arc::clone(&credentials)))
            }
            (None, None, None) => return Err(unbound()),
        };
        let session = Arc::new(Session::new(cx, credentials, factory));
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
