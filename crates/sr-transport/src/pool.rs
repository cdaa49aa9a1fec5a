//! Keeps HTTP/1.1 connections open between requests.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use bytes::Bytes;
use http::header::{HOST, PROXY_AUTHORIZATION};
use http::{HeaderValue, Uri};
use http_body_util::Full;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use sr_model::Origin;
use tokio::time::Instant;

use crate::connect::{BoxError, Dialer, Route};

/// Below the minute after which many load balancers drop a connection without saying so.
const LONGEST_IDLE: Duration = Duration::from_secs(30);

pub(crate) type Message = http::Request<Full<Bytes>>;

/// A connection to one origin, which carries one request at a time.
pub(crate) struct Connection {
    pub(crate) sender: SendRequest<Full<Bytes>>,
    origin: Origin,
    host: HeaderValue,
    route: Route,
}

/// The connections that wait for a request.
#[derive(Default)]
pub(crate) struct Pool(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    /// Each with the time since when it waits; the latest is last.
    connections: Vec<(Connection, Instant)>,
    /// Whether a task closes those that have waited too long.
    is_watched: bool,
}

impl Connection {
    /// An anonymous connection shows no client certificate.
    pub(crate) async fn open(
        dialer: &Dialer,
        origin: &Origin,
        is_anonymous: bool,
    ) -> Result<Self, BoxError> {
        let uri = Uri::try_from(origin.to_string())?;
        let host = uri.authority().map_or(origin.host(), |it| it.as_str()).try_into()?;
        let (stream, route) = dialer.connect(&uri, is_anonymous).await?;
        // RFC 9112, 5.1 and 5.2: a client mends both in a reply.
        let (mut sender, driver) = http1::Builder::new()
            .allow_spaces_after_header_name_in_responses(true)
            .allow_obsolete_multiline_headers_in_responses(true)
            .handshake(TokioIo::new(stream))
            .await?;
        let driver = tokio::spawn(driver);
        if let Err(closed) = sender.ready().await {
            return Err(driver.await?.err().unwrap_or(closed).into());
        }
        Ok(Self { sender, origin: origin.clone(), host, route })
    }

    /// Completes a message, whose target is a path, for the peer of this connection.
    pub(crate) fn address(&self, message: &mut Message) -> Result<(), BoxError> {
        if let Route::Forwarded { login } = &self.route {
            *message.uri_mut() = format!("{}{}", self.origin, message.uri()).try_into()?;
            if let Some(login) = login {
                message.headers_mut().insert(PROXY_AUTHORIZATION, login.clone());
            }
        }
        message.headers_mut().entry(HOST).or_insert_with(|| self.host.clone());
        Ok(())
    }
}

impl Pool {
    /// The connection to `origin` that was used last.
    pub(crate) fn take(&self, origin: &Origin) -> Option<Connection> {
        let connections = &mut self.waiting().connections;
        loop {
            let position = connections.iter().rposition(|(it, _)| it.origin == *origin)?;
            let waiting = connections.remove(position);
            if is_usable(&waiting) {
                return Some(waiting.0);
            }
        }
    }

    /// Takes a connection whose reply has begun, and offers it again once that has ended.
    pub(crate) fn give_back(self: &Arc<Self>, mut connection: Connection) {
        if connection.sender.is_ready() {
            return self.keep(connection);
        }
        let pool = Arc::downgrade(self);
        tokio::spawn(async move {
            connection.sender.ready().await.ok()?;
            pool.upgrade().map(|pool| pool.keep(connection))
        });
    }

    fn keep(self: &Arc<Self>, connection: Connection) {
        let mut waiting = self.waiting();
        waiting.connections.push((connection, Instant::now()));
        if !std::mem::replace(&mut waiting.is_watched, true) {
            tokio::spawn(close_idle(Arc::downgrade(self)));
        }
    }

    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn is_usable((connection, since): &(Connection, Instant)) -> bool {
    connection.sender.is_ready() && since.elapsed() < LONGEST_IDLE
}

async fn close_idle(pool: Weak<Pool>) {
    loop {
        tokio::time::sleep(LONGEST_IDLE).await;
        let Some(pool) = pool.upgrade() else { return };
        let mut waiting = pool.waiting();
        waiting.connections.retain(is_usable);
        waiting.is_watched = !waiting.connections.is_empty();
        if !waiting.is_watched {
            return;
        }
    }
}
