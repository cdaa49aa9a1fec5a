//! Posts one batch of spans, and again if the OTLP specification calls the failure retryable.

use std::io::Write;
use std::time::Duration;

use flate2::{Compression, write::GzEncoder};
use opentelemetry_proto::tonic::{
    collector::trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse},
    common::v1::InstrumentationScope,
    resource::v1::Resource,
    trace::v1::{ResourceSpans, ScopeSpans, Span},
};
use prost::{Message, bytes::Bytes};
use sr_model::{Error, ErrorCode, Outcome, Result, text};
use sr_transport::{Auth, Client, Credentials, HeaderValue, Method, Request, Response, header};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use crate::options::{Options, SERVICE_NAME};
use crate::span;

const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(5);
/// A collector cannot silence the exporter for longer than this with one `Retry-After`.
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const MAX_REPLY_BYTES: usize = 4 << 20;

pub(crate) struct Collector {
    options: Options,
    client: Client,
    credentials: Credentials,
    resource: Resource,
    /// No request starts before this. It outlasts a batch, since a throttle is meant for all.
    not_before: Instant,
    /// While somebody waits for a flush, the latest time to which a request may be put off.
    flush_deadline: watch::Receiver<Option<Instant>>,
}

/// Spans that the collector does not have.
pub(crate) struct Loss {
    pub(crate) spans: u64,
    pub(crate) cause: Error,
}

impl Collector {
    pub(crate) fn new(
        mut options: Options,
        flush_deadline: watch::Receiver<Option<Instant>>,
    ) -> Result<Self> {
        options.resource.entry(SERVICE_NAME.into()).or_insert_with(|| "schemarouter".into());
        let attributes = options.resource.iter().map(|(key, value)| span::text(key, value));
        Ok(Self {
            client: Client::builder().tls(options.tls.clone()).build()?,
            credentials: Credentials::new(&options.headers, &Auth::default())?,
            resource: Resource { attributes: attributes.collect(), ..Resource::default() },
            not_before: Instant::now(),
            flush_deadline,
            options,
        })
    }

    pub(crate) async fn export(&mut self, spans: Vec<Span>) -> Result<(), Loss> {
        let count = spans.len() as u64;
        let body = self.encode(spans);
        let delivered = async { self.deliver(body?).await }.await;
        let loss = delivered.map_or_else(
            |cause| Some(Loss { spans: count, cause }),
            |reply| rejected(&reply, count),
        );
        loss.map_or(Ok(()), |Loss { spans, cause }| {
            let cause = cause.context("exporting spans").with_outcome(Outcome::NotSent);
            Err(Loss { spans, cause })
        })
    }

    async fn deliver(&mut self, body: Bytes) -> Result<Response> {
        let end = Instant::now() + self.options.export_timeout;
        let mut backoff = FIRST_BACKOFF;
        let mut failure = Error::new(ErrorCode::UpstreamError, "the collector needs a pause");
        while self.not_before < end && self.pause().await {
            failure = match self.post(body.clone(), end).await {
                Err(error) if is_retryable(&error) => error,
                settled => return settled,
            };
            let asked = failure.retry_after().unwrap_or_default().min(LONGEST_PAUSE);
            let jittered = backoff.mul_f64(0.5 + fastrand::f64() / 2.0);
            self.not_before = Instant::now() + asked.max(jittered);
            backoff = (backoff * 2).min(LONGEST_BACKOFF);
        }
        Err(failure)
    }

    /// Waits until the next request may start, unless a flush cannot wait that long.
    async fn pause(&mut self) -> bool {
        let until = self.not_before;
        let too_long =
            self.flush_deadline.wait_for(|latest| latest.is_some_and(|latest| latest < until));
        until <= Instant::now() || timeout_at(until, too_long).await.is_err()
    }

    async fn post(&self, body: Bytes, end: Instant) -> Result<Response> {
        let mut request = Request::new(Method::POST, &self.options.url)
            .header(header::CONTENT_TYPE, HeaderValue::from_static("application/x-protobuf"))
            .body(body)
            .credentials(&self.credentials)
            .max_bytes(MAX_REPLY_BYTES)
            .timeout(self.options.request_timeout.min(end - Instant::now()));
        if self.options.gzip {
            request = request.header(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        self.client.send(request).await?.success()
    }

    fn encode(&self, spans: Vec<Span>) -> Result<Bytes> {
        let scope = InstrumentationScope {
            name: "schemarouter".to_owned(),
            version: env!("CARGO_PKG_VERSION").to_owned(),
            ..InstrumentationScope::default()
        };
        let resource_spans = vec![ResourceSpans {
            resource: Some(self.resource.clone()),
            scope_spans: vec![ScopeSpans { scope: Some(scope), spans, ..ScopeSpans::default() }],
            ..ResourceSpans::default()
        }];
        let plain = ExportTraceServiceRequest { resource_spans }.encode_to_vec();
        if !self.options.gzip {
            return Ok(plain.into());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        let packed = encoder.write_all(&plain).and_then(|()| encoder.finish());
        packed.map(Bytes::from).map_err(|why| Error::new(ErrorCode::Unsupported, why.to_string()))
    }
}

/// These four statuses, a connection that fails, and silence. No other status, not even 500.
fn is_retryable(error: &Error) -> bool {
    match error.upstream().and_then(|upstream| upstream.status) {
        Some(status) => matches!(status, 429 | 502 | 503 | 504),
        None => error.is_transient(),
    }
}

/// What a partial success left out. Such a batch is never sent again.
fn rejected(reply: &Response, sent: u64) -> Option<Loss> {
    let partial = ExportTraceServiceResponse::decode(reply.body().clone()).ok()?.partial_success?;
    let said = text::visible(&text::shorten(&partial.error_message, 200));
    let spans = u64::try_from(partial.rejected_spans).unwrap_or(0).min(sent);
    if spans == 0 {
        if !said.is_empty() {
            tracing::warn!(said, "the collector took every span, with a warning");
        }
        return None;
    }
    let message = format!("the collector rejected {spans} of {sent}: {said:?}");
    Some(Loss { spans, cause: Error::new(ErrorCode::UpstreamError, message) })
}
