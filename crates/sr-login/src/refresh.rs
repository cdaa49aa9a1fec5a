//! Gives calls a login's token, and refreshes it once for all who wait.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde_json::Value;
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_transport::{
    Client, HeaderMap, Masker, Obtaining, Secret, StatusCode, Token, TokenRequest, TokenSource,
};

use crate::challenge::{Challenge, distinct_scopes};
use crate::endpoint::{OAUTH_ERROR, TokenEndpoint};
use crate::record::{Record, Tokens};
use crate::resource::Resource;
use crate::{Login, LoginSettings};

/// The longest that a refresh holds up a call whose token still works, and how long a failed
/// refresh answers for the next ones.
const PAUSE: Duration = Duration::from_secs(5);

/// Each refresh of this process holds a share until its result is saved.
static UNDER_WAY: tokio::sync::RwLock<()> = tokio::sync::RwLock::const_new(());

/// Waits up to 30 seconds for the refreshes that calls have stopped waiting for.
///
/// Call it before the process ends. A rotated refresh token that is not saved costs the login.
pub async fn finish_refreshes() {
    if tokio::time::timeout(sr_transport::DEFAULT_TIMEOUT, UNDER_WAY.write()).await.is_err() {
        tracing::warn!("the refresh of a login did not finish");
    }
}

#[derive(Clone)]
pub(crate) struct LoginTokens(Arc<Shared>);

struct Shared {
    login: Login,
    /// Held for the length of a refresh. It keeps the failure of the last one.
    refreshing: tokio::sync::Mutex<Option<(Tokens, Instant, Error)>>,
    /// The login as last read, and the one before it, whose token may still be valid.
    known: Mutex<[Option<Arc<Known>>; 2]>,
}

/// One stored state of a login that has tokens.
struct Known {
    text: Secret,
    record: Record,
    tokens: Tokens,
    token: Token,
    masker: Masker,
    is_server_checked: AtomicBool,
}

impl TokenSource for LoginTokens {
    fn token<'a>(&'a self, request: TokenRequest<'a>) -> Obtaining<'a, Token> {
        Box::pin(self.usable(request))
    }

    fn check<'a>(&'a self, request: TokenRequest<'a>) -> Obtaining<'a, ()> {
        Box::pin(async move { self.usable(request).await.map(drop) })
    }

    fn refused<'a>(
        &'a self,
        request: TokenRequest<'a>,
        token: &'a Token,
        status: StatusCode,
        headers: &'a HeaderMap,
    ) -> Obtaining<'a, bool> {
        Box::pin(async move {
            let challenge = Challenge::read(headers);
            if challenge.error.as_deref() == Some("insufficient_scope") {
                return self.note_demand(challenge.scopes).await.map(|()| false);
            }
            if status != StatusCode::UNAUTHORIZED {
                return Ok(false);
            }
            // This is done for a write too, so that the next process finds a token that works.
            let known = self.load().await?;
            if known.token == *token {
                self.refresh(request.client, &known).await?;
            }
            Ok(true)
        })
    }

    fn masker(&self) -> Masker {
        self.known().iter().flatten().fold(Masker::default(), |all, it| all.and(&it.masker))
    }
}

impl LoginTokens {
    pub(crate) fn new(login: Login) -> Self {
        let (refreshing, known) = Default::default();
        Self(Arc::new(Shared { login, refreshing, known }))
    }

    async fn usable(&self, request: TokenRequest<'_>) -> Result<Token> {
        if request.origin != self.0.login.destination().origin() {
            return Err(self.required(format!("the login is not for {}", request.origin)));
        }
        let known = self.load().await?;
        if known.tokens.has_expired() {
            return Ok(self.refresh(request.client, &known).await?.token.clone());
        }
        if known.tokens.is_due() && known.tokens.refresh.is_some() {
            let wait = PAUSE.min(request.timeout / 2);
            match tokio::time::timeout(wait, self.refresh(request.client, &known)).await {
                Ok(Ok(fresh)) => return Ok(fresh.token.clone()),
                Ok(Err(error)) if error.code() == ErrorCode::LoginRequired => return Err(error),
                _ => tracing::warn!("a login was not refreshed, and is used until it expires"),
            }
        } else if !known.is_server_checked.load(Ordering::Relaxed) {
            self.check_server(request.client, &known).await?;
        }
        Ok(known.token.clone())
    }

    /// Reads the store on every call, so that a login or logout elsewhere counts at once.
    async fn load(&self) -> Result<Arc<Known>> {
        let (login, source) = (&self.0.login, self.0.login.source());
        let text = login.stored_text().await?;
        let text = text.ok_or_else(|| login.missing())?;
        let mut known = self.known();
        if let Some(same) = known.iter().flatten().find(|it| it.text.expose() == text.expose()) {
            return Ok(Arc::clone(same));
        }
        let record = Record::parse(source, &text)?;
        let tokens = record.tokens.clone().ok_or_else(|| self.ended())?;
        let secrets = record.secrets();
        let masker = Masker::default().with(secrets.iter().chain(&login.settings().client_secret));
        let token = Token::new(&tokens.access.as_str().into())?;
        let is_server_checked = AtomicBool::new(false);
        let new = Arc::new(Known { text, record, tokens, token, masker, is_server_checked });
        let [latest, _] = std::mem::take(&mut *known);
        *known = [Some(Arc::clone(&new)), latest];
        Ok(new)
    }

    /// A task of its own does the work. A caller that gave up halfway would otherwise lose a
    /// rotated refresh token, and with it the login.
    async fn refresh(&self, client: &Client, stale: &Known) -> Result<Arc<Known>> {
        let (this, client, stale) = (self.clone(), client.clone(), stale.tokens.clone());
        let share = UNDER_WAY.read().await;
        let task = tokio::spawn(async move {
            let _share = share;
            let mut failure = this.0.refreshing.lock().await;
            if let Some((tokens, at, error)) = &*failure
                && (*tokens == stale && at.elapsed() < PAUSE)
            {
                return Err(error.clone());
            }
            let result = this.refresh_in_turn(&client, &stale).await;
            *failure = result.as_ref().err().map(|error| (stale, Instant::now(), error.clone()));
            result
        });
        let cut_short = |_| Error::new(ErrorCode::Cancelled, "the refresh was cut short");
        // Whatever became of the token request, the call itself has not left.
        task.await.map_err(cut_short)?.map_err(|error| error.with_outcome(Outcome::NotSent))
    }

    async fn refresh_in_turn(&self, client: &Client, stale: &Tokens) -> Result<Arc<Known>> {
        let login = &self.0.login;
        let _turn = login.lock().await?;
        let known = self.load().await?;
        if known.tokens != *stale {
            return Ok(known);
        }
        self.check_server(client, &known).await?;
        let Record { server, client: oauth_client, .. } = &known.record;
        let refresh = known.tokens.refresh.as_ref().ok_or_else(|| self.ended())?;
        let endpoint = TokenEndpoint::new(client, server, oauth_client, login.settings())?;
        let tokens = match endpoint.refresh(refresh).await {
            Ok(tokens) => Some(tokens),
            Err(error) if ends_login(&error, login.settings()) => None,
            Err(error) => return Err(error.context("cannot refresh the login")),
        };
        login.save(&Record { tokens, ..known.record.clone() }).await?;
        let fresh = self.load().await?;
        fresh.is_server_checked.store(true, Ordering::Relaxed);
        Ok(fresh)
    }

    /// A server that has moved to another authorization server gets no more tokens of the old one.
    async fn check_server(&self, client: &Client, known: &Known) -> Result<()> {
        let (server, source) = (&known.record.server, self.0.login.source());
        let has_changed = match &server.named_by {
            Some(place) => Resource::has_dropped(client, place, &server.name()).await,
            None => false,
        };
        known.is_server_checked.store(!has_changed, Ordering::Relaxed);
        if has_changed {
            let old = server.name();
            return Err(
                self.required(format!("`{source}` has left its authorization server {old}"))
            );
        }
        Ok(())
    }

    /// Keeps the scopes that a server demands for the next login, unless they are configured.
    /// A server that names none is left to explain itself in its reply.
    async fn note_demand(&self, scopes: Vec<String>) -> Result<()> {
        if scopes.is_empty() {
            return Ok(());
        }
        let (login, source) = (&self.0.login, self.0.login.source());
        let error = self.required(format!("`{source}` demands the scope `{}`", scopes.join(" ")));
        let error = error.with_detail("scopes", scopes.clone());
        let mut record = self.load().await?.record.clone();
        if record.server.named_by.is_none() || !login.settings().scopes.is_empty() {
            let help = format!("add it to `auth.login.scopes`, then {}", login.remedy());
            return Err(error.with_help(help));
        }
        if scopes.iter().any(|scope| !record.demanded_scopes.contains(scope)) {
            let _turn = login.lock().await?;
            record = self.load().await?.record.clone();
            record.demanded_scopes = distinct_scopes(scopes.iter().chain(&record.demanded_scopes));
            login.save(&record).await?;
        }
        Err(error)
    }

    fn ended(&self) -> Error {
        self.required(format!(
            "the login to `{}` has expired or was revoked",
            self.0.login.source()
        ))
    }

    fn required(&self, why: String) -> Error {
        self.0.login.required(why)
    }

    fn known(&self) -> MutexGuard<'_, [Option<Arc<Known>>; 2]> {
        self.0.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether only a new login can help. A wrong secret in the configuration costs no login.
fn ends_login(error: &Error, settings: &LoginSettings) -> bool {
    match error.detail(OAUTH_ERROR).and_then(Value::as_str) {
        // The second is GitHub's name for the first.
        Some("invalid_grant" | "bad_refresh_token") => true,
        Some("invalid_client" | "unauthorized_client") => settings.client_secret.is_none(),
        _ => false,
    }
}
