//! Replies that callers have not read yet. While they take too much memory, those callers' calls
//! are not sent, so that replies cannot pile up faster than a server drops them.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use sr_model::{Error, ErrorCode, Result};
use sr_runtime::Principal;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use crate::Toolbox;
use crate::quota::ByPrincipal;

#[derive(Default)]
pub(crate) struct Backlog {
    total: AtomicUsize,
    by_principal: ByPrincipal<AtomicUsize>,
    shrunk: Notify,
}

/// The reply that one connection still holds. It counts until this is dropped.
#[must_use]
pub struct UnreadReply {
    backlog: Arc<Backlog>,
    of_principal: Arc<AtomicUsize>,
    bytes: usize,
}

impl Toolbox {
    /// Lets a server count the replies that wait to be read on a connection of `principal`.
    /// While all such replies take more than `max_held_bytes`, the calls of whoever has one wait.
    pub fn unread_reply(&self, principal: Option<&Principal>) -> UnreadReply {
        let backlog = Arc::clone(&self.0.lasting.backlog);
        let of_principal = backlog.by_principal.get(principal, AtomicUsize::default);
        UnreadReply { backlog, of_principal, bytes: 0 }
    }
}

impl Backlog {
    pub(crate) fn has_room(&self, principal: Option<&Principal>, max_bytes: usize) -> bool {
        self.total.load(SeqCst) <= max_bytes
            || self.by_principal.get(principal, AtomicUsize::default).load(SeqCst) == 0
    }

    pub(crate) async fn wait_for_room(
        &self,
        principal: Option<&Principal>,
        max_bytes: usize,
        deadline: Instant,
    ) -> Result<()> {
        loop {
            let shrunk = pin!(self.shrunk.notified());
            if self.has_room(principal, max_bytes) {
                return Ok(());
            }
            timeout_at(deadline, shrunk).await.map_err(|_| {
                let message = "earlier replies have not been read (`gateway.max_held_bytes`)";
                Error::new(ErrorCode::BudgetExceeded, message).with_help("try again later")
            })?;
        }
    }
}

impl UnreadReply {
    /// Says how much memory the reply takes now.
    pub fn set_bytes(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        for count in [&self.backlog.total, &self.of_principal] {
            count.fetch_add(bytes.wrapping_sub(before), SeqCst);
        }
        if bytes < before {
            self.backlog.shrunk.notify_waiters();
        }
    }
}

impl Drop for UnreadReply {
    fn drop(&mut self) {
        self.set_bytes(0);
    }
}

impl std::fmt::Debug for UnreadReply {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UnreadReply").field("bytes", &self.bytes).finish_non_exhaustive()
    }
}
