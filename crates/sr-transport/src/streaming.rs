//! A reply whose body is still arriving.

use std::mem::take;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http::{HeaderMap, StatusCode};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use sr_model::{Error, ErrorCode, Origin, Outcome, Result, Url};
use tokio::time::{Instant, timeout_at};

use crate::decode::{self, Undecodable};
use crate::failure::{connection_failed, outcome_of, timed_out};
use crate::{Masker, Request, Response, body};

/// `Content-Length` is only a claim, so no more than this is reserved on its word.
const MAX_RESERVATION: u64 = 4 << 20;

/// A reply that is read piece by piece, within the request's size bound and deadline.
#[derive(Debug)]
pub struct Streaming {
    head: Response,
    body: Incoming,
    received: usize,
    max_bytes: usize,
    deadline: Option<Instant>,
    timeout: Duration,
    masker: Masker,
}

impl Streaming {
    pub(crate) fn new(
        reply: http::Response<Incoming>,
        request: Request<'_>,
        redirected_to: Option<Url>,
        deadline: Instant,
        masker: Masker,
    ) -> Self {
        let (http::response::Parts { status, mut headers, .. }, body) = reply.into_parts();
        masker.headers(&mut headers);
        let Request { origin, max_bytes, timeout, timeout_restarts, .. } = request;
        let head = Response { origin, redirected_to, status, headers, body: Bytes::new() };
        let deadline = Some(deadline).filter(|_| !timeout_restarts);
        Self { head, body, received: 0, max_bytes, deadline, timeout, masker }
    }

    /// The status.
    pub fn status(&self) -> StatusCode {
        self.head.status
    }

    /// The headers, masked.
    pub fn headers(&self) -> &HeaderMap {
        &self.head.headers
    }

    /// How many more bytes the server has announced, if it has.
    pub fn remaining(&self) -> Option<u64> {
        self.body.size_hint().exact()
    }

    /// The masker for this reply.
    pub fn masker(&self) -> &Masker {
        &self.masker
    }

    /// The next piece of the body, or `None` at its end.
    ///
    /// Pieces are not masked, since a secret may span two: give whole messages to [`Self::masker`].
    pub async fn chunk(&mut self) -> Result<Option<Bytes>> {
        if self.received == 0 && !decode::codings(self.headers()).is_empty() {
            return Err(self.undecodable("a stream was asked for uncompressed"));
        }
        self.raw_chunk().await
    }

    /// Passes on a 2xx reply. Any other is read and becomes its [`Response::error`].
    pub async fn success(self) -> Result<Self> {
        if self.status().is_success() { Ok(self) } else { Err(self.collect().await?.error()) }
    }

    /// Reads the rest, decompresses it and masks it.
    pub async fn collect(self) -> Result<Response> {
        self.collect_with(|_, _| ()).await
    }

    pub(crate) async fn collect_with(
        mut self,
        mut progress: impl FnMut(u64, Option<u64>),
    ) -> Result<Response> {
        let total = self.remaining();
        let (mut only, mut joined) = (Bytes::new(), BytesMut::new());
        while let Some(chunk) = self.raw_chunk().await? {
            progress(self.received as u64, total);
            // Most replies come in one piece, which is then never copied.
            if only.is_empty() && joined.is_empty() {
                only = chunk;
                continue;
            }
            if joined.is_empty() {
                joined.reserve(total.unwrap_or_default().min(MAX_RESERVATION) as usize);
                joined.extend_from_slice(&take(&mut only));
            }
            joined.extend_from_slice(&chunk);
        }
        let received = if joined.is_empty() { only } else { joined.freeze() };
        let (headers, masker) = (take(&mut self.head.headers), take(&mut self.masker));
        match body::finish(headers, received, masker, self.max_bytes).await {
            Ok((headers, body)) => Ok(Response { headers, body, ..self.head }),
            Err(Undecodable::TooLarge) => Err(self.too_large()),
            Err(Undecodable::Malformed(why)) => Err(self.undecodable(&why)),
        }
    }

    async fn raw_chunk(&mut self) -> Result<Option<Bytes>> {
        loop {
            let announced = self.remaining().unwrap_or_default();
            if announced.saturating_add(self.received as u64) > self.max_bytes as u64 {
                return Err(self.too_large());
            }
            if self.body.is_end_stream() {
                return Ok(None);
            }
            let now = Instant::now();
            let deadline = self.deadline.unwrap_or(now + self.timeout);
            // A timer fires only while the body keeps us waiting, which a flood never does.
            let frame = match timeout_at(deadline, self.body.frame()).await {
                Ok(frame) if now <= deadline => frame.transpose(),
                _ => return Err(timed_out(self.origin(), self.timeout, Outcome::Unknown)),
            };
            let frame =
                frame.map_err(|why| connection_failed(self.origin(), &why, Outcome::Unknown));
            let Some(frame) = frame? else { return Ok(None) };
            if let Ok(chunk) = frame.into_data() {
                self.received = self.received.saturating_add(chunk.len());
                if self.received <= self.max_bytes {
                    return Ok(Some(chunk));
                }
            }
        }
    }

    fn origin(&self) -> &Origin {
        &self.head.origin
    }

    fn too_large(&self) -> Error {
        let reply = format!("the size of the reply from {}", self.origin());
        Error::limit(reply, self.max_bytes, "max_response_bytes")
            .with_code(ErrorCode::ResponseTooLarge)
            .with_outcome(outcome_of(self.status()))
    }

    fn undecodable(&self, why: &str) -> Error {
        let message = format!("the reply from {} cannot be decoded: {why}", self.origin());
        Error::new(ErrorCode::InvalidResponse, message).with_outcome(outcome_of(self.status()))
    }
}
