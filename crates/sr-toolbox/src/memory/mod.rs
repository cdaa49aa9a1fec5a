//! The stores of a single process.

mod approvals;
mod counters;
mod results;

use std::fmt;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Parked calls, counters and cut results in memory.
///
/// It parks calls up to the [`ParkingLimit`](sr_ports::stores::ParkingLimit)s, and forgets the
/// oldest results beyond 64 MiB for one principal or 256 MiB in all.
#[derive(Default)]
pub struct MemoryStore {
    approvals: Mutex<approvals::Approvals>,
    counters: Mutex<counters::Counters>,
    results: Mutex<results::Results>,
}

#[derive(Clone, Copy)]
struct Lifetime(Instant, Duration);

impl Lifetime {
    fn starting_now(length: Duration) -> Self {
        Self(Instant::now(), length)
    }

    fn left(self) -> Duration {
        self.1.saturating_sub(self.0.elapsed())
    }

    fn is_over(self) -> bool {
        self.left().is_zero()
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").finish_non_exhaustive()
    }
}
