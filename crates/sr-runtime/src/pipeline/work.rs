//! Keeps work that grows with a value's size off the async workers.

use std::time::{Duration, Instant};

use sr_model::{Error, ErrorCode, Result};
use sr_ports::BoxFuture;
use sr_schema::Deadline;

use super::ActiveCall;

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

/// Runs `work` on a thread that may block. Without a Tokio runtime there is no worker to spare.
pub(super) async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let Ok(runtime) = tokio::runtime::Handle::try_current() else { return work() };
    runtime.spawn_blocking(work).await.unwrap_or_else(|stopped| match stopped.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(_) => Err(Error::new(ErrorCode::Cancelled, "the runtime is shutting down")),
    })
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
