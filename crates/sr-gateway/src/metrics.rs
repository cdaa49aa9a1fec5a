//! Prometheus metrics. No label holds a value that a caller or an upstream chose.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use sr_runtime::Router;
use sr_toolbox::CallReport;

type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    refusals: Family<Labels<1>, Counter>,
    sources: Family<Labels<1>, Gauge>,
    under_way: Gauge,
    audit_failures: RouterCounter,
    lost_events: RouterCounter,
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
            audit_failures: RouterCounter::new(|router| {
                router.audit_status().map_or(0, |status| status.failed)
            }),
            lost_events: RouterCounter::new(Router::lost_events),
        };
        let Self {
            registry,
            calls,
            durations,
            refusals,
            sources,
            under_way,
            audit_failures,
            lost_events,
        } = &mut metrics;
        registry.register("calls", "Calls by source and by `ok` or error code", calls.clone());
        registry.register("call_duration_seconds", "The time that calls took", durations.clone());
        registry.register(
            "http_refusals",
            "HTTP requests turned away, by status",
            refusals.clone(),
        );
        registry.register("source_up", "Whether a source has been imported", sources.clone());
        registry.register("requests_in_flight", "Requests under way", under_way.clone());
        registry.register(
            "audit_failures",
            "Audit records that were lost",
            audit_failures.shown.clone(),
        );
        registry.register(
            "lost_events",
            "Events and spans that were lost",
            lost_events.shown.clone(),
        );
        metrics
    }

    pub(crate) fn record(&self, call: &CallReport<'_>) {
        let code = call.error.map_or_else(|| "ok".to_owned(), |code| code.to_string());
        let source = [("source", call.source.to_owned())];
        self.durations.get_or_create(&source).observe(call.duration.as_secs_f64());
        let [source] = source;
        self.calls.get_or_create(&[source, ("code", code)]).inc();
    }

    /// Keeps counters from starting again at a reload.
    pub(crate) fn change_router(&self, earlier: &Router, next: &Router) {
        for counter in [&self.audit_failures, &self.lost_events] {
            let difference = (counter.read)(earlier).wrapping_sub((counter.read)(next));
            counter.offset.fetch_add(difference, Relaxed);
        }
    }

    pub(crate) fn refused(&self, status: u16, reason: &str) {
        tracing::info!(status, reason, "request refused");
        self.refusals.get_or_create(&[("status", status.to_string())]).inc();
    }

    /// In the OpenMetrics text format.
    pub(crate) fn render(&self, router: &Router, under_way: usize) -> String {
        self.under_way.set(under_way.try_into().unwrap_or(i64::MAX));
        for RouterCounter { shown, read, offset } in [&self.audit_failures, &self.lost_events] {
            shown.inner().store(offset.load(Relaxed).wrapping_add(read(router)), Relaxed);
        }
        self.sources.clear();
        let up = router.tools().into_iter().map(|tool| (tool.name().to_owned(), 1));
        for (source, state) in up.chain(router.failures().into_iter().map(|(name, _)| (name, 0))) {
            self.sources.get_or_create(&[("source", source)]).set(state);
        }
        let mut page = String::new();
        text::encode(&mut page, &self.registry).map(|()| page).unwrap_or_default()
    }
}

/// A count that a router keeps.
struct RouterCounter {
    shown: Counter,
    read: fn(&Router) -> u64,
    /// What turns the count of the present router into the count of all routers so far.
    offset: AtomicU64,
}

impl RouterCounter {
    fn new(read: fn(&Router) -> u64) -> Self {
        Self { shown: Counter::default(), read, offset: AtomicU64::new(0) }
    }
}
