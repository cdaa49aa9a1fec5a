//! The pooled HTTP client.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{
    ACCEPT_ENCODING, AUTHORIZATION, CONTENT_LENGTH, PROXY_AUTHORIZATION, USER_AGENT,
};
use http::{HeaderValue, Method, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_util::client::legacy::{self, connect::capture_connection};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use sr_model::wire::is_framing_header;
use sr_model::{Error, ErrorCode, Outcome, Result};
use tokio::time::{Instant, timeout_at};

use crate::address::{AddressPolicy, Resolver, SystemResolver};
use crate::connect::{Connector, Dialer, Reuse};
use crate::failure::{connection_failed, is_malformed_reply, timed_out};
use crate::proxy::{Proxies, ProxySettings};
use crate::tls::{Tls, TlsSettings};
use crate::{Masker, Request, Response, Streaming, Token, decode, redirect};

const AGENT: &str = concat!("schemarouter/", env!("CARGO_PKG_VERSION"));
/// Below the minute after which many load balancers drop a connection without saying so.
const POOL_IDLE: Duration = Duration::from_secs(30);

type Pool = legacy::Client<Connector, Full<Bytes>>;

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

    async fn open(&self, mut request: Request<'_>, codings: &'static str) -> Result<Streaming> {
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
        let late = |outcome| timed_out(&request.origin, request.timeout, outcome);
        let mut message = self.message(request, codings)?;
        if let Some(token) = token {
            message.headers_mut().insert(AUTHORIZATION, token.header.clone());
        }
        let spare = request.is_repeatable.then(|| message.clone());
        // From the moment a connection takes the request, it may have arrived.
        let connection = capture_connection(&mut message);
        let outcome = || match *connection.connection_metadata() {
            Some(_) => Outcome::Unknown,
            None => Outcome::NotSent,
        };
        let broken = |failure, outcome| connection_failed(&request.origin, &failure, outcome);
        let unpooled = || pool(&self.dialer, request.is_anonymous, 0);
        let sending = async {
            let reply = match request.is_anonymous && self.dialer.tls.has_identity() {
                true => unpooled().request(message),
                false => self.pool.request(message),
            };
            match (reply.await, spare) {
                (Ok(reply), _) => Ok(reply),
                (Err(failure), _) if failure.is_connect() => Err(broken(failure, Outcome::NotSent)),
                // The pool's other connections are likely to be as dead, so a new one is opened.
                (Err(failure), Some(spare)) if was_closed_meanwhile(&failure) => {
                    unpooled().request(spare).await.map_err(|again| broken(again, Outcome::Unknown))
                }
                (Err(failure), _) => Err(broken(failure, outcome())),
            }
        };
        let reply = timeout_at(deadline, sending).await.map_err(|_| late(outcome()))??;
        Reuse::note_reply(reply.extensions());
        Ok(reply)
    }

    fn message(
        &self,
        request: &Request<'_>,
        codings: &'static str,
    ) -> Result<http::Request<Full<Bytes>>> {
        if let Some(name) = request.headers.keys().find(|name| is_framing_header(name.as_str())) {
            let message = format!("the `{name}` header is the HTTP client's to write");
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let uri = absolute_uri(request)?;
        let mut headers = request.headers.clone();
        if let Some(credentials) = request.credentials {
            for (name, value) in &credentials.headers {
                headers.insert(name, value.clone());
            }
        }
        headers.entry(USER_AGENT).or_insert(HeaderValue::from_static(AGENT));
        headers.entry(ACCEPT_ENCODING).or_insert(HeaderValue::from_static(codings));
        // Many servers answer 411 to a write that states no length.
        let is_write = matches!(request.method, Method::POST | Method::PUT | Method::PATCH);
        if is_write && request.body.is_empty() {
            headers.insert(CONTENT_LENGTH, HeaderValue::from_static("0"));
        }
        // In a tunnel the proxy has been told already, and the upstream must not be.
        if !request.origin.is_secure()
            && let Some(proxy) = self.dialer.proxies.route(&uri)
            && let Some(login) = proxy.basic_auth()
        {
            headers.insert(PROXY_AUTHORIZATION, login.clone());
        }
        let mut message = http::Request::new(Full::new(request.body.clone()));
        *message.method_mut() = request.method.clone();
        *message.uri_mut() = uri;
        *message.headers_mut() = headers;
        Ok(message)
    }
}

/// A pool moves a request to another connection only if none of it has been written.
fn pool(dialer: &Arc<Dialer>, is_anonymous: bool, max_idle: usize) -> Pool {
    legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(POOL_IDLE)
        .pool_max_idle_per_host(max_idle)
        // RFC 9112, 5.1 and 5.2: a client mends both in a reply.
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .build(Connector { dialer: Arc::clone(dialer), is_anonymous })
}

fn was_closed_meanwhile(failure: &legacy::Error) -> bool {
    failure.connect_info().is_some_and(Reuse::was_kept_alive) && !is_malformed_reply(failure)
}

/// A target that starts with `/` cannot extend the authority that is put before it.
fn absolute_uri(request: &Request<'_>) -> Result<Uri> {
    let Request { origin, target, credentials, method, .. } = request;
    let invalid = |why: &dyn fmt::Display| {
        Error::new(ErrorCode::InvalidArguments, format!("the request cannot be sent: {why}"))
    };
    if !target.starts_with('/') || target.contains('#') || method == Method::CONNECT {
        return Err(invalid(&"its target is not a path"));
    }
    let signed = credentials.map(|credentials| credentials.sign_target(target));
    let uri = format!("{origin}{}", signed.as_ref().unwrap_or(target));
    Uri::try_from(uri).map_err(|why| invalid(&why))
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
        let pool = pool(&dialer, false, usize::MAX);
        let proxy_masker = Masker::default().with(&dialer.proxies.secrets());
        Ok(Client { pool: Arc::new(pool), dialer, proxy_masker })
    }
}
