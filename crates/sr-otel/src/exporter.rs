//! Batches spans and posts them to a collector.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{mem, time::Duration};

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest,
    common::v1::InstrumentationScope,
    resource::v1::Resource,
    trace::v1::{ResourceSpans, ScopeSpans, Span},
};
use prost::Message;
use sr_model::{Error, ErrorCode, Outcome, Result, Url};
use sr_ports::events::{Event, EventSink};
use sr_transport::{Auth, Client, Credentials, HeaderValue, Method, Request, header};
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot},
    time::{Instant, timeout_at},
};

use crate::{OtelSettings, span};

/// Spans past this many are dropped, so that a slow collector delays no call and costs no memory.
const MOST_QUEUED: usize = 16_384;
const LARGEST_BATCH: usize = 512;
const LONGEST_DELAY: Duration = Duration::from_secs(2);
const EXPORT_TIMEOUT: Duration = Duration::from_secs(5);

/// An event sink that exports in the background. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Exporter {
    jobs: mpsc::Sender<Job>,
    lost: Arc<AtomicU64>,
}

enum Job {
    Span(Box<Span>),
    Flush(oneshot::Sender<Result<()>>),
}

impl Exporter {
    /// Starts exporting on the current Tokio runtime, until the last clone is dropped.
    pub fn start(settings: &OtelSettings) -> Result<Self> {
        let runtime = Handle::try_current().map_err(|_| stopped())?;
        let endpoint = &settings.endpoint;
        let collector = Collector {
            url: if endpoint.path() == "/" {
                endpoint.join("/v1/traces")?
            } else {
                endpoint.clone()
            },
            client: Client::builder().tls(settings.tls.clone()).build()?,
            credentials: Credentials::new(&settings.headers, &Auth::default())?,
            service: settings.service_name.clone().unwrap_or_else(|| "schemarouter".to_owned()),
        };
        let (jobs, queue) = mpsc::channel(MOST_QUEUED);
        let lost = Arc::default();
        runtime.spawn(collector.serve(queue, Arc::clone(&lost)));
        Ok(Self { jobs, lost })
    }

    /// Exports what is waiting. It fails if any export has failed since the last flush.
    pub async fn flush(&self) -> Result<()> {
        let (reply, answer) = oneshot::channel();
        self.jobs.send(Job::Flush(reply)).await.map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }
}

fn stopped() -> Error {
    Error::new(ErrorCode::InvalidConfig, "exporting spans needs a running Tokio runtime")
}

impl EventSink for Exporter {
    fn emit(&self, event: &Event) {
        if span::of(event)
            .is_some_and(|span| self.jobs.try_send(Job::Span(Box::new(span))).is_err())
        {
            self.lost.fetch_add(1, Relaxed);
        }
    }

    fn lost(&self) -> u64 {
        self.lost.load(Relaxed)
    }
}

struct Collector {
    url: Url,
    client: Client,
    credentials: Credentials,
    service: String,
}

impl Collector {
    async fn serve(self, mut queue: mpsc::Receiver<Job>, lost: Arc<AtomicU64>) {
        let (mut health, mut logged) = (Ok(()), 0);
        while let Some(first) = queue.recv().await {
            let deadline = Instant::now() + LONGEST_DELAY;
            let (mut spans, mut next) = (Vec::new(), Some(first));
            while let Some(Job::Span(span)) = next {
                spans.push(*span);
                let has_room = spans.len() < LARGEST_BATCH;
                next = if has_room {
                    timeout_at(deadline, queue.recv()).await.ok().flatten()
                } else {
                    None
                };
            }
            if !spans.is_empty() {
                let count = spans.len() as u64;
                let exported = self.export(spans).await;
                let failed = if exported.is_ok() { 0 } else { count };
                let total = lost.fetch_add(failed, Relaxed) + failed;
                if total > logged {
                    let cause = exported.as_ref().err().map_or("too many waited", Error::message);
                    tracing::warn!(spans = total - logged, cause, "spans were not exported");
                    logged = total;
                }
                health = health.and(exported);
            }
            if let Some(Job::Flush(reply)) = next {
                let _nobody_waits = reply.send(mem::replace(&mut health, Ok(())));
            }
        }
    }

    async fn export(&self, spans: Vec<Span>) -> Result<()> {
        let scope = InstrumentationScope {
            name: "schemarouter".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            ..InstrumentationScope::default()
        };
        let attributes = vec![span::text("service.name", &self.service)];
        let resource_spans = vec![ResourceSpans {
            resource: Some(Resource { attributes, ..Resource::default() }),
            scope_spans: vec![ScopeSpans { scope: Some(scope), spans, ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }];
        let request = Request::new(Method::POST, &self.url)
            .header(header::CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"))
            .body(ExportTraceServiceRequest { resource_spans }.encode_to_vec())
            .credentials(&self.credentials)
            .timeout(EXPORT_TIMEOUT);
        let sent = self.client.send(request).await.and_then(|response| response.success());
        sent.map(drop)
            .map_err(|error| error.context("exporting spans").with_outcome(Outcome::NotSent))
    }
}
