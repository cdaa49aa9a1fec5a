//! Hands slow work to a thread, so that it holds up no call.

use sr_model::{Error, ErrorCode, Result};

/// Runs `work` on a thread that may block. Without a Tokio runtime there is no worker to spare.
pub(crate) async fn on_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let Ok(runtime) = tokio::runtime::Handle::try_current() else { return work() };
    runtime.spawn_blocking(work).await.unwrap_or_else(|stopped| match stopped.try_into_panic() {
        Ok(panic) => std::panic::resume_unwind(panic),
        Err(_) => Err(Error::new(ErrorCode::Cancelled, "the runtime is shutting down")),
    })
}
