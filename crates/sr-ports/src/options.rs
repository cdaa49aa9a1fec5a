//! What trusted configuration says about one tool, whatever its protocol.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use serde::Deserialize;
use sr_change::Amendment;
pub use sr_paging::{Declared, PagingOptions};
use sr_policy::Pin;
use sr_schema::{ResponseMode, ValidationSettings};

/// The settings that the router applies to a source's contract and to calls of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ToolOptions {
    /// Globs on endpoint names. When there are any, other endpoints are left out.
    pub include: Vec<String>,
    /// Globs on the names of endpoints to leave out.
    pub exclude: Vec<String>,
    /// Globs on the names of unclassified endpoints that only read.
    pub read_only: Vec<String>,
    /// Effects and field knowledge that the source left out.
    pub amend: Amendment,
    /// Arguments that callers can neither see nor set, by name.
    pub pin: BTreeMap<String, Pin>,
    /// The ids of output fields that nobody sees.
    pub hide: Vec<String>,
    /// What a result that violates its schema leads to.
    pub responses: ResponseMode,
    /// Bounds on schemas, and whether keywords that cannot be evaluated are tolerated.
    pub validation: ValidationSettings,
    /// How its lists are paged, and how much of one is fetched.
    pub paging: PagingOptions,
    /// Whether and how failed attempts are repeated.
    pub retry: Retry,
    /// How the source is kept up to date. Without it, nothing refreshes by itself.
    pub watch: Option<WatchOptions>,
    /// Whether its calls carry a W3C `traceparent`.
    pub forward_traceparent: bool,
}

/// When a failed attempt is repeated. By default, never.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Retry {
    /// The most attempts for one call, the first included.
    pub attempts: NonZeroU32,
    /// The longest wait before the first retry. It doubles with each further one.
    pub backoff_ms: u64,
    /// The longest wait of all. An upstream that asks for a longer one is not tried again.
    pub max_backoff_ms: u64,
    /// Whether endpoints that are not read-only are retried too, so that they may apply twice.
    pub writes: bool,
}

impl Retry {
    /// Tries a read-only call up to `attempts` times, and at least once.
    pub fn attempts(attempts: u32) -> Self {
        Self { attempts: NonZeroU32::new(attempts).unwrap_or(NonZeroU32::MIN), ..Self::default() }
    }
}

impl Default for Retry {
    fn default() -> Self {
        Self { attempts: NonZeroU32::MIN, backoff_ms: 200, max_backoff_ms: 30_000, writes: false }
    }
}

/// How a source is refreshed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WatchOptions {
    /// The time between refreshes; 300 seconds when absent.
    pub interval_seconds: Option<NonZeroU64>,
    /// The changes that take effect without being accepted.
    pub apply: AutoApply,
}

impl WatchOptions {
    /// The time between refreshes.
    pub fn interval(&self) -> Duration {
        Duration::from_secs(self.interval_seconds.map_or(300, NonZeroU64::get))
    }
}

/// The gravest change to a source that takes effect without being accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AutoApply {
    /// Only changes that no caller can be harmed by.
    #[default]
    Compatible,
    /// Also new text that a model reads, and new read-only endpoints.
    Review,
}
