use std::future::{pending, ready};
use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::{self, Stream, StreamExt};
use http::header::CONTENT_LENGTH;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::Frame;
use serde_json::Value;
use tokio::time::sleep;

/// What a [`Mock`](crate::Mock) answers, and how well it behaves while doing so.
///
/// A status or header that HTTP cannot carry closes the connection without an answer.
#[derive(Clone, Debug)]
#[must_use]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Bytes,
    delay: Duration,
    delivery: Delivery,
}

#[derive(Clone, Copy, Debug)]
enum Delivery {
    Whole,
    Reset,
    Stall,
    Unfinished,
    CutShort,
    Trickle(Duration),
    Endless,
}

type Body = UnsyncBoxBody<Bytes, io::Error>;

impl Reply {
    /// A reply with this status and no body.
    pub fn status(status: u16) -> Self {
        Self {
            status,
            headers: Vec::new(),
            body: Bytes::new(),
            delay: Duration::ZERO,
            delivery: Delivery::Whole,
        }
    }

    /// 200 with a body of this media type.
    pub fn bytes(media_type: &str, body: impl Into<Bytes>) -> Self {
        Self::status(200).header("content-type", media_type).body(body)
    }

    /// 200 with a JSON body.
    pub fn json(body: impl Into<Value>) -> Self {
        Self::bytes("application/json", body.into().to_string())
    }

    /// 200 with a plain text body.
    pub fn text(body: impl Into<String>) -> Self {
        Self::bytes("text/plain; charset=utf-8", body.into())
    }

    /// 302 to this location.
    pub fn redirect(location: impl Into<String>) -> Self {
        Self::status(302).header("location", location)
    }

    /// Reads the request, then closes the connection without answering.
    pub fn reset() -> Self {
        Self { delivery: Delivery::Reset, ..Self::status(200) }
    }

    /// Reads the request, then keeps the connection open and never answers.
    pub fn stall() -> Self {
        Self { delivery: Delivery::Stall, ..Self::status(200) }
    }

    /// Replaces the status.
    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Adds a header. A name can be repeated.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Replaces the body.
    pub fn body(self, body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..self }
    }

    /// Waits this long before answering.
    pub fn delay(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// Sends the body without a length, then keeps it open for ever, as an event stream does.
    pub fn unfinished(self) -> Self {
        Self { delivery: Delivery::Unfinished, ..self }
    }

    /// Announces the body's length, sends half of it and closes the connection.
    pub fn cut_short(self) -> Self {
        Self { delivery: Delivery::CutShort, ..self }
    }

    /// Sends the body one byte at a time, with this pause before each.
    pub fn trickle(self, pause: Duration) -> Self {
        Self { delivery: Delivery::Trickle(pause), ..self }
    }

    /// Repeats the body (spaces, if it is empty) for as long as the client reads.
    pub fn endless(self) -> Self {
        Self { delivery: Delivery::Endless, ..self }
    }

    /// An error makes hyper drop the connection.
    pub(crate) async fn deliver(self) -> io::Result<http::Response<Body>> {
        if !self.delay.is_zero() {
            sleep(self.delay).await;
        }
        let mut response = http::Response::builder().status(self.status);
        for (name, value) in self.headers {
            response = response.header(name, value);
        }
        let bytes = self.body;
        let body = match self.delivery {
            Delivery::Whole => Full::new(bytes).map_err(io::Error::other).boxed_unsync(),
            Delivery::Reset => return Err(io::ErrorKind::ConnectionReset.into()),
            Delivery::Stall => pending().await,
            Delivery::Unfinished => streamed(stream::once(ready(bytes)).chain(stream::pending())),
            Delivery::CutShort => {
                response = response.header(CONTENT_LENGTH, bytes.len());
                cut_short(&bytes)
            }
            Delivery::Trickle(pause) => {
                streamed(stream::iter(bytes).then(move |byte| async move {
                    sleep(pause).await;
                    Bytes::from(vec![byte])
                }))
            }
            Delivery::Endless if bytes.is_empty() => endless(vec![b' '; 16 * 1024].into()),
            Delivery::Endless => endless(bytes),
        };
        response.body(body).map_err(io::Error::other)
    }
}

fn streamed(chunks: impl Stream<Item = Bytes> + Send + 'static) -> Body {
    StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk)))).boxed_unsync()
}

fn endless(chunk: Bytes) -> Body {
    streamed(stream::repeat(chunk))
}

fn cut_short(bytes: &Bytes) -> Body {
    let half = stream::once(ready(Ok(Frame::data(bytes.slice(..bytes.len() / 2)))));
    let failure = stream::once(async {
        // Lets hyper flush the first half before the error closes the connection.
        tokio::task::yield_now().await;
        Err(io::ErrorKind::ConnectionAborted.into())
    });
    StreamBody::new(half.chain(failure)).boxed_unsync()
}
