//! OAuth 2.0 client credentials (RFC 6749, 4.4): one cached token, renewed once for all callers.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Method};
use serde::Deserialize;
use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, Result};
use tokio::time::Instant;

use crate::auth::OAuth;
use crate::credentials::{basic, percent_encoded};
use crate::headers::sensitive;
use crate::{Client, Masker, Request, Response, Secret};

/// A token is renewed this long before it expires, or halfway if it is short-lived.
const MARGIN: Duration = Duration::from_secs(60);
/// The lifetime assumed when the server gives none.
const DEFAULT_LIFETIME: Duration = Duration::from_secs(3600);
const MAX_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MAX_REPLY_BYTES: usize = 64 << 10;

pub(crate) struct Tokens {
    client: OAuth,
    /// Held for the length of a renewal, so that other callers wait for its result.
    renewing: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    latest: Option<Result<Arc<Token>>>,
    renewals: u64,
    /// A replaced token may stay valid for a while, so it stays masked.
    maskers: [Masker; 2],
}

pub(crate) struct Token {
    pub(crate) header: HeaderValue,
    masker: Masker,
    renew_at: Instant,
}

impl Tokens {
    pub(crate) fn new(client: OAuth) -> Self {
        Self { client, renewing: tokio::sync::Mutex::default(), state: Mutex::default() }
    }

    pub(crate) async fn get(&self, http: &Client, timeout: Duration) -> Result<Arc<Token>> {
        let seen = match &*self.state() {
            State { latest: Some(Ok(token)), .. } if Instant::now() < token.renew_at => {
                return Ok(Arc::clone(token));
            }
            state => state.renewals,
        };
        let _turn = self.renewing.lock().await;
        if let State { latest: Some(result), renewals, .. } = &*self.state()
            && *renewals != seen
        {
            return result.clone();
        }
        let result = self.fetch(http, timeout).await.map(Arc::new).map_err(|error| {
            // Whatever became of the token request, the call itself never left.
            error.context("cannot obtain an OAuth token").with_outcome(Outcome::NotSent)
        });
        let mut state = self.state();
        if let Ok(token) = &result {
            let [newest, _] = std::mem::take(&mut state.maskers);
            state.maskers = [token.masker.clone(), newest];
        }
        state.renewals += 1;
        state.latest = Some(result.clone());
        result
    }

    /// Drops a token that the upstream refused, unless it has been replaced already.
    pub(crate) fn revoke(&self, refused: &Arc<Token>) {
        self.state().latest.take_if(|held| held.as_ref().is_ok_and(|t| Arc::ptr_eq(t, refused)));
    }

    pub(crate) fn masker(&self) -> Masker {
        self.state().maskers.iter().fold(Masker::default(), Masker::and)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn fetch(&self, http: &Client, timeout: Duration) -> Result<Token> {
        let OAuth { token_url, client_id, client_secret, secret_in_body, .. } = &self.client;
        // RFC 6749, 2.3.1: both are form-encoded before they are joined.
        let login =
            basic(&percent_encoded(client_id.expose()), &percent_encoded(client_secret.expose()));
        let mut request = Request::new(Method::POST, token_url)
            .header(CONTENT_TYPE, HeaderValue::from_static("application/x-www-form-urlencoded"))
            .header(ACCEPT, HeaderValue::from_static("application/json"))
            .body(self.form())
            .timeout(timeout)
            .max_bytes(MAX_REPLY_BYTES);
        if !secret_in_body && let Some(login) = sensitive(login.expose()) {
            request = request.header(AUTHORIZATION, login);
        }
        let response = Box::pin(http.send(request)).await?;
        if response.status().is_success() {
            return Token::granted(&response);
        }
        let masker = Masker::default().with([client_secret, &login]).and(&self.masker());
        Err(response.masked(&masker).error().with_help("check the settings under `auth.oauth`"))
    }

    fn form(&self) -> String {
        let client = &self.client;
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.append_pair("grant_type", "client_credentials");
        if !client.scopes.is_empty() {
            form.append_pair("scope", &client.scopes.join(" "));
        }
        if client.secret_in_body {
            form.append_pair("client_id", client.client_id.expose());
            form.append_pair("client_secret", client.client_secret.expose());
        }
        form.extend_pairs(&client.params).finish()
    }
}

impl fmt::Debug for Tokens {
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

impl Token {
    /// The reply may hold a token, so no error quotes it.
    fn granted(response: &Response) -> Result<Self> {
        let invalid = |why| Error::new(ErrorCode::InvalidResponse, why);
        let grant: Grant = serde_json::from_slice(response.body())
            .map_err(|_| invalid("the reply is not a JSON object with an `access_token`"))?;
        if grant.token_type.is_some_and(|kind| !kind.eq_ignore_ascii_case("bearer")) {
            return Err(invalid("the token is not a bearer token"));
        }
        let header = sensitive(&format!("Bearer {}", grant.access_token.expose()))
            .ok_or_else(|| invalid("the token holds a control character"))?;
        let seconds = grant.expires_in.as_f64().or_else(|| grant.expires_in.as_str()?.parse().ok());
        let lifetime = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        let lifetime = lifetime.unwrap_or(DEFAULT_LIFETIME).min(MAX_LIFETIME);
        Ok(Self {
            header,
            masker: Masker::default().with([&grant.access_token]),
            renew_at: Instant::now() + (lifetime - MARGIN.min(lifetime / 2)),
        })
    }
}
