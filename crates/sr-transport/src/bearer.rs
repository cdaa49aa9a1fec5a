//! Bearer tokens that are obtained while a process runs.

use std::fmt;
use std::ops::Deref;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, HeaderValue, StatusCode};
use hyper::body::Incoming;
use sr_model::{Error, ErrorCode, Origin, Outcome, Result};
use tokio::time::{Instant, timeout_at};

use crate::failure::timed_out;
use crate::headers::sensitive;
use crate::{Client, Credentials, Masker, Request, Secret};

/// The answer of a [`TokenSource`].
pub type Obtaining<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// Gives each request a bearer token. [`Auth::tokens`](crate::Auth::tokens) puts one to use.
pub trait TokenSource: Send + Sync {
    /// A token for one request. After an error, that request is not sent.
    fn token<'a>(&'a self, request: TokenRequest<'a>) -> Obtaining<'a, Token>;

    /// Fails as [`token`](Self::token) would, if it takes a person to mend that. No request follows.
    fn check<'a>(&'a self, _request: TokenRequest<'a>) -> Obtaining<'a, ()> {
        Box::pin(async { Ok(()) })
    }

    /// Learns that the upstream answered `token` with a 401 or a 403.
    ///
    /// After `true`, a [repeatable](crate::Request::repeatable) request is sent once more, with the
    /// next token. An error takes the place of the reply.
    fn refused<'a>(
        &'a self,
        request: TokenRequest<'a>,
        token: &'a Token,
        status: StatusCode,
        headers: &'a HeaderMap,
    ) -> Obtaining<'a, bool>;

    /// A masker for the tokens that may still be valid.
    fn masker(&self) -> Masker;
}

/// What a token is wanted for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TokenRequest<'a> {
    /// The source's client, whose address policy holds for token endpoints too.
    pub client: &'a Client,
    /// Where the token will go.
    pub origin: &'a Origin,
    /// Masks the source's other secrets.
    pub masker: &'a Masker,
    /// The time that the whole request has.
    pub timeout: Duration,
}

/// A bearer token that fits in a header.
#[derive(Clone, Debug)]
pub struct Token {
    pub(crate) header: HeaderValue,
    masker: Masker,
}

impl Token {
    /// # Errors
    /// `invalid_response` if it is empty or holds a control character.
    pub fn new(token: &Secret) -> Result<Self> {
        let header = sensitive(&format!("Bearer {}", token.expose()));
        let header = header.filter(|_| !token.expose().is_empty()).ok_or_else(|| {
            Error::new(
                ErrorCode::InvalidResponse,
                "the token is empty or holds a control character",
            )
        })?;
        Ok(Self { header, masker: Masker::default().with([token]) })
    }

    /// A masker for this token.
    pub fn masker(&self) -> &Masker {
        &self.masker
    }

    /// Whether this is the token `text`.
    pub fn is(&self, text: &Secret) -> bool {
        self.header.as_bytes().strip_prefix(b"Bearer ") == Some(text.expose().as_bytes())
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.header == other.header
    }
}

impl Client {
    /// [Checks](TokenSource::check) that `credentials` can give a request to `origin` its token.
    ///
    /// # Errors
    /// Those of their token source, or `timeout`.
    pub async fn check_token(
        &self,
        credentials: &Credentials,
        origin: &Origin,
        timeout: Duration,
    ) -> Result<()> {
        let Some(source) = credentials.token_source() else { return Ok(()) };
        let wanted = TokenRequest { client: self, origin, masker: &credentials.masker, timeout };
        let late = |_| timed_out(origin, timeout, Outcome::NotSent).context("awaiting a token");
        tokio::time::timeout(timeout, source.check(wanted)).await.map_err(late)?
    }

    pub(crate) async fn authenticated(
        &self,
        request: &Request<'_>,
        codings: &'static str,
        deadline: Instant,
    ) -> Result<http::Response<Incoming>> {
        let source = request.credentials.and_then(|it| Some((it.token_source()?, &it.masker)));
        match source {
            None => self.exchange(request, None, codings, deadline).await,
            Some((source, masker)) => {
                Box::pin(self.with_token(request, source.as_ref(), masker, codings, deadline)).await
            }
        }
    }

    /// One exchange, or two if the source of a refused token says that the next one may do.
    async fn with_token(
        &self,
        request: &Request<'_>,
        source: &dyn TokenSource,
        masker: &Masker,
        codings: &'static str,
        deadline: Instant,
    ) -> Result<http::Response<Incoming>> {
        let Request { origin, timeout, .. } = request;
        let wanted = TokenRequest { client: self, origin, masker, timeout: *timeout };
        let late = |_| timed_out(origin, *timeout, Outcome::NotSent).context("awaiting a token");
        let attempt = || async move {
            let token = timeout_at(deadline, source.token(wanted)).await.map_err(late)??;
            let reply = self.exchange(request, Some(&token), codings, deadline).await?;
            Ok::<_, Error>((token, reply))
        };
        let (token, reply) = attempt().await?;
        if !matches!(reply.status(), StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Ok(reply);
        }
        // From here on the request has been sent and turned away, whatever else fails.
        let rejected = |error: Error| match error.outcome() {
            Outcome::NotSent => error.with_outcome(Outcome::Rejected),
            _ => error,
        };
        let verdict = source.refused(wanted, &token, reply.status(), reply.headers());
        let verdict = timeout_at(deadline, verdict).await.map_err(late).flatten();
        if !(verdict.map_err(rejected)? && request.is_repeatable) {
            return Ok(reply);
        }
        attempt().await.map(|(_, reply)| reply).map_err(rejected)
    }
}

/// Keeps the types that hold a token source unwind-safe, which a bare trait object would not.
pub(crate) struct SharedTokens(AssertUnwindSafe<Arc<dyn TokenSource>>);

impl SharedTokens {
    pub(crate) fn new(source: Arc<dyn TokenSource>) -> Self {
        Self(AssertUnwindSafe(source))
    }
}

impl Deref for SharedTokens {
    type Target = Arc<dyn TokenSource>;

    fn deref(&self) -> &Self::Target {
        &self.0.0
    }
}

impl Clone for SharedTokens {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(self))
    }
}

impl fmt::Debug for SharedTokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("TokenSource(..)")
    }
}
