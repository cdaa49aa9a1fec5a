//! Reads documents from the web and from files, never taking more than a bound allows.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Result, Url};
use sr_transport::header::ACCEPT;
use sr_transport::{HeaderMap, HeaderValue, Redirects, Request, Response};
use tokio::sync::oneshot;

use crate::{Context, Progress};

const DOCUMENT_TYPES: &str = "application/json, application/yaml;q=0.9, */*;q=0.8";

/// The most bytes that a document may have, and the setting that says so.
#[derive(Clone, Copy)]
pub(crate) struct Bound {
    pub(crate) bytes: usize,
    pub(crate) setting: &'static str,
    /// The setting's value, of which earlier documents may have used a part.
    pub(crate) limit: usize,
}

impl Bound {
    pub(crate) fn document(cx: &Context) -> Self {
        let limit = cx.limits().max_document_bytes;
        Self { bytes: limit, setting: "max_document_bytes", limit }
    }

    pub(crate) fn check(self, bytes: &[u8]) -> Result<()> {
        if bytes.len() > self.bytes { Err(self.exceeded()) } else { Ok(()) }
    }

    fn exceeded(self) -> Error {
        Error::limit("the size in bytes", self.limit, self.setting)
    }
}

/// Fetches a document with the schema headers, if it lies on the source's own origin.
/// The reply may have any status.
pub(crate) async fn get(
    cx: &Context,
    url: &Url,
    bound: Bound,
    conditions: HeaderMap,
) -> Result<Response> {
    if cx.settings().url.as_ref().map(Url::origin) != Some(url.origin()) {
        let message = format!("{url} is not on the source's origin");
        return Err(Error::new(ErrorCode::NetworkDenied, message));
    }
    let request = Request::get(url)
        .header(ACCEPT, HeaderValue::from_static(DOCUMENT_TYPES))
        .headers(conditions)
        .credentials(cx.document_credentials())
        .redirects(Redirects::SameOrigin(cx.limits().max_redirects))
        .repeatable(true)
        .timeout(cx.timeout())
        .max_bytes(bound.bytes);
    let progress = |received, total| cx.report(Progress::Reading { received, total });
    cx.client().send_with(request, progress).await.map_err(|error| match error.code() {
        ErrorCode::ResponseTooLarge => bound.exceeded(),
        _ => error,
    })
}

/// Reads a file. One that is too large is refused by its length, or on the first byte too many.
pub(crate) fn read_file(path: &Path, bound: Bound) -> Result<Bytes> {
    let file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    let max = bound.bytes as u64;
    if length > max {
        return Err(bound.exceeded());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(max.saturating_add(1)).read_to_end(&mut bytes).map_err(unreadable)?;
    bound.check(&bytes).map(|()| bytes.into())
}

pub(crate) fn unreadable(why: io::Error) -> Error {
    Error::new(ErrorCode::InvalidConfig, format!("the file cannot be read: {why}")).with_source(why)
}

/// Runs reading, parsing or compiling where it does not hold up calls.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    off_thread_with((), |()| work()).await
}

/// Answers before it frees `input`, which for a document is a tenth of the import's time.
pub(crate) async fn off_thread_with<I: Send + 'static, T: Send + 'static>(
    input: I,
    work: impl FnOnce(&I) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (answer, answered) = oneshot::channel();
    tokio::task::spawn_blocking(move || drop(answer.send(work(&input))));
    let cut_short = |_| Err(Error::new(ErrorCode::InvalidDocument, "the import was cut short"));
    answered.await.unwrap_or_else(cut_short)
}
