//! A server that is reached over Streamable HTTP, through sr-transport.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::stream::{self, BoxStream, StreamExt};
use rmcp::ErrorData;
use rmcp::model::{ClientJsonRpcMessage, ClientRequest, RequestId, ServerJsonRpcMessage};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse as Posted,
};
use serde_json::{Value, json};
use sr_http::Context;
use sr_model::{Error, ErrorCode, Outcome, Result, Url, wire};
use sr_ports::BoxFuture;
use sr_transport::header::{ACCEPT, CONTENT_TYPE};
use sr_transport::{HeaderName, HeaderValue, Masker, Method, Request, Response, Streaming};
use sse_stream::{Sse, SseStream};

use super::connection::{Connection, Opening, Remote};
use super::message::{self, Receipt};
use super::protocol::Caller;
use super::{Client, ClientFactory, failure};

const SESSION_ID: &str = "mcp-session-id";
const EVENT_STREAM: &str = "text/event-stream";
/// rmcp queues requests beyond this, so that a slow tool would hold up the others.
const MAX_CONCURRENT_REQUESTS: usize = 1024;

type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;
type Failure = StreamableHttpError<Error>;

#[derive(Clone)]
pub(super) struct HttpFactory {
    cx: Context,
    url: Url,
    caller: Caller,
}

impl HttpFactory {
    pub(super) fn new(cx: &Context, url: &Url, caller: Caller) -> Self {
        Self { cx: cx.clone(), url: url.clone(), caller }
    }

    async fn open(&self, opening: Opening) -> Result<Box<dyn Client>> {
        let link = Link { to: Arc::new(self.clone()), is_expired: Arc::default() };
        // rmcp logs its URL, and the real one may hold a secret.
        let mut config = StreamableHttpClientTransportConfig::with_uri(&*self.cx.settings().name);
        config.reinit_on_expired_session = false;
        config.max_concurrent_requests = MAX_CONCURRENT_REQUESTS;
        let transport = StreamableHttpClientTransport::with_client(link.clone(), config);
        Connection::open(transport, link, opening).await
    }
}

impl ClientFactory for HttpFactory {
    fn connect(&self) -> BoxFuture<'_, Result<Box<dyn Client>>> {
        Box::pin(async {
            match self.open(Opening::Probe).await {
                Err(error) if failure::misread_probe(&error) => {
                    self.open(Opening::Initialize).await
                }
                settled => settled,
            }
        })
    }
}

#[derive(Clone)]
struct Link {
    to: Arc<HttpFactory>,
    is_expired: Arc<AtomicBool>,
}

impl Remote for Link {
    fn is_alive(&self) -> bool {
        !self.is_expired.load(Ordering::SeqCst)
    }

    fn masker(&self) -> Masker {
        self.to.caller.credentials(&self.to.cx).map(|chosen| chosen.masker()).unwrap_or_default()
    }
}

impl Link {
    fn request(
        &self,
        method: Method,
        session: Option<&str>,
        headers: Headers,
    ) -> Result<Request<'_>> {
        let HttpFactory { cx, url, caller } = &*self.to;
        let session =
            session.and_then(|id| Some((HeaderName::from_static(SESSION_ID), id.parse().ok()?)));
        Ok(Request::new(method, url)
            .headers(headers.into_iter().chain(session).collect())
            .header(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"))
            .credentials(caller.credentials(cx)?)
            .timeout(cx.timeout())
            .max_bytes(cx.limits().max_response_bytes))
    }

    async fn post(
        &self,
        message: &ClientJsonRpcMessage,
        session: Option<&str>,
        headers: Headers,
        receipt: &Receipt,
    ) -> Result<Posted> {
        let request = self.request(Method::POST, session, headers)?;
        let request = request.header(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let reply = self.to.cx.client().stream(request.body(json!(message).to_string())).await?;
        let ClientJsonRpcMessage::Request(request) = message else {
            reply.success().await?;
            return Ok(Posted::Accepted);
        };
        let new_session = header(&reply, SESSION_ID).map(String::from);
        let is_stream =
            header(&reply, "content-type").map(wire::essence).is_some_and(|t| t == EVENT_STREAM);
        if reply.status().is_success() && is_stream {
            return Ok(Posted::Sse(events(reply, receipt.clone()), new_session));
        }
        let reply = reply.collect().await?;
        if reply.status().is_success() {
            return Ok(Posted::Json(answer(&reply, &request.id)?, new_session));
        }
        if matches!(request.request, ClientRequest::DiscoverRequest(_))
            && let Some(refusal) = refused_probe(&reply)
        {
            let refusal = ServerJsonRpcMessage::error(refusal, Some(request.id.clone()));
            return Ok(Posted::Json(refusal, None));
        }
        if is_forgotten(&reply, session.is_some()) {
            self.is_expired.store(true, Ordering::SeqCst);
        }
        Err(reply.error())
    }
}

impl StreamableHttpClient for Link {
    type Error = Error;

    async fn post_message(
        &self,
        _: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Failure> {
        let receipt = Receipt::sending(&message);
        let posted = self.post(&message, session.as_deref(), headers, &receipt).await;
        posted.map_err(|error| Failure::Client(receipt.fail(error)))
    }

    async fn delete_session(
        &self,
        _: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> Result<(), Failure> {
        let request = self.request(Method::DELETE, Some(&session), headers);
        let sent = self.to.cx.client().send(request.map_err(Failure::Client)?).await;
        sent.map(drop).map_err(Failure::Client)
    }

    /// Only resumes a reply. This client offers nothing that a server could ask for unprompted.
    async fn get_stream(
        &self,
        _: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _: Option<String>,
        mut headers: Headers,
    ) -> Result<Events, Failure> {
        let last_event = last_event.and_then(|id| id.parse().ok());
        let last_event = last_event.ok_or(Failure::ServerDoesNotSupportSse)?;
        headers.insert(HeaderName::from_static("last-event-id"), last_event);
        let resumed = async {
            let request = self.request(Method::GET, session.as_deref(), headers)?;
            self.to.cx.client().stream(request).await?.success().await
        };
        Ok(events(resumed.await.map_err(Failure::Client)?, Receipt::default()))
    }
}

fn header<'a>(reply: &'a Streaming, name: &str) -> Option<&'a str> {
    reply.headers().get(name)?.to_str().ok()
}

/// The events of a reply. The stream as a whole is held to the size bound and the deadline.
fn events(reply: Streaming, receipt: Receipt) -> Events {
    let chunks = stream::try_unfold((reply, receipt), |(mut reply, receipt)| async {
        match reply.chunk().await {
            Ok(chunk) => Ok(chunk.map(|chunk| (chunk, (reply, receipt)))),
            // rmcp resumes a broken stream where the server allows that.
            Err(error) if error.code() == ErrorCode::UpstreamUnreachable => Err(error),
            Err(error) => Err(receipt.fail(error.with_outcome(Outcome::Unknown))),
        }
    });
    let screened = |event: Sse| {
        let message = event.data.as_ref().and_then(|data| message::read(data.as_bytes()));
        Sse { data: message.as_ref().map(Value::to_string), ..event }
    };
    SseStream::from_bytes_stream(chunks).map(move |event| event.map(screened)).boxed()
}

/// The JSON body of a successful reply, which must answer the request.
fn answer(reply: &Response, id: &RequestId) -> Result<ServerJsonRpcMessage> {
    match message::read(reply.body()).map(serde_json::from_value) {
        Some(Ok(ServerJsonRpcMessage::Response(response))) if response.id == *id => {
            Ok(ServerJsonRpcMessage::Response(response))
        }
        Some(Ok(ServerJsonRpcMessage::Error(failure))) => {
            Ok(ServerJsonRpcMessage::error(failure.error, Some(id.clone())))
        }
        _ => {
            Err(Error::new(ErrorCode::InvalidResponse, "the reply is no MCP answer to the request")
                .with_help("check that the URL is the server's Streamable HTTP endpoint")
                .with_upstream(Some(reply.status().as_u16()), sr_transport::excerpt(reply.body()))
                .with_outcome(Outcome::Unknown))
        }
    }
}

/// Servers of earlier revisions turn `server/discover` away with all kinds of statuses and bodies.
fn refused_probe(reply: &Response) -> Option<ErrorData> {
    matches!(reply.status().as_u16(), 400 | 404..=406 | 409..=422 | 500 | 501).then(|| {
        let said = message::read(reply.body()).and_then(|mut m| Some(m.get_mut("error")?.take()));
        let said = said.and_then(|error| serde_json::from_value(error).ok());
        said.unwrap_or_else(|| ErrorData::invalid_request(reply.status().to_string(), None))
    })
}

/// Whether the server no longer knows this client, as after a restart. The specification asks
/// for 404; servers built on its examples answer 400 and name the session.
fn is_forgotten(reply: &Response, had_session: bool) -> bool {
    let body = || String::from_utf8_lossy(reply.body()).to_lowercase();
    match reply.status().as_u16() {
        404 => had_session,
        400 => had_session && ["session", "initializ"].iter().any(|word| body().contains(word)),
        _ => false,
    }
}
