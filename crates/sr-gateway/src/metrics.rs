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
    calls: Family<Labels<2>, Counter>,
    durations: Family<Labels<1>, Histogram, fn() -> Histogram>,
    refusals: Family<Labels<1>, Counter>,
    reload_failures: Counter,
    last_reload_ok: Gauge,
    of_router: [RouterCounter; 3],
}

/// What is read anew for each page.
pub(crate) struct Readings {
    pub(crate) services: Vec<(&'static str, bool)>,
    /// `None` while their store is away.
    pub(crate) parked_calls: Option<u64>,
    pub(crate) under_way: usize,
}

impl Metrics {
    pub(crate) fn new() -> Self {
        Self {
            calls: Family::default(),
            durations: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.001, 4.0, 9))
            }),
            refusals: Family::default(),
            reload_failures: Counter::default(),
            last_reload_ok: gauge(1),
            of_router: [
                RouterCounter::new("audit_failures", "Audit records that were lost", |router| {
                    router.audit_status().map_or(0, |status| status.failed)
                }),
                RouterCounter::new(
                    "lost_events",
                    "Events and spans that were lost",
                    Router::lost_events,
                ),
                RouterCounter::new(
                    "refresh_failures",
                    "Failed attempts to read a source again",
                    Router::failed_refreshes,
                ),
            ],
        }
    }

    pub(crate) fn record(&self, call: &CallReport<'_>) {
        let code = match call.error {
            None => "ok".to_owned(),
            Some(_) if call.is_outage => "outage".to_owned(),
            Some(code) => code.to_string(),
        };
        let source = [("source", call.source.to_owned())];
        self.durations.get_or_create(&source).observe(call.duration.as_secs_f64());
        let [source] = source;
        self.calls.get_or_create(&[source, ("code", code)]).inc();
    }

    /// Keeps counters from starting again at a reload.
    pub(crate) fn change_router(&self, earlier: &Router, next: &Router) {
        for counter in &self.of_router {
            let difference = (counter.read)(earlier).wrapping_sub((counter.read)(next));
            counter.offset.fetch_add(difference, Relaxed);
        }
    }

    pub(crate) fn reloaded(&self, has_worked: bool) {
        self.last_reload_ok.set(has_worked.into());
        self.reload_failures.inc_by((!has_worked).into());
    }

    pub(crate) fn refused(&self, status: u16, reason: &str) {
        tracing::info!(status, reason, "request refused");
        self.refusals.get_or_create(&[("status", status.to_string())]).inc();
    }

    /// In the OpenMetrics text format.
    pub(crate) fn render(&self, router: &Router, readings: &Readings) -> String {
        let mut all = Registry::with_prefix("schemarouter");
        all.register(
            "calls",
            "Calls by source and by `ok`, `outage` or error code",
            self.calls.clone(),
        );
        all.register("call_duration_seconds", "The time that calls took", self.durations.clone());
        all.register(
            "http_refusals",
            "HTTP requests turned away, by status",
            self.refusals.clone(),
        );
        all.register("requests_in_flight", "Requests under way", gauge(readings.under_way));
        all.register("reload_failures", "Reloads that failed", self.reload_failures.clone());
        all.register(
            "last_reload_ok",
            "Whether the last reload worked",
            self.last_reload_ok.clone(),
        );
        for RouterCounter { name, help, read, offset } in &self.of_router {
            let counter = <Counter>::default();
            counter.inc_by(offset.load(Relaxed).wrapping_add(read(router)));
            all.register(*name, *help, counter);
        }
        if let Some(count) = readings.parked_calls {
            all.register("parked_calls", "Calls that wait for a person's answer", gauge(count));
        }
        let services = flags("service", readings.services.iter().copied());
        all.register("service_up", "Whether a service behind the gateway answers", services);

        let (tools, failures, drift) = (router.tools(), router.failures(), router.drift());
        let names = || tools.iter().map(|tool| tool.name());
        let failed = failures.iter().map(|(name, _)| (name.as_str(), false));
        let imported = flags("source", names().map(|name| (name, true)).chain(failed));
        all.register("source_up", "Whether a source has been imported", imported);
        let waiting = names().map(|name| (name, drift.iter().any(|it| it.tool == name)));
        all.register(
            "drift_pending",
            "Whether a change waits to be accepted",
            flags("source", waiting),
        );

        let mut page = String::new();
        text::encode(&mut page, &all).map(|()| page).unwrap_or_default()
    }
}

fn gauge(value: impl TryInto<i64>) -> Gauge {
    let gauge = Gauge::default();
    gauge.set(value.try_into().unwrap_or(i64::MAX));
    gauge
}

/// A gauge of 0 or 1 for each name.
fn flags<'a>(
    label: &'static str,
    states: impl Iterator<Item = (&'a str, bool)>,
) -> Family<Labels<1>, Gauge> {
    let family = Family::<_, Gauge>::default();
    for (name, is_set) in states {
        family.get_or_create(&[(label, name.to_owned())]).set(is_set.into());
    }
    family
}

/// A count that a router keeps.
struct RouterCounter {
    name: &'static str,
    help: &'static str,
    read: fn(&Router) -> u64,
    /// What turns the count of the present router into the count of all routers so far.
    offset: AtomicU64,
}

impl RouterCounter {
    fn new(name: &'static str, help: &'static str, read: fn(&Router) -> u64) -> Self {
        Self { name, help, read, offset: AtomicU64::new(0) }
    }
}
