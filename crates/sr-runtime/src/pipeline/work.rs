//! Keeps work that grows with a value's size off the async workers.

use std::time::{Duration, Instant};

use sr_model::{ErrorCode, Result};
use sr_ports::BoxFuture;
use sr_schema::Deadline;

use super::ActiveCall;
pub(super) use crate::threads::on_thread;

/// A value up to this size is tried where it is: handing it to a thread would cost more.
pub(super) const SMALL_BYTES: usize = 32 << 10;
/// How long such a try may take before the work is started again on a thread.
const INLINE_TIME: Duration = Duration::from_millis(2);
/// How long one value may take, whatever time its run has left.
const LONGEST: Duration = Duration::from_secs(30);

/// Tries `work` at once. `None` means that it is too slow for that.
pub(super) fn inline<T>(work: impl FnOnce(&Deadline) -> Result<T>) -> Option<Result<T>> {
    let done = work(&Deadline::new(Some(Instant::now() + INLINE_TIME)));
    Some(done).filter(|done| !matches!(done, Err(error) if error.code() == ErrorCode::Timeout))
}

impl ActiveCall<'_> {
    /// Runs `work` on a thread. It is told to stop when time is up or the caller has gone.
    pub(super) fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Deadline) -> Result<T> + Send + 'static,
    ) -> BoxFuture<'_, Result<T>> {
        Box::pin(async {
            let guard = CancelOnDrop(Deadline::new(Some(Instant::now() + LONGEST)));
            let deadline = guard.0.clone();
            self.until_deadline(on_thread(move || work(&deadline))).await?
        })
    }
}

/// Cancels a deadline when the future that holds it is dropped.
pub(super) struct CancelOnDrop(pub(super) Deadline);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
