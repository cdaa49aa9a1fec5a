//! A redirect to this machine (RFC 8252, 7.3).

use std::convert::Infallible;
use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use http::header::{CACHE_CONTROL, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Request, Response, StatusCode};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use sr_model::{Error, ErrorCode, Result, Url};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

use crate::{CodeFlow, LoggedIn, invalid_config};

/// How long a person has to log in.
pub(crate) const LOGIN_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const DEFAULT_URL: &str = "http://127.0.0.1/callback";
const MAX_CONNECTIONS: usize = 64;
/// Browsers open connections that they never use. This covers a token request too.
const CONNECTION_LIFETIME: Duration = Duration::from_secs(60);
const LAST_PAGE: Duration = Duration::from_secs(1);

/// A listener that receives the browser at the end of a login.
#[derive(Debug)]
pub struct Loopback {
    listener: TcpListener,
    url: String,
    path: String,
}

/// A browser's request, and the way to answer it.
struct Visit {
    uri: http::Uri,
    page: oneshot::Sender<(StatusCode, String)>,
}

impl Loopback {
    /// A URL without a port gets a free one.
    pub(crate) async fn bind(redirect: Option<&str>) -> Result<Self> {
        let written = redirect.unwrap_or(DEFAULT_URL).trim();
        let url = Url::parse(written).ok();
        let url = url.filter(|url| url.origin().is_loopback() && !url.origin().is_secure());
        let url = url.ok_or_else(|| {
            invalid_config(
                "`redirect_url` must start with `http://127.0.0.1` or `http://localhost`",
            )
        })?;
        let (origin, is_fixed) = (url.origin(), url.origin().port() != 80);
        let address = origin.ip().unwrap_or(IpAddr::V4(Ipv4Addr::LOCALHOST));
        let failed = |cause| invalid_config(format!("cannot listen at {origin}: {cause}"));
        let listener = TcpListener::bind((address, if is_fixed { origin.port() } else { 0 })).await;
        let listener = listener.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        // Servers compare a redirect as text, so it stays as it was written.
        let written = match is_fixed {
            true => written.to_owned(),
            false => written.replacen(origin.host(), &format!("{}:{port}", origin.host()), 1),
        };
        Ok(Self { listener, url: written, path: url.path().to_owned() })
    }

    /// The redirect's URL.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Waits up to 15 minutes for the answer to `flow`, and finishes it. Any other request is
    /// turned away, and the wait goes on.
    pub async fn finish(self, flow: CodeFlow) -> Result<LoggedIn> {
        let mut connections = JoinSet::new();
        let visit = timeout(LOGIN_TIMEOUT, self.answer_to(&flow, &mut connections)).await;
        let visit = visit.map_err(|_| {
            Error::new(ErrorCode::LoginRequired, "no browser came back within 15 minutes")
                .with_help("if the browser is on another machine, use `--device`")
        })?;
        let result = flow.finish(visit.uri.query().unwrap_or_default()).await;
        let _browser_left = visit.page.send(match &result {
            Ok(_) => (StatusCode::OK, "You are logged in, and can close this page.".to_owned()),
            Err(error) => (StatusCode::BAD_REQUEST, format!("The login failed: {error}")),
        });
        _ = timeout(LAST_PAGE, connections.join_all()).await;
        result
    }

    async fn answer_to(&self, flow: &CodeFlow, connections: &mut JoinSet<()>) -> Visit {
        let (visits, mut arrived) = mpsc::channel::<Visit>(1);
        loop {
            tokio::select! {
                Ok((stream, _)) = self.listener.accept(), if connections.len() < MAX_CONNECTIONS => {
                    connections.spawn(serve(stream, visits.clone()));
                }
                Some(_) = connections.join_next() => {}
                Some(visit) = arrived.recv() => {
                    let (status, text) = match visit.uri.query().unwrap_or_default() {
                        _ if visit.uri.path() != self.path => (StatusCode::NOT_FOUND, "Not found."),
                        query if flow.is_answered_by(query) => return visit,
                        _ => (StatusCode::BAD_REQUEST, WRONG_STATE),
                    };
                    let _browser_left = visit.page.send((status, text.to_owned()));
                }
            }
        }
    }
}

const WRONG_STATE: &str = "This answer has the wrong `state`, so it belongs to another login. \
                           SchemaRouter is still waiting: open the URL that it printed last.";

/// Pages are plain text, so a server's words stay words.
async fn serve(stream: TcpStream, visits: mpsc::Sender<Visit>) {
    let service = service_fn(|request: Request<Incoming>| {
        let ((page, answered), visits) = (oneshot::channel(), visits.clone());
        let visit = Visit { uri: request.uri().clone(), page };
        async move {
            let _login_is_over = visits.send(visit).await.is_err();
            let (status, text) = answered.await.unwrap_or((StatusCode::GONE, String::new()));
            let mut reply = Response::new(text);
            *reply.status_mut() = status;
            reply.headers_mut().extend([
                (CONTENT_TYPE, HeaderValue::from_static("text/plain; charset=utf-8")),
                (X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
                (CACHE_CONTROL, HeaderValue::from_static("no-store")),
            ]);
            Ok::<_, Infallible>(reply)
        }
    });
    let mut server = http1::Builder::new();
    let connection = server.keep_alive(false).serve_connection(TokioIo::new(stream), service);
    _ = timeout(CONNECTION_LIFETIME, connection).await;
}
