//! What operators see: Prometheus metrics and log events. Neither holds a value that a caller or
//! an upstream chose.

use std::time::Duration;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use sr_model::Error;
use sr_runtime::{Principal, Router, Run};

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    refusals: Family<Labels<1>, Counter>,
    sources: Family<Labels<1>, Gauge>,
    under_way: Gauge,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("schemarouter"),
            calls: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.001, 4.0, 9))
            }),
            refusals: Family::default(),
            sources: Family::default(),
            under_way: Gauge::default(),
        };
        let Self { registry, calls, durations, refusals, sources, under_way } = &mut metrics;
        registry.register("calls", "Calls by source and by `ok` or error code", calls.clone());
        registry.register("call_duration_seconds", "The time that calls took", durations.clone());
        registry.register(
            "http_refusals",
            "HTTP requests turned away, by status",
            refusals.clone(),
        );
        registry.register("source_up", "Whether a source has been imported", sources.clone());
        registry.register("requests_in_flight", "Requests under way", under_way.clone());
        metrics
    }

    pub(crate) fn record(
        &self,
        router: &Router,
        run: &Run,
        route: &str,
        error: Option<&Error>,
        duration: Duration,
    ) {
        // A route that does not exist is the caller's own text, and must not become a label.
        let (source, endpoint) = route.split_once('.').unwrap_or_default();
        let exists =
            error.is_none() || router.tool(source).is_ok_and(|t| t.endpoint(endpoint).is_some());
        let (source, route) = if exists { (source, route) } else { ("", "") };
        let code = error.map_or_else(|| "ok".to_owned(), |error| error.code().to_string());

        let duration_ms = duration.as_secs_f64() * 1e3;
        let principal = || run.view().principal().map(Principal::pseudonym);
        match error.map(Error::outcome) {
            None => {
                tracing::debug!(route, run = run.id(), principal = principal(), duration_ms, "call")
            }
            Some(outcome) => {
                let (run, principal) = (run.id(), principal());
                tracing::info!(route, run, principal, duration_ms, code, %outcome, "call failed");
            }
        }
        self.calls.get_or_create(&[("source", source.to_owned()), ("code", code)]).inc();
        self.durations
            .get_or_create(&[("source", source.to_owned())])
            .observe(duration.as_secs_f64());
    }

    pub(crate) fn refused(&self, status: u16, reason: &str) {
        tracing::info!(status, reason, "request refused");
        self.refusals.get_or_create(&[("status", status.to_string())]).inc();
    }

    /// In the OpenMetrics text format.
    pub(crate) fn render(&self, router: &Router, under_way: usize) -> String {
        self.under_way.set(under_way.try_into().unwrap_or(i64::MAX));
        self.sources.clear();
        let up = router.tools().into_iter().map(|tool| (tool.name().to_owned(), 1));
        for (source, state) in up.chain(router.failures().into_iter().map(|(name, _)| (name, 0))) {
            self.sources.get_or_create(&[("source", source)]).set(state);
        }
        let mut page = String::new();
        text::encode(&mut page, &self.registry).map(|()| page).unwrap_or_default()
    }
}
