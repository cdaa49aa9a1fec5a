//! Who owns each session of the protocol's earlier revisions.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rmcp::transport::streamable_http_server::SessionManager;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use sr_runtime::Principal;

use crate::locked;

/// A session that has been unused for this long makes way when there is no room.
const IDLE: Duration = Duration::from_secs(30 * 60);

pub(super) struct Sessions {
    pub(super) manager: Arc<LocalSessionManager>,
    by_id: Mutex<HashMap<String, Session>>,
}

struct Session {
    subject: Option<String>,
    shows_forms: bool,
    used: Instant,
}

impl Sessions {
    pub(super) fn new() -> Self {
        // rmcp sees only some of a session's requests, so it cannot tell which are idle.
        let mut manager = LocalSessionManager::default();
        manager.session_config.keep_alive = None;
        Self { manager: Arc::new(manager), by_id: Mutex::default() }
    }

    /// Whether the session's host shows forms, or `None` if the principal has no such session.
    pub(super) fn resume(&self, id: &str, principal: Option<&Principal>) -> Option<bool> {
        let mut by_id = locked(&self.by_id);
        let is_owner = |session: &&mut Session| {
            session.subject.as_deref() == principal.map(Principal::subject)
        };
        let session = by_id.get_mut(id).filter(is_owner)?;
        session.used = Instant::now();
        Some(session.shows_forms)
    }

    pub(super) fn insert(&self, id: &str, principal: Option<&Principal>, shows_forms: bool) {
        let subject = principal.map(|principal| principal.subject().to_owned());
        locked(&self.by_id)
            .insert(id.to_owned(), Session { subject, shows_forms, used: Instant::now() });
    }

    pub(super) fn remove(&self, id: &str) {
        locked(&self.by_id).remove(id);
    }

    /// Whether there is room for one more, if need be after closing idle ones.
    pub(super) async fn make_room(&self, most: usize) -> bool {
        if locked(&self.by_id).len() >= most {
            let is_idle = |_: &String, session: &mut Session| session.used.elapsed() > IDLE;
            let idle: Vec<_> = locked(&self.by_id).extract_if(is_idle).collect();
            for (id, _) in idle {
                let _ = self.manager.close_session(&id.into()).await;
            }
        }
        locked(&self.by_id).len() < most
    }
}
