//! The pooled HTTP client.

use std::fmt;
use std::sync::Arc;

use http::header::{ACCEPT_ENCODING, AUTHORIZATION, CONTENT_LENGTH, USER_AGENT};
use http::{HeaderMap, HeaderValue, Method, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use sr_model::wire::is_framing_header;
use sr_model::{Error, ErrorCode, Outcome, Result};
use tokio::time::{Instant, timeout_at};

use crate::address::{AddressPolicy, Resolver, SystemResolver};
use crate::connect::Dialer;
use crate::failure::{connection_failed, is_malformed_reply, timed_out};
use crate::pool::{Connection, Message, Pool};
use crate::proxy::{Proxies, ProxySettings};
use crate::tls::{Tls, TlsSettings};
use crate::{Masker, Obtaining, Request, Response, Streaming, Token, decode, redirect};

const AGENT: &str = concat!("schemarouter/", env!("CARGO_PKG_VERSION"));

/// An HTTP/1.1 client that keeps connections alive. Clones share the pool.
///
/// It never repeats a request of which any byte may have been written, unless that is
/// [repeatable](Request::repeatable).
#[derive(Clone)]
pub struct Client {
    pool: Arc<Pool>,
    dialer: Arc<Dialer>,
    proxy_masker: Masker,
}

impl Client {
    /// Starts from the defaults: any address, the system's roots and the environment's proxy.
    pub fn builder() -> ClientBuilder {
        ClientBuilder::default()
    }

    /// Sends a request and reads its whole reply: bounded, decompressed and masked.
    ///
    /// A reply with any status is `Ok`; see [`Response::success`].
    pub async fn send(&self, request: Request<'_>) -> Result<Response> {
        self.send_with(request, |_, _| ()).await
    }

    /// As [`Self::send`], reporting the bytes received so far and, if announced, their total.
    pub async fn send_with(
        &self,
        request: Request<'_>,
        progress: impl FnMut(u64, Option<u64>),
    ) -> Result<Response> {
        self.open(request, decode::ACCEPTED).await?.collect_with(progress).await
    }

    /// Sends a request and returns once the reply's head has arrived.
    pub async fn stream(&self, request: Request<'_>) -> Result<Streaming> {
        self.open(request, "identity").await
    }

    /// Boxed, so that it is compiled once, and not in each crate that awaits it.
    fn open<'a>(&'a self, request: Request<'a>, codings: &'static str) -> Obtaining<'a, Streaming> {
        Box::pin(self.follow(request, codings))
    }

    async fn follow(&self, mut request: Request<'_>, codings: &'static str) -> Result<Streaming> {
        let deadline = Instant::now() + request.timeout;
        let credentials = request.credentials;
        let masker = || credentials.map(|c| c.masker()).unwrap_or_default().and(&self.proxy_masker);
        let failed = |error| masker().error(error);
        let (mut followed, mut final_url) = (0, None);
        loop {
            let reply = self.authenticated(&request, codings, deadline).await;
            let reply = reply.map_err(|error| match error.outcome() {
                // The request did reach the place that redirected it.
                Outcome::NotSent if followed > 0 => failed(error.with_outcome(Outcome::Unknown)),
                _ => failed(error),
            })?;
            let next = redirect::follow(&mut request, reply.status(), reply.headers(), followed);
            match next.map_err(|error| failed(error.with_outcome(Outcome::Unknown)))? {
                Some(url) => (followed, final_url) = (followed + 1, Some(url)),
                None => return Ok(Streaming::new(reply, request, final_url, deadline, masker())),
            }
        }
    }

    pub(crate) async fn exchange(
        &self,
        request: &Request<'_>,
        token: Option<&Token>,
        codings: &'static str,
        deadline: Instant,
    ) -> Result<http::Response<Incoming>> {
        let mut outcome = Outcome::NotSent;
        let reply = timeout_at(deadline, self.deliver(request, token, codings, &mut outcome)).await;
        reply.unwrap_or_else(|_| Err(timed_out(&request.origin, request.timeout, outcome)))
    }

    /// Keeps `outcome` up to date, for a caller that stops waiting.
    async fn deliver(
        &self,
        request: &Request<'_>,
        token: Option<&Token>,
        codings: &'static str,
        outcome: &mut Outcome,
    ) -> Result<http::Response<Incoming>> {
        let origin = &request.origin;
        // The pool's connections have shown the client certificate.
        let is_pooled = !(request.is_anonymous && self.dialer.tls.has_identity());
        let mut may_reuse = is_pooled;
        loop {
            let mut message = message(request, token, codings)?;
            let kept = may_reuse.then(|| self.pool.take(origin)).flatten();
            let is_reused = kept.is_some();
            let mut connection = match kept {
                Some(kept) => kept,
                None => Box::pin(Connection::open(&self.dialer, origin, !is_pooled))
                    .await
                    .map_err(|why| connection_failed(origin, &*why, *outcome))?,
            };
            connection
                .address(&mut message)
                .map_err(|why| unsendable(&why).with_outcome(*outcome))?;
            // From the moment a connection takes the request, it may have arrived.
            *outcome = Outcome::Unknown;
            let failure = match connection.sender.try_send_request(message).await {
                Ok(reply) if is_pooled => {
                    self.pool.give_back(connection);
                    return Ok(reply);
                }
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if is_reused && failure.message().is_some() {
                // The connection handed it back, without having written any of it.
                *outcome = Outcome::NotSent;
                continue;
            }
            let failure = failure.into_error();
            if !(is_reused && request.is_repeatable) || is_malformed_reply(&failure) {
                return Err(connection_failed(origin, &failure, Outcome::Unknown));
            }
            // The pool's other connections are likely to be as dead, so a new one is opened.
            may_reuse = false;
        }
    }
}

fn message(request: &Request<'_>, token: Option<&Token>, codings: &'static str) -> Result<Message> {
    /// Room for the headers that are added here and by the connection.
    const ADDED: usize = 6;
    let mut headers = HeaderMap::with_capacity(ADDED);
    for (name, value) in &request.headers {
        if is_framing_header(name.as_str()) {
            let message = format!("the `{name}` header is the HTTP client's to write");
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        headers.append(name, value.clone());
    }
    for (name, value) in request.credentials.iter().flat_map(|it| &it.headers) {
        headers.insert(name, value.clone());
    }
    headers.entry(USER_AGENT).or_insert(const { HeaderValue::from_static(AGENT) });
    headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static(codings));
    // Many servers answer 411 to a write that states no length.
    let is_write = matches!(request.method, Method::POST | Method::PUT | Method::PATCH);
    if is_write && request.body.is_empty() {
        headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
    }
    if let Some(token) = token {
        headers.insert(AUTHORIZATION, token.header.clone());
    }
    let mut message = Message::new(Full::new(request.body.clone()));
    *message.method_mut() = request.method.clone();
    *message.uri_mut() = target(request)?;
    *message.headers_mut() = headers;
    Ok(message)
}

/// A target that starts with `/` cannot extend the authority that a proxy gets before it.
fn target(request: &Request<'_>) -> Result<Uri> {
    let Request { target, credentials, method, .. } = request;
    if !target.starts_with('/') || target.contains('#') || method == Method::CONNECT {
        return Err(unsendable(&"its target is not a path"));
    }
    let signed = credentials.map_or_else(|| target.clone(), |it| it.sign_target(target));
    Uri::try_from(signed).map_err(|why| unsendable(&why))
}

fn unsendable(why: &dyn fmt::Display) -> Error {
    Error::new(ErrorCode::InvalidArguments, format!("the request cannot be sent: {why}"))
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("policy", &self.dialer.policy).finish_non_exhaustive()
    }
}

/// The settings of a [`Client`].
#[derive(Clone, Default)]
#[must_use]
pub struct ClientBuilder {
    policy: AddressPolicy,
    tls: TlsSettings,
    proxy: ProxySettings,
    resolver: Option<Arc<dyn Resolver>>,
}

impl ClientBuilder {
    /// Restricts the addresses that may be dialled.
    pub fn address_policy(self, policy: AddressPolicy) -> Self {
        Self { policy, ..self }
    }

    /// Adds an authority or a client certificate.
    pub fn tls(self, tls: TlsSettings) -> Self {
        Self { tls, ..self }
    }

    /// Chooses a proxy, or none.
    pub fn proxy(self, proxy: ProxySettings) -> Self {
        Self { proxy, ..self }
    }

    /// Replaces the system's name resolution.
    pub fn resolver(self, resolver: Arc<dyn Resolver>) -> Self {
        Self { resolver: Some(resolver), ..self }
    }

    /// Checks the settings and reads the files that they name. Nothing is dialled.
    pub fn build(self) -> Result<Client> {
        let dialer = Arc::new(Dialer {
            proxies: Proxies::new(&self.proxy, &self.policy)?,
            tls: Tls::load(&self.tls)?,
            resolver: self.resolver.unwrap_or_else(|| Arc::new(SystemResolver)),
            policy: self.policy,
        });
        let proxy_masker = Masker::default().with(&dialer.proxies.secrets());
        Ok(Client { pool: Arc::default(), dialer, proxy_masker })
    }
}
