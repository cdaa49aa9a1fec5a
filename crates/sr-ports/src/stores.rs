//! State that outlives one call: parked approvals, counters and cut results.
//!
//! Each method is one atomic step, also when several processes share the store. A store that
//! cannot be reached returns an error, and its caller then refuses the call. Whatever has
//! expired behaves as if it had never been stored.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sr_model::Result;

/// Keeps calls that wait for a person's answer.
pub trait ApprovalStore: Send + Sync {
    /// Stores `call` and returns it. When a live call has the same digest, whatever its state,
    /// that one is returned and nothing changes.
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>>;

    /// Every live call, oldest first.
    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>>;

    /// Answers the call with this id. `false` means that no such call is waiting: it is unknown,
    /// expired or already answered.
    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>>;

    /// Removes the answered call with this digest and returns its answer, to exactly one of any
    /// number of concurrent callers. A call that still waits stays, and gives `None`.
    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>>;
}

/// A call that a rule wants approved. Its arguments are stored unredacted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParkedCall {
    /// The name under which a person answers it.
    pub id: String,
    /// Identifies the exact call: route, arguments, principal, fingerprint and binding.
    pub digest: String,
    /// The route that would be called.
    pub route: String,
    /// The subject of the principal who asked.
    pub subject: Option<String>,
    /// The caller's arguments.
    pub arguments: Value,
    /// When it was parked, in milliseconds since the Unix epoch.
    pub parked_at_ms: u64,
    /// When it lapses, answered or not, in milliseconds since the Unix epoch.
    pub expires_at_ms: u64,
    /// `None` while it waits.
    pub answer: Option<Answer>,
}

impl ParkedCall {
    /// A call that waits from now on, for `lifetime` at most.
    pub fn new(
        id: impl Into<String>,
        digest: impl Into<String>,
        route: impl Into<String>,
        arguments: Value,
        lifetime: Duration,
    ) -> Self {
        let parked_at_ms = now_ms();
        Self {
            id: id.into(),
            digest: digest.into(),
            route: route.into(),
            subject: None,
            arguments,
            parked_at_ms,
            expires_at_ms: parked_at_ms.saturating_add(milliseconds(lifetime)),
            answer: None,
        }
    }

    /// Records who asked.
    #[must_use]
    pub fn with_subject(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    /// The time until it lapses, which is zero once it has.
    pub fn time_left(&self) -> Duration {
        Duration::from_millis(self.expires_at_ms.saturating_sub(now_ms()))
    }
}

/// A person's answer to a parked call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    /// The call may run, once.
    Granted,
    /// The call may not run.
    Refused,
}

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

/// Keeps the rest of results that were too large to return at once.
pub trait ResultStore: Send + Sync {
    /// Keeps `value` under `key` for `lifetime`. A store that is full may forget it sooner.
    fn put<'a>(
        &'a self,
        key: &'a str,
        value: Vec<u8>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>>;

    /// The value under `key`, which stays stored.
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>>;
}

fn now_ms() -> u64 {
    milliseconds(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default())
}

fn milliseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}
