//! The bodies of requests and replies, and the memory that they hold.

use std::convert::Infallible;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::StatusCode;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Frame, Incoming, SizeHint};
use sr_runtime::Principal;
use sr_toolbox::Reservation;

use super::Refusal;
use super::connections::Busy;
use crate::gateway::State;

const READ_TIMEOUT: Duration = Duration::from_secs(30);
/// A request is read this far before it must have room.
const FIRST_BYTES: usize = 64 << 10;
/// A reply is handed over in pieces of this size, which shows whether its reader makes progress.
const PIECE_BYTES: usize = 256 << 10;

/// A whole request, and its share of the principal's memory.
pub(super) async fn read(
    state: &State,
    principal: Option<&Principal>,
    body: Incoming,
) -> Result<(Vec<u8>, Reservation), Refusal> {
    let max_bytes = state.settings.max_request_bytes.get();
    let declared = body.size_hint().exact().and_then(|length| usize::try_from(length).ok());
    let (mut body, mut text) = (Limited::new(body, max_bytes), Vec::new());
    read_beyond(FIRST_BYTES, &mut body, &mut text, max_bytes).await?;
    if text.len() <= FIRST_BYTES {
        return Ok((text, Reservation::default()));
    }
    let room = state.toolbox.reserve(principal, declared.unwrap_or(max_bytes).min(max_bytes));
    let room = Box::pin(room).await;
    let room = room.map_err(|full| Refusal::new(StatusCode::TOO_MANY_REQUESTS, full.message()))?;
    read_beyond(usize::MAX, &mut body, &mut text, max_bytes).await?;
    Ok((text, room))
}

/// Reads until the body ends, or `text` is longer than `enough`.
async fn read_beyond(
    enough: usize,
    body: &mut Limited<Incoming>,
    text: &mut Vec<u8>,
    max_bytes: usize,
) -> Result<(), Refusal> {
    let reading = async {
        while text.len() <= enough && !body.is_end_stream() {
            let Some(frame) = body.frame().await else { break };
            text.extend_from_slice(&frame?.into_data().unwrap_or_default());
        }
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(())
    };
    match tokio::time::timeout(READ_TIMEOUT, reading).await.ok() {
        Some(Ok(())) => Ok(()),
        Some(Err(cause)) if cause.is::<LengthLimitError>() => Err(Refusal::new(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("the request exceeds {max_bytes} bytes (`gateway.max_request_bytes`)"),
        )),
        Some(Err(_)) => Err(Refusal::new(StatusCode::BAD_REQUEST, "the request's body broke off")),
        None => {
            Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "the request's body came too slowly"))
        }
    }
}

/// A reply's body, which tells its connection how far it has got.
pub(super) struct WatchedBody {
    body: BoxBody<Bytes, Infallible>,
    /// What is left of the frame that is being handed over.
    rest: Bytes,
    connection: Busy,
}

impl WatchedBody {
    pub(super) fn new(body: BoxBody<Bytes, Infallible>, connection: Busy) -> Self {
        connection.holds_reply(0);
        Self { body, rest: Bytes::new(), connection }
    }
}

impl Body for WatchedBody {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        if self.rest.is_empty() {
            self.connection.holds_reply(0);
            let Some(Ok(frame)) = ready!(Pin::new(&mut self.body).poll_frame(context)) else {
                return Poll::Ready(None);
            };
            self.rest = frame.into_data().unwrap_or_default();
            self.connection.holds_reply(self.rest.len());
        }
        self.connection.makes_progress();
        let piece = match self.rest.len() {
            ..=PIECE_BYTES => std::mem::take(&mut self.rest),
            // The last piece is a copy, since a slice in hyper's buffer would hold the whole frame.
            _ if self.rest.len() <= 2 * PIECE_BYTES => {
                Bytes::copy_from_slice(&std::mem::take(&mut self.rest))
            }
            _ => self.rest.split_to(PIECE_BYTES),
        };
        Poll::Ready(Some(Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        let exact = self.body.size_hint().exact();
        exact.map_or_else(SizeHint::new, |more| SizeHint::with_exact(more + self.rest.len() as u64))
    }
}
