//! HTTP with nothing added or mended.

use std::net::SocketAddr;

use bytes::Bytes;
use http::{HeaderMap, Request};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpStream;

use super::soon;

/// A response whose body may still be arriving.
pub(crate) struct Exchange {
    pub(crate) status: u16,
    headers: HeaderMap,
    body: Incoming,
    unread: Vec<u8>,
}

impl Exchange {
    /// `line` is a method and a path.
    pub(super) async fn start(
        address: SocketAddr,
        line: &str,
        headers: &[(String, String)],
        body: String,
    ) -> Self {
        let stream = TokioIo::new(TcpStream::connect(address).await.unwrap());
        let (mut sender, connection) = hyper::client::conn::http1::handshake(stream).await.unwrap();
        tokio::spawn(connection);
        let (method, path) = line.split_once(' ').unwrap();
        let request = Request::builder().method(method).uri(path);
        let request =
            headers.iter().fold(request, |so_far, (name, value)| so_far.header(name, value));
        let request = request.body(Full::new(Bytes::from(body))).unwrap();
        let (head, body) = soon(sender.send_request(request)).await.unwrap().into_parts();
        Self { status: head.status.as_u16(), headers: head.headers, body, unread: Vec::new() }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    pub(crate) async fn text(&mut self) -> String {
        while self.read().await {}
        String::from_utf8(std::mem::take(&mut self.unread)).unwrap()
    }

    /// The JSON body, or the next event of a stream.
    pub(crate) async fn message(&mut self) -> Value {
        if self.header("content-type") != Some("text/event-stream") {
            let text = self.text().await;
            return serde_json::from_str(&text).unwrap_or(Value::String(text));
        }
        loop {
            let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') else {
                assert!(self.read().await, "the stream ended");
                continue;
            };
            let line: Vec<_> = self.unread.drain(..=end).collect();
            if let Some(Ok(message)) = line.strip_prefix(b"data:").map(serde_json::from_slice) {
                return message;
            }
        }
    }

    async fn read(&mut self) -> bool {
        let Some(Ok(frame)) = soon(self.body.frame()).await else { return false };
        self.unread.extend(frame.into_data().unwrap_or_default());
        true
    }
}
