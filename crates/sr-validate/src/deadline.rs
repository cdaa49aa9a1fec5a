//! When long work must stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use sr_model::{Error, ErrorCode, Result};

/// The time by which a call must end, and whether its caller has gone. Clones share the latter.
///
/// Async work is stopped by dropping it. Work on another thread asks [`Deadline::check`].
#[derive(Clone, Debug, Default)]
pub struct Deadline {
    at: Option<Instant>,
    cancelled: Arc<AtomicBool>,
}

impl Deadline {
    /// Ends at this time, or only when it is cancelled.
    pub fn new(at: Option<Instant>) -> Self {
        Self { at, cancelled: Arc::default() }
    }

    /// The time, if there is one.
    pub fn at(&self) -> Option<Instant> {
        self.at
    }

    /// Tells whoever holds a clone that the result is no longer wanted.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails with `timeout` once the time has passed or the call was cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorCode::Timeout, "the call was cancelled"));
        }
        if self.at.is_some_and(|at| at <= Instant::now()) {
            return Err(Error::new(ErrorCode::Timeout, "the call ran out of time"));
        }
        Ok(())
    }

    /// Like [`Deadline::check`], before a step that cannot be interrupted and may be slow.
    pub(crate) fn check_ample(&self) -> Result<()> {
        const AMPLE: Duration = Duration::from_millis(50);
        if self.at.is_some_and(|at| at <= Instant::now() + AMPLE) {
            return Err(Error::new(ErrorCode::Timeout, "the call is about to run out of time"));
        }
        self.check()
    }
}
