//! `notifications/cancelled`, for calls that rmcp does not know of.
//!
//! Hosts of one principal that have no session may use the same id at the same time. So a
//! notification only stops calls that have not been sent, which their hosts can safely repeat.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use rmcp::model::RequestId;
use serde::Deserialize;
use sr_runtime::Principal;
use tokio_util::sync::CancellationToken;

use crate::locked;
use crate::message::Message;

/// A principal's subject, a session and a request's id.
type Key = (Option<String>, Option<String>, RequestId);

#[derive(Clone, Default)]
pub(super) struct Cancellations(Arc<Mutex<HashMap<Key, Weak<Cancellable>>>>);

/// A call can be cancelled for as long as this is held.
pub(crate) struct Cancellable {
    token: CancellationToken,
    key: Key,
    all: Cancellations,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cancelled {
    request_id: RequestId,
}

impl Cancellations {
    /// Makes a call cancellable, or obeys a notification.
    pub(super) fn note(
        &self,
        message: &Message<'_>,
        principal: Option<&Principal>,
        session: Option<&str>,
    ) -> Option<Arc<Cancellable>> {
        let subject = principal.map(Principal::subject);
        let key = |id| (subject.map(String::from), session.map(String::from), id);
        if let Some(Cancelled { request_id }) = message.params("notifications/cancelled") {
            let call = locked(&self.0).remove(&key(request_id))?;
            call.upgrade()?.token.cancel();
            return None;
        }
        // These do no harm if they are sent after all, and are most of the traffic.
        let (id, _) = message.call().filter(|(_, params)| params.name != "read")?;
        let (key, mut calls) = (key(id.clone()), locked(&self.0));
        calls.get(&key).and_then(Weak::upgrade).or_else(|| {
            let (token, all) = (CancellationToken::new(), self.clone());
            let call = Arc::new(Cancellable { token, key: key.clone(), all });
            calls.insert(key, Arc::downgrade(&call));
            Some(call)
        })
    }
}

impl Cancellable {
    pub(crate) fn token(&self) -> CancellationToken {
        self.token.clone()
    }
}

impl Drop for Cancellable {
    fn drop(&mut self) {
        let mut calls = locked(&self.all.0);
        if calls.get(&self.key).is_some_and(|call| call.strong_count() == 0) {
            calls.remove(&self.key);
        }
    }
}
