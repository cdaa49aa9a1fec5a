//! OAuth 2.0 client credentials (RFC 6749, 4.4): one cached token, renewed once for all callers.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, Result};
use tokio::time::Instant;

use crate::auth::OAuth;
use crate::credentials::{basic, percent_encoded};
use crate::headers::sensitive;
use crate::{
    Client, Masker, Obtaining, Request, Response, Secret, Token, TokenRequest, TokenSource,
};

/// A token is renewed this long before it expires, or halfway if it is short-lived.
const MARGIN: Duration = Duration::from_secs(60);
/// The lifetime assumed when the server gives none.
const DEFAULT_LIFETIME: Duration = Duration::from_secs(3600);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MAX_REPLY_BYTES: usize = 64 << 10;
/// While the old token still works: the longest that a renewal holds up a call, and the pause
/// after one that failed.
const EARLY_RENEWAL: Duration = Duration::from_secs(5);
/// The registered types that need more than a header. Servers call bearer tokens many things.
const NOT_BEARER: &[&str] = &["dpop", "mac", "n_a", "pop"];

/// The tokens that one OAuth client obtains without a person.
pub struct ClientTokens {
    client: OAuth,
    /// Held for the length of a renewal, so that other callers wait for its result.
    renewing: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    latest: Option<Result<Arc<Issued>>>,
    renew_at: Option<Instant>,
    renewals: u64,
    /// The token that is given in exchange.
    subject: Option<Secret>,
    /// A replaced token may stay valid for a while, so it stays masked.
    maskers: [Masker; 2],
}

struct Issued {
    token: Token,
    renew_at: Instant,
    expires_at: Instant,
}

impl State {
    fn unexpired(&self) -> Option<Arc<Issued>> {
        let token = self.latest.as_ref()?.as_ref().ok()?;
        (Instant::now() < token.expires_at).then(|| Arc::clone(token))
    }

    /// Takes the result of a renewal. A failure does not replace a token that still works.
    fn record(&mut self, renewed: Result<Arc<Issued>>) -> Result<Arc<Issued>> {
        match (&renewed, self.unexpired()) {
            (Ok(token), _) => {
                let [newest, _] = std::mem::take(&mut self.maskers);
                self.maskers = [token.token.masker().clone(), newest];
                self.renew_at = Some(token.renew_at);
            }
            (Err(error), Some(held)) => {
                tracing::warn!(%error, "an OAuth token is used until it expires");
                self.renew_at = Some(Instant::now() + EARLY_RENEWAL);
                return Ok(held);
            }
            (Err(_), None) => {}
        }
        self.renewals += 1;
        self.latest.insert(renewed).clone()
    }
}

impl TokenSource for ClientTokens {
    fn token<'a>(&'a self, request: TokenRequest<'a>) -> Obtaining<'a, Token> {
        let issued = self.get(request.client, request.masker, request.timeout);
        Box::pin(async { Ok(issued.await?.token.clone()) })
    }

    /// Drops the token, unless it has been replaced already.
    fn refused<'a>(
        &'a self,
        _: TokenRequest<'a>,
        token: &'a Token,
        status: StatusCode,
        _: &'a HeaderMap,
    ) -> Obtaining<'a, bool> {
        if status == StatusCode::UNAUTHORIZED {
            self.state().latest.take_if(|held| held.as_ref().is_ok_and(|it| it.token == *token));
        }
        Box::pin(async { Ok(false) })
    }

    fn masker(&self) -> Masker {
        self.state().maskers.iter().fold(Masker::default(), Masker::and)
    }
}

impl ClientTokens {
    /// Nothing is sent until a token is wanted.
    pub fn new(client: OAuth) -> Self {
        Self { client, renewing: tokio::sync::Mutex::default(), state: Mutex::default() }
    }

    /// Sends `token` as the `subject_token` of later token requests (RFC 8693, 2.1).
    pub fn set_subject_token(&self, token: Secret) {
        self.state().subject = Some(token);
    }

    /// A token for one call. `known` masks the source's other secrets in the token endpoint's errors.
    async fn get(&self, http: &Client, known: &Masker, timeout: Duration) -> Result<Arc<Issued>> {
        let (held, is_due, seen) = {
            let state = self.state();
            (
                state.unexpired(),
                state.renew_at.is_none_or(|at| at <= Instant::now()),
                state.renewals,
            )
        };
        let (_turn, timeout) = match held {
            Some(token) if !is_due => return Ok(token),
            Some(token) => match self.renewing.try_lock() {
                Ok(turn) => (turn, EARLY_RENEWAL.min(timeout / 2)),
                Err(_) => return Ok(token),
            },
            None => (self.renewing.lock().await, timeout),
        };
        if let State { latest: Some(result), renewals, .. } = &*self.state()
            && *renewals != seen
        {
            return result.clone();
        }
        let result = self.fetch(http, known, timeout).await.map(Arc::new).map_err(|error| {
            // Whatever became of the token request, the call itself never left.
            error.context("cannot obtain an OAuth token").with_outcome(Outcome::NotSent)
        });
        self.state().record(result)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn fetch(&self, http: &Client, known: &Masker, timeout: Duration) -> Result<Issued> {
        let OAuth { token_url, client_id, client_secret, secret_in_body, .. } = &self.client;
        // RFC 6749, 2.3.1: both are form-encoded before they are joined.
        let login =
            basic(&percent_encoded(client_id.expose()), &percent_encoded(client_secret.expose()));
        let subject = self.state().subject.clone();
        let known = &known.clone().with(&subject);
        let mut request = Request::new(Method::POST, token_url)
            .header(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"))
            .header(ACCEPT, HeaderValue::from_static("application/json"))
            .body(self.form(subject.as_ref()))
            .repeatable(true)
            .timeout(timeout)
            .max_bytes(MAX_REPLY_BYTES);
        if !secret_in_body && let Some(login) = sensitive(login.expose()) {
            request = request.header(AUTHORIZATION, login);
        }
        let response = Box::pin(http.send(request)).await.map_err(|error| known.error(error))?;
        if response.status().is_success() {
            let issued = Issued::granted(&response)?;
            if subject.is_some_and(|subject| issued.token.is(&subject)) {
                let message = "the caller's own token came back, and that is never passed on";
                return Err(Error::new(ErrorCode::InvalidResponse, message));
            }
            return Ok(issued);
        }
        let masker = Masker::default().with([&login]).and(known).and(&self.masker());
        Err(response.masked(&masker).error().with_help("check the settings under `auth.oauth`"))
    }

    fn form(&self, subject: Option<&Secret>) -> String {
        let client = &self.client;
        let mut form = form_urlencoded::Serializer::new(String::new());
        if !client.params.contains_key("grant_type") {
            form.append_pair("grant_type", "client_credentials");
        }
        if !client.scopes.is_empty() {
            form.append_pair("scope", &client.scopes.join(" "));
        }
        if client.secret_in_body {
            form.append_pair("client_id", client.client_id.expose());
            form.append_pair("client_secret", client.client_secret.expose());
        }
        form.extend_pairs(subject.map(|token| ("subject_token", token.expose())));
        form.extend_pairs(&client.params).finish()
    }
}

impl fmt::Debug for ClientTokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.client.fmt(f)
    }
}

#[derive(Deserialize)]
struct Grant {
    access_token: Secret,
    token_type: Option<String>,
    /// A number, although some servers send it as a string.
    #[serde(default)]
    expires_in: Value,
}

impl Issued {
    /// The reply may hold a token, so no error quotes it.
    fn granted(response: &Response) -> Result<Self> {
        let invalid = |why| Error::new(ErrorCode::InvalidResponse, why);
        let grant: Grant = serde_json::from_slice(response.body())
            .map_err(|_| invalid("the reply is not a JSON object with an `access_token`"))?;
        if grant.token_type.is_some_and(|kind| NOT_BEARER.contains(&&*kind.to_lowercase())) {
            return Err(invalid("the token is not a bearer token"));
        }
        let seconds = grant.expires_in.as_f64().or_else(|| grant.expires_in.as_str()?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let lifetime = lifetime.unwrap_or(DEFAULT_LIFETIME).min(MAX_LIFETIME);
        Ok(Self {
            token: Token::new(&grant.access_token)?,
            renew_at: Instant::now() + (lifetime - MARGIN.min(lifetime / 2)),
            expires_at: Instant::now() + lifetime,
        })
    }
}
