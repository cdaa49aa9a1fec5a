//! An exporter under given variables, what its collector received, and what it logged.

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use flate2::read::GzDecoder;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message;
use sr_demo::{Mock, Reply, Request};
use sr_otel::{Exporter, OtelSettings};
use sr_ports::events::{Event, EventKind};
use tracing::subscriber::DefaultGuard;

pub(crate) const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";

pub(crate) fn collector() -> Mock {
    Mock::serving(|_| Reply::status(200)).unwrap()
}

pub(crate) fn settings(collector: &Mock) -> OtelSettings {
    OtelSettings::new(collector.url("/").parse().unwrap())
}

pub(crate) fn start(settings: Option<&OtelSettings>, given: &[(&str, &str)]) -> Option<Exporter> {
    let variable = |name: &str| given.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    Exporter::with_variables(settings, variable).unwrap()
}

/// The event that makes the span of a run.
pub(crate) fn finished(run: u128) -> Event {
    Event::new(format!("{run:032x}"), 2, EventKind::RunFinished { duration_ms: 1.0 })
}

pub(crate) fn decoded(request: &Request) -> ResourceSpans {
    let mut body = request.body.to_vec();
    if request.header("content-encoding") == Some("gzip") {
        body.clear();
        GzDecoder::new(&request.body[..]).read_to_end(&mut body).unwrap();
    }
    ExportTraceServiceRequest::decode(&body[..]).unwrap().resource_spans.remove(0)
}

pub(crate) fn spans(collector: &Mock) -> Vec<Span> {
    let batches = collector.take_requests();
    batches.iter().flat_map(|it| decoded(it).scope_spans).flat_map(|it| it.spans).collect()
}

/// The deadline only turns a hang into a failure.
pub(crate) async fn until(holds: impl Fn() -> bool) {
    let polling = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), polling).await.unwrap();
}

/// The warnings of this thread, on which a test's runtime also runs the exporter.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<u8>>>);

impl Log {
    pub(crate) fn start() -> (Self, DefaultGuard) {
        // While a process has one subscriber only, a thread without it would silence a line for all.
        let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry());
        let log = Self::default();
        let writer = log.clone();
        let subscriber = tracing_subscriber::fmt().with_writer(move || writer.clone()).finish();
        (log, tracing::subscriber::set_default(subscriber))
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unwrap()).into_owned()
    }
}

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
