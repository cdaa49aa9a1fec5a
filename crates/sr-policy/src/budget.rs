//! What one run may spend.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};
use sr_model::Endpoint;

/// The limits of one run. The default has none.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub(crate) max_calls: Option<u64>,
    pub(crate) max_calls_per_tool: Option<u64>,
    pub(crate) max_attempts: Option<u64>,
    pub(crate) max_remote_attempts: Option<u64>,
    pub(crate) max_cost: Option<u64>,
    #[serde(rename = "max_seconds", deserialize_with = "seconds")]
    pub(crate) max_time: Option<Duration>,
    pub(crate) costs: BTreeMap<String, u64>,
}

impl Budget {
    /// Bounds calls. A call that is retried counts once.
    #[must_use]
    pub fn max_calls(self, limit: u64) -> Self {
        Self { max_calls: Some(limit), ..self }
    }

    /// Bounds the calls to any one tool.
    #[must_use]
    pub fn max_calls_per_tool(self, limit: u64) -> Self {
        Self { max_calls_per_tool: Some(limit), ..self }
    }

    /// Bounds attempts, retries included.
    #[must_use]
    pub fn max_attempts(self, limit: u64) -> Self {
        Self { max_attempts: Some(limit), ..self }
    }

    /// Bounds the attempts that leave this process.
    #[must_use]
    pub fn max_remote_attempts(self, limit: u64) -> Self {
        Self { max_remote_attempts: Some(limit), ..self }
    }

    /// Bounds the summed [cost](Self::cost) of all attempts.
    #[must_use]
    pub fn max_cost(self, limit: u64) -> Self {
        Self { max_cost: Some(limit), ..self }
    }

    /// Bounds the time from the run's start, with backoff, approvals and hooks.
    #[must_use]
    pub fn max_time(self, limit: Duration) -> Self {
        Self { max_time: Some(limit), ..self }
    }

    /// Prices each attempt at a route, or at every route of a tool, in units of your choice.
    /// A route's price beats its tool's, and an attempt with neither costs 1.
    #[must_use]
    pub fn cost(mut self, route_or_tool: impl Into<String>, units: u64) -> Self {
        self.costs.insert(route_or_tool.into(), units);
        self
    }

    /// The routes and tools that have a price.
    pub fn priced(&self) -> impl Iterator<Item = &str> {
        self.costs.keys().map(String::as_str)
    }

    pub(crate) fn price(&self, endpoint: &Endpoint) -> u64 {
        let names = [endpoint.route(), endpoint.tool().name()];
        names.into_iter().find_map(|name| self.costs.get(name).copied()).unwrap_or(1)
    }
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    Duration::try_from_secs_f64(f64::deserialize(deserializer)?)
        .map(Some)
        .map_err(de::Error::custom)
}
