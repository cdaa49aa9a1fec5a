//! Use that is counted against limits.

use std::time::Duration;

use futures::future::BoxFuture;
use sr_model::Result;

/// Counts use against limits.
pub trait CounterStore: Send + Sync {
    /// Adds every charge to its counter, or none of them when any would pass its limit.
    /// The keys of one request are distinct.
    fn charge<'a>(&'a self, charges: &'a [Charge]) -> BoxFuture<'a, Result<Charged>>;
}

/// An amount to add to one counter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charge {
    /// The counter's name.
    pub key: String,
    /// How much to add.
    pub amount: u64,
    /// The highest value that the counter may reach.
    pub limit: u64,
    /// The counter returns to zero this long after the first charge that it accepted.
    pub window: Duration,
}

impl Charge {
    /// Adds `amount` to the counter `key`, which may reach `limit` in each `window`.
    pub fn new(key: impl Into<String>, amount: u64, limit: u64, window: Duration) -> Self {
        Self { key: key.into(), amount, limit, window }
    }
}

/// What became of a set of charges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Charged {
    /// All were added.
    Accepted,
    /// None was added.
    Refused {
        /// The position of the first charge that did not fit.
        index: usize,
        /// The time until its counter returns to zero: the whole window if it is at zero now.
        retry_after: Duration,
    },
}
