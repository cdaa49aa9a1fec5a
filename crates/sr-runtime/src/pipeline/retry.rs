//! Whether a failed attempt is repeated, and after how long.

use std::time::Duration;

use sr_model::{Effect, Error};
use sr_ports::options::Retry;

/// The wait before another attempt, now that attempt number `attempt` has failed with `error`.
/// `None` makes the failure final.
pub(crate) fn backoff(
    retry: &Retry,
    effect: Effect,
    attempt: u32,
    error: &Error,
) -> Option<Duration> {
    let repeatable = effect == Effect::ReadOnly || retry.writes;
    if !repeatable || !error.is_transient() || attempt >= retry.attempts.get() {
        return None;
    }
    let asked = error.retry_after().unwrap_or_default();
    if asked > Duration::from_millis(retry.max_backoff_ms) {
        return None;
    }
    let doubled = retry.backoff_ms.saturating_mul(2_u64.saturating_pow(attempt - 1));
    let ceiling = doubled.min(retry.max_backoff_ms);
    Some(Duration::from_millis(fastrand::u64(ceiling / 2..=ceiling)).max(asked))
}
