//! Queues spans, gathers them into batches, and accounts for those that are lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{mem, time::Duration};

use opentelemetry_proto::tonic::trace::v1::Span;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::TraceParent;
use sr_ports::events::{Event, EventSink};
use tokio::{
    runtime::Handle,
    sync::{mpsc, oneshot, watch},
    time::{Instant, timeout, timeout_at},
};

use crate::collector::{Collector, Loss};
use crate::environment::Environment;
use crate::options::Options;
use crate::sampler::Sampler;
use crate::{OtelSettings, span};

/// How long a flush lets retries go on. A command should not hang because its collector is down.
const FLUSH_GRACE: Duration = Duration::from_millis(1500);
/// While the queue stays full, the count of dropped spans is logged this often.
const OVERFLOW_INTERVAL: Duration = Duration::from_secs(10);

/// An event sink that exports in the background. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Exporter {
    jobs: mpsc::Sender<Job>,
    shared: Arc<Shared>,
}

#[derive(Debug)]
struct Shared {
    sampler: Sampler,
    flush_timeout: Duration,
    flush_deadline: watch::Sender<Option<Instant>>,
    lost: AtomicU64,
    /// The spans that found the queue full, and whose count is not logged yet.
    overflow: AtomicU64,
}

enum Job {
    Span(Box<Span>),
    Flush(oneshot::Sender<Result<()>>),
}

impl Exporter {
    /// Starts exporting on the current Tokio runtime, until the last clone is dropped.
    /// It reads no environment variable.
    pub fn start(settings: &OtelSettings) -> Result<Self> {
        Self::spawn(Options::configured(settings)?)
    }

    /// Like [`start`](Self::start), with the standard `OTEL_` variables filling in what `settings`
    /// leave open. `variable` looks one up, as `|name| std::env::var(name).ok()` does.
    ///
    /// There is no exporter if nothing names a collector, or a variable turns export off. Without
    /// `settings` it never fails: variables that cannot be used are logged.
    pub fn with_variables(
        settings: Option<&OtelSettings>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        match Environment(&variable).options(settings)?.map(Self::spawn).transpose() {
            Err(error) if settings.is_none() => {
                tracing::warn!("no spans are exported under these OTEL_ variables: {error}");
                Ok(None)
            }
            started => started,
        }
    }

    fn spawn(options: Options) -> Result<Self> {
        let runtime = Handle::try_current().map_err(|_| stopped())?;
        let shared = Arc::new(Shared {
            sampler: options.sampler,
            flush_timeout: options.export_timeout + FLUSH_GRACE,
            flush_deadline: watch::Sender::new(None),
            lost: AtomicU64::new(0),
            overflow: AtomicU64::new(0),
        });
        let (jobs, queue) = mpsc::channel(options.queue_size);
        let batches = Batches { queue, size: options.batch_size, delay: options.delay };
        let collector = Collector::new(options, shared.flush_deadline.subscribe())?;
        runtime.spawn(serve(batches, collector, Arc::clone(&shared)));
        Ok(Self { jobs, shared })
    }

    /// Exports what is waiting, with few retries. It fails if any span was lost since the last flush.
    pub async fn flush(&self) -> Result<()> {
        let _flushing = Flushing::start(&self.shared.flush_deadline);
        let flushed = async {
            let (reply, answer) = oneshot::channel();
            self.jobs.send(Job::Flush(reply)).await.map_err(|_| stopped())?;
            answer.await.map_err(|_| stopped())?
        };
        timeout(self.shared.flush_timeout, flushed).await.unwrap_or_else(|_| {
            Err(Error::new(ErrorCode::Timeout, "the collector did not take the last spans in time"))
        })
    }
}

fn stopped() -> Error {
    Error::new(ErrorCode::InvalidConfig, "exporting spans needs a running Tokio runtime")
}

impl EventSink for Exporter {
    fn emit(&self, event: &Event) {
        let Ok(run) = u128::from_str_radix(&event.run, 16) else { return };
        let is_sampled = self.shared.sampler.samples(run, event.trace_parent);
        let Some(span) = is_sampled.then(|| span::of(run, event)).flatten() else { return };
        if self.jobs.try_send(Job::Span(Box::new(span))).is_err() {
            self.shared.lost.fetch_add(1, Relaxed);
            if self.shared.overflow.fetch_add(1, Relaxed) == 0 {
                tracing::warn!("the queue of spans is full, so new ones are being dropped");
            }
        }
    }

    fn lost(&self) -> u64 {
        self.shared.lost.load(Relaxed)
    }

    fn samples(&self, run: u128, parent: Option<TraceParent>) -> Option<bool> {
        Some(self.shared.sampler.samples(run, parent))
    }
}

/// Cuts retries short for as long as it lives.
struct Flushing<'a>(&'a watch::Sender<Option<Instant>>);

impl<'a> Flushing<'a> {
    fn start(flush_deadline: &'a watch::Sender<Option<Instant>>) -> Self {
        flush_deadline.send_replace(Some(Instant::now() + FLUSH_GRACE));
        Self(flush_deadline)
    }
}

impl Drop for Flushing<'_> {
    fn drop(&mut self) {
        self.0.send_replace(None);
    }
}

struct Batches {
    queue: mpsc::Receiver<Job>,
    size: usize,
    delay: Duration,
}

impl Batches {
    /// The next spans, and the flush that cut their batch short, if one did.
    async fn next(&mut self) -> Option<(Vec<Span>, Option<oneshot::Sender<Result<()>>>)> {
        let mut job = self.queue.recv().await?;
        let (mut spans, deadline) = (Vec::new(), Instant::now() + self.delay);
        loop {
            match job {
                Job::Flush(reply) => return Some((spans, Some(reply))),
                Job::Span(span) => spans.push(*span),
            }
            if spans.len() >= self.size {
                return Some((spans, None));
            }
            match timeout_at(deadline, self.queue.recv()).await {
                Ok(Some(next)) => job = next,
                _ => return Some((spans, None)),
            }
        }
    }
}

async fn serve(mut batches: Batches, mut collector: Collector, shared: Arc<Shared>) {
    let (mut health, mut overflow_due) = (Ok(()), Instant::now() + OVERFLOW_INTERVAL);
    while let Some((spans, flush)) = batches.next().await {
        let exported = if spans.is_empty() { Ok(()) } else { collector.export(spans).await };
        if let Err(loss) = exported {
            shared.lost.fetch_add(loss.spans, Relaxed);
            health = health.and(logged(loss));
        }
        if flush.is_some() || batches.queue.is_empty() || Instant::now() >= overflow_due {
            overflow_due = Instant::now() + OVERFLOW_INTERVAL;
            if let spans @ 1.. = shared.overflow.swap(0, Relaxed) {
                let cause = Error::new(ErrorCode::LimitExceeded, "the queue of spans was full");
                health = health.and(logged(Loss { spans, cause }));
            }
        }
        if let Some(reply) = flush {
            let _nobody_waits = reply.send(mem::replace(&mut health, Ok(())));
        }
    }
}

fn logged(Loss { spans, cause }: Loss) -> Result<()> {
    tracing::warn!(spans, cause = cause.message(), "spans were not exported");
    Err(cause)
}
