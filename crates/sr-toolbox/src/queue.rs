//! Each source has a queue of its own, so that one that stalls holds up no other. Principals take
//! turns in it, so that one with many calls holds up nobody for long.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use sr_model::{Error, ErrorCode, Result};
use sr_runtime::Principal;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;

use crate::backlog::Backlog;
use crate::quota::{ByPrincipal, LONGEST_WAIT};
use crate::{ToolboxSettings, locked};

pub(crate) struct Queues {
    by_source: Mutex<HashMap<String, Arc<Queue>>>,
    max_running: usize,
    max_waiting: usize,
    backlog: Arc<Backlog>,
    max_unread_bytes: usize,
}

struct Queue {
    running: Arc<Semaphore>,
    lines: ByPrincipal<Line>,
}

/// The waiting calls of one principal. Only the one in front asks for a place.
struct Line {
    room: Semaphore,
    front: tokio::sync::Mutex<()>,
}

impl Queues {
    pub(crate) fn new(settings: &ToolboxSettings, backlog: &Arc<Backlog>) -> Self {
        Self {
            by_source: Mutex::default(),
            max_running: settings.max_calls_per_source.get().into(),
            max_waiting: settings.max_queued_calls.into(),
            backlog: Arc::clone(backlog),
            max_unread_bytes: settings.max_held_bytes,
        }
    }

    pub(crate) fn has_size_of(&self, other: &Self) -> bool {
        let size = |it: &Self| (it.max_running, it.max_waiting, it.max_unread_bytes);
        size(self) == size(other)
    }

    /// A place among the calls that `source` is serving. A principal whose replies have piled up
    /// by then gives it to another, and waits for them to be read.
    pub(crate) async fn enter(
        &self,
        source: &str,
        principal: Option<&Principal>,
    ) -> Result<OwnedSemaphorePermit> {
        let mut deadline = None;
        loop {
            let place = self.place(source, principal).await?;
            if self.backlog.has_room(principal, self.max_unread_bytes) {
                return Ok(place);
            }
            drop(place);
            let until = *deadline.get_or_insert_with(|| Instant::now() + LONGEST_WAIT);
            Box::pin(self.backlog.wait_for_room(principal, self.max_unread_bytes, until)).await?;
        }
    }

    async fn place(
        &self,
        source: &str,
        principal: Option<&Principal>,
    ) -> Result<OwnedSemaphorePermit> {
        let queue = self.queue(source);
        if let Ok(place) = Arc::clone(&queue.running).try_acquire_owned() {
            return Ok(place);
        }
        let new = || Line { room: Semaphore::new(self.max_waiting), front: Default::default() };
        let line = queue.lines.get(principal, new);
        let wait = async {
            let _in_line = line.room.try_acquire().ok()?;
            let _in_front = line.front.lock().await;
            Arc::clone(&queue.running).acquire_owned().await.ok()
        };
        let place = Box::pin(tokio::time::timeout(LONGEST_WAIT, wait)).await;
        place.ok().flatten().ok_or_else(|| self.busy(source))
    }

    fn queue(&self, source: &str) -> Arc<Queue> {
        let mut queues = locked(&self.by_source);
        if let Some(queue) = queues.get(source) {
            return Arc::clone(queue);
        }
        let running = Arc::new(Semaphore::new(self.max_running));
        let queue = Arc::new(Queue { running, lines: ByPrincipal::default() });
        queues.insert(source.to_owned(), Arc::clone(&queue));
        queue
    }

    fn busy(&self, source: &str) -> Error {
        let (running, waiting) = (self.max_running, self.max_waiting);
        let message = format!(
            "`{source}` is busy: it takes {running} calls at once \
             (`gateway.max_calls_per_source`), and {waiting} more of each caller may wait \
             (`gateway.max_queued_calls`) for {LONGEST_WAIT:?}"
        );
        Error::new(ErrorCode::BudgetExceeded, message).with_help("try again later")
    }
}
