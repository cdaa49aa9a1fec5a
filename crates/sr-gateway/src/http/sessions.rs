//! Who owns each session of the protocol's earlier revisions.

use std::cmp::Reverse;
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

    /// Whether there is room for one more, if need be after closing others.
    pub(super) async fn make_room(&self, principal: Option<&Principal>, most: usize) -> bool {
        for id in self.evict(principal.map(Principal::subject), most) {
            let _ = self.manager.close_session(&id.into()).await;
        }
        locked(&self.by_id).len() < most
    }

    /// When there is no room, takes out the idle sessions. If there are none, a principal who has
    /// more than `subject` would have gives up the one that they used longest ago.
    fn evict(&self, subject: Option<&str>, most: usize) -> Vec<String> {
        let mut by_id = locked(&self.by_id);
        if by_id.len() < most {
            return Vec::new();
        }
        let idle = by_id.iter().filter(|(_, session)| session.used.elapsed() > IDLE);
        let mut ids: Vec<_> = idle.map(|(id, _)| id.clone()).collect();
        if ids.is_empty() {
            let mut counts = HashMap::<_, usize>::new();
            by_id.values().for_each(|it| *counts.entry(it.subject.as_deref()).or_default() += 1);
            let count = |subject| counts.get(&subject).copied().unwrap_or(0);
            let sessions =
                by_id.iter().map(|(id, it)| (count(it.subject.as_deref()), Reverse(it.used), id));
            let spare = sessions.max().filter(|(held, ..)| *held > count(subject) + 1);
            ids.extend(spare.map(|(.., id)| id.clone()));
        }
        ids.iter().for_each(|id| drop(by_id.remove(id)));
        ids
    }
}
