//! Numbers a run's events and hands them to the sinks. Without a sink it builds none.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use serde_json::Value;
use sr_policy::Principal;
use sr_ports::events::{Event, EventKind, EventSink};
use sr_ports::{TraceParent, attempt_span_id};

/// Where events go, and whether they carry data.
#[derive(Default)]
pub(crate) struct Sinks {
    pub(crate) list: Vec<Arc<dyn EventSink>>,
    pub(crate) include_payloads: bool,
}

/// The events of one run. Dropping it ends the run.
pub(crate) struct Trace {
    sinks: Option<Arc<Sinks>>,
    id: OnceLock<String>,
    /// The caller's span. It never becomes the id, which a caller must not be able to choose.
    parent: Option<TraceParent>,
    started: Instant,
    emitted: Mutex<u64>,
}

/// The call that an event belongs to.
#[derive(Clone, Copy, Default)]
pub(crate) struct About<'a> {
    pub(crate) call: Option<u64>,
    pub(crate) route: Option<&'a str>,
}

impl Trace {
    pub(crate) fn start(
        sinks: &Arc<Sinks>,
        principal: Option<&Principal>,
        metadata: BTreeMap<String, String>,
        parent: Option<TraceParent>,
    ) -> Self {
        let sinks = (!sinks.list.is_empty()).then(|| Arc::clone(sinks));
        let (id, emitted) = Default::default();
        let trace = Self { sinks, id, parent, started: Instant::now(), emitted };
        let started = || EventKind::RunStarted { principal: principal.map(Principal::pseudonym) };
        trace.send(started, |event, _| event.metadata = metadata);
        trace
    }

    pub(crate) fn id(&self) -> &str {
        self.id.get_or_init(|| format!("{:032x}", fastrand::u128(1..)))
    }

    /// What a source is told: the attempt's span, or the caller's own if no sink exports spans.
    pub(crate) fn outgoing(&self, call: u64, attempt: u32) -> Option<TraceParent> {
        let own = self.sinks.as_ref().and_then(|sinks| {
            let run = u128::from_str_radix(self.id(), 16).ok()?;
            let is_sampled =
                sinks.list.iter().filter_map(|it| it.samples(run, self.parent)).max()?;
            let trace = self.parent.map_or(run, TraceParent::trace);
            TraceParent::new(trace, attempt_span_id(run, call, attempt), is_sampled)
        });
        own.or(self.parent)
    }

    /// Builds a payload for a later event, if anybody will get it.
    pub(crate) fn payload(&self, build: impl FnOnce() -> Value) -> Option<Value> {
        self.sinks.as_ref().filter(|sinks| sinks.include_payloads).map(|_| build())
    }

    pub(crate) fn emit(
        &self,
        about: About<'_>,
        kind: impl FnOnce() -> EventKind,
        payload: impl FnOnce() -> Option<Value>,
    ) {
        self.send(kind, |event, sinks| {
            event.call = about.call;
            event.route = about.route.map(str::to_owned);
            event.payload = sinks.include_payloads.then(payload).flatten();
        });
    }

    fn send(&self, kind: impl FnOnce() -> EventKind, fill: impl FnOnce(&mut Event, &Sinks)) {
        let Some(sinks) = &self.sinks else { return };
        let mut event = Event::new(self.id(), 0, kind());
        event.trace_parent = self.parent;
        fill(&mut event, sinks);
        // Held while emitting, so that sinks see concurrent calls' events in numbered order.
        let mut emitted = self.emitted.lock().unwrap_or_else(PoisonError::into_inner);
        *emitted += 1;
        event.number = *emitted;
        sinks.list.iter().for_each(|sink| sink.emit(&event));
    }
}

impl Drop for Trace {
    fn drop(&mut self) {
        self.send(|| EventKind::RunFinished { duration_ms: elapsed_ms(self.started) }, |_, _| {});
    }
}

pub(crate) fn elapsed_ms(since: Instant) -> f64 {
    since.elapsed().as_micros() as f64 / 1000.0
}
