//! A server that is reached over Streamable HTTP, through sr-transport.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::stream::{self, BoxStream, StreamExt};
use rmcp::ErrorData;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, GetExtensions, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse as Posted,
};
use serde_json::{Value, json};
use sr_model::{Error, ErrorCode, Outcome, Result, Url, wire};
use sr_ports::{BoxFuture, TraceParent};
use sr_source::Context;
use sr_transport::header::{ACCEPT, CONTENT_TYPE};
use sr_transport::{
    Credentials, HeaderName, HeaderValue, Masker, Method, Redirects, Request, Response, Streaming,
};
use sse_stream::{Sse, SseStream};

use super::connection::{Connection, Opening, Remote};
use super::factory::{Client, ClientFactory};
use super::message::{self, MAX_SERVER_REQUESTS};
use super::receipt::Receipt;
use super::{failure, revision};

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
    credentials: Arc<Credentials>,
}

impl HttpFactory {
    pub(super) fn new(cx: &Context, url: &Url, credentials: Arc<Credentials>) -> Self {
        Self { cx: cx.clone(), url: url.clone(), credentials }
    }

    async fn open(&self, opening: Opening) -> Result<Box<dyn Client>> {
        let link = Link { to: Arc::new(self.clone()), state: Arc::default() };
        // rmcp logs its URL, and the real one may hold a secret.
        let mut config = StreamableHttpClientTransportConfig::with_uri(&*self.cx.settings().name);
        config.reinit_on_expired_session = false;
        config.max_concurrent_requests = MAX_CONCURRENT_REQUESTS;
        let transport = || StreamableHttpClientTransport::with_client(link.clone(), config.clone());
        Connection::open(transport, link.clone(), opening).await
    }
}

impl ClientFactory for HttpFactory {
    fn connect(&self) -> BoxFuture<'_, Result<Box<dyn Client>>> {
        Box::pin(async {
            match self.open(Opening::Probe).await {
                Err(error) if revision::stumbled_over_probe(&error) => {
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
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    has_session: AtomicBool,
    needs_handshake: AtomicBool,
}

impl Remote for Link {
    fn is_alive(&self) -> bool {
        !self.state.needs_handshake.load(Ordering::SeqCst)
    }

    /// A session may hold a tool's state, so it is not given up on the strength of a message.
    fn note_error(&self, error: &ErrorData) {
        if !self.state.has_session.load(Ordering::SeqCst) && revision::error_needs_handshake(error)
        {
            self.state.needs_handshake.store(true, Ordering::SeqCst);
        }
    }

    fn masker(&self) -> Masker {
        self.to.credentials.masker()
    }
}

impl Link {
    fn request(
        &self,
        method: Method,
        session: Option<&str>,
        headers: Headers,
    ) -> Result<Request<'_>> {
        let HttpFactory { cx, url, credentials } = &*self.to;
        let session =
            session.and_then(|id| Some((HeaderName::from_static(SESSION_ID), id.parse().ok()?)));
        Ok(Request::new(method, url)
            .headers(headers.into_iter().chain(session).collect())
            .header(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"))
            .credentials(credentials)
            .redirects(Redirects::Moved(cx.limits().max_redirects))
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
        let request =
            self.request(Method::POST, session, headers)?.repeatable(!receipt.may_write());
        let request = request.header(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let reply = self.to.cx.client().stream(request.body(json!(message).to_string())).await?;
        let ClientJsonRpcMessage::Request(request) = message else {
            reply.success().await?;
            return Ok(Posted::Accepted);
        };
        let new_session = header(&reply, SESSION_ID).map(String::from);
        self.state.has_session.fetch_or(new_session.is_some(), Ordering::SeqCst);
        let is_stream =
            header(&reply, "content-type").map(wire::essence).is_some_and(|t| t == EVENT_STREAM);
        if reply.status().is_success() && is_stream {
            return Ok(Posted::Sse(events(reply, receipt.clone()), new_session));
        }
        let reply = reply.collect().await?;
        if reply.status().is_success() {
            return Ok(Posted::Json(answer(&reply, &request.id)?, new_session));
        }
        match (&request.request, revision::refused_probe(&reply)) {
            (ClientRequest::DiscoverRequest(_), Some(refusal)) => {
                let refusal = ServerJsonRpcMessage::error(refusal, Some(request.id.clone()));
                Ok(Posted::Json(refusal, None))
            }
            (ClientRequest::DiscoverRequest(_) | ClientRequest::InitializeRequest(_), _) => {
                Err(reply.error())
            }
            (request, _) => Err(self.refused(request, &reply, session.is_some())),
        }
    }

    fn refused(&self, request: &ClientRequest, reply: &Response, has_session: bool) -> Error {
        let needs_handshake = revision::needs_handshake(reply, has_session);
        self.state.needs_handshake.fetch_or(needs_handshake, Ordering::SeqCst);
        // The stateless revision sends "invalid params" with a 400, which then proves nothing.
        let is_call = matches!(request, ClientRequest::CallToolRequest(_));
        match revision::error_in(reply) {
            Some(said) if is_call && failure::may_follow_a_run(&said) => {
                reply.error().with_outcome(Outcome::Unknown)
            }
            _ => reply.error(),
        }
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
        mut headers: Headers,
    ) -> Result<Posted, Failure> {
        headers.extend(trace_header(&message));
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

fn trace_header(message: &ClientJsonRpcMessage) -> Option<(HeaderName, HeaderValue)> {
    let ClientJsonRpcMessage::Request(request) = message else { return None };
    let parent = request.request.extensions().get::<TraceParent>()?;
    Some((HeaderName::from_static(TraceParent::NAME), parent.to_string().parse().ok()?))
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
    let mut requests = 0;
    let mut screened = move |event: Sse| {
        let message = event.data.as_ref().and_then(|data| message::read(data.as_bytes()));
        let message = message.filter(|message| {
            let is_request = message.get("method").is_some();
            requests += usize::from(is_request);
            !is_request || requests <= MAX_SERVER_REQUESTS
        });
        Sse { data: message.as_ref().map(Value::to_string), ..event }
    };
    SseStream::from_bytes_stream(chunks).map(move |event| event.map(&mut screened)).boxed()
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
