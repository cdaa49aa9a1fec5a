//! One source's login.

use std::sync::Arc;

use serde_json::json;
use sr_model::{Error, ErrorCode, Fingerprint, Result, Url};
use sr_policy::Principal;
use sr_source::{PrincipalCredentials, SourceSettings};
use sr_tokens::{Key, Saved, TokenStore, Turn};
use sr_transport::{Client, Secret, TokenSource};

use crate::endpoint::Grant;
use crate::recent::RecentCallers;
use crate::record::{OAuthClient, PinnedServer, Record, VERSION};
use crate::refresh::LoginTokens;
use crate::resource::{self, Resource};
use crate::{Attempt, LoggedIn, LoginSettings, Loopback, Status, invalid_config, invalid_response};

/// A person's login to one source, whether or not it has been made yet. It is cheap to clone.
#[derive(Clone)]
pub struct Login(Arc<Parts>);

#[derive(Clone)]
struct Parts {
    settings: LoginSettings,
    destination: Url,
    is_mcp: bool,
    key: Key,
    store: Arc<dyn TokenStore>,
    /// The page where its person makes it, if that is not done by the command.
    connect_url: Option<String>,
}

/// What a logout did.
#[derive(Debug)]
#[non_exhaustive]
pub struct LoggedOut {
    /// Whether there was a login to forget.
    pub was_logged_in: bool,
    /// The answer to revoking its token, if the authorization server offers that. For a login that
    /// could not be read, and so not revoked, it is the reason.
    pub revoked: Option<Result<()>>,
}

impl Login {
    /// Checks the settings. Nothing is read or sent.
    ///
    /// The login is bound to the source's name and destination, and to the issuer, token URL,
    /// client and resource in `settings`. With any of them changed, it is another login.
    pub fn new(
        settings: LoginSettings,
        source: &SourceSettings,
        store: Arc<dyn TokenStore>,
    ) -> Result<Self> {
        settings.check()?;
        let destination = source.base_url.clone().or(source.url.clone()).ok_or_else(|| {
            invalid_config("a login needs the source's `url` or `base_url`, where its token goes")
        })?;
        let is_mcp = match &source.kind {
            Some(kind) => kind == "mcp",
            None => destination.path().trim_end_matches('/').ends_with("/mcp"),
        };
        // A URL displays without its query values, so rotating a key in one keeps the login.
        let bound = json!([
            destination.to_string(),
            settings.issuer,
            settings.token_url.as_ref().map(Url::to_string),
            settings.client_id.as_ref().map(Secret::expose),
            settings.resource,
        ]);
        let key = Key::new(&source.name, Fingerprint::of("login binding", &bound));
        Ok(Self(Arc::new(Parts { settings, destination, is_mcp, key, store, connect_url: None })))
    }

    /// The login of the principal with this subject, which shares nothing with any other's.
    #[must_use]
    pub fn for_principal(&self, subject: &str) -> Self {
        Self(Arc::new(Parts { key: self.0.key.for_principal(subject), ..Parts::clone(&self.0) }))
    }

    /// Its tokens, as they are stored at the time of each call.
    pub fn tokens(&self) -> Arc<dyn TokenSource> {
        Arc::new(LoginTokens::new(self.clone()))
    }

    /// Makes the source's calls use its tokens.
    pub fn attach(&self, source: &mut SourceSettings) {
        source.auth = std::mem::take(&mut source.auth).and_tokens(self.tokens());
    }

    /// Makes each call use the login of [its own principal](Self::for_principal), unless an earlier
    /// entry of `credentials_by_principal` matches. A caller who has none is sent to `connect_url`.
    ///
    /// This login then serves only discovery, and calls that have no principal.
    pub fn attach_personal(
        &self,
        source: &mut SourceSettings,
        connect_url: impl Fn(&Principal) -> String + Send + Sync + 'static,
    ) {
        let (login, shared, callers) = (self.clone(), self.tokens(), RecentCallers::new());
        source.auth = std::mem::take(&mut source.auth).and_tokens(Arc::clone(&shared));
        source.credentials_by_principal.push(PrincipalCredentials::personal(move |caller| {
            let Some(caller) = caller else { return Ok(Arc::clone(&shared)) };
            let own: Arc<dyn TokenSource> = callers.get(&caller.subject().into(), || {
                let key = login.0.key.for_principal(caller.subject());
                let connect_url = Some(connect_url(caller));
                LoginTokens::new(Self(Arc::new(Parts {
                    key,
                    connect_url,
                    ..Parts::clone(&login.0)
                })))
            });
            Ok(own)
        }));
    }

    /// Whether the server at `url` says who issues its tokens, so that a login needs no settings.
    pub async fn is_offered_at(client: &Client, url: &Url, is_mcp: bool) -> bool {
        let Ok(challenge) = resource::challenge(client, url, is_mcp).await else { return false };
        let origin = Url::parse(&url.origin().to_string());
        match (Resource::find(client, url, &challenge).await, origin) {
            (Ok(None), Ok(origin)) if is_mcp => {
                crate::metadata::Metadata::read(client, &origin).await.is_ok()
            }
            (found, _) => found.is_ok_and(|found| found.is_some()),
        }
    }

    /// Finds the authorization server. `client` should be the source's own.
    pub async fn begin(&self, client: &Client) -> Result<Attempt> {
        Attempt::new(self, client).await
    }

    /// Listens on loopback for the end of a login in a browser.
    pub async fn listen(&self) -> Result<Loopback> {
        Loopback::bind(self.settings().redirect_url.as_deref()).await
    }

    /// Who is logged in, if anybody is. Nothing is sent.
    pub async fn status(&self) -> Result<Option<Status>> {
        Ok(self.stored().await?.and_then(|record| record.status()))
    }

    /// Forgets the login, and then asks the authorization server to revoke it.
    pub async fn logout(&self, client: &Client) -> Result<LoggedOut> {
        let turn = self.lock().await?;
        let record = self.stored().await;
        let was_logged_in = self.0.store.remove(&self.0.key).await?;
        drop(turn);
        let revoked = match record {
            Ok(Some(record)) => crate::revocation::revoke(client, &record, self.settings()).await,
            Ok(None) => None,
            Err(unreadable) => Some(Err(unreadable)),
        };
        Ok(LoggedOut { was_logged_in, revoked })
    }

    /// The source's name.
    pub fn source(&self) -> &str {
        self.0.key.source()
    }

    /// The redirect that the settings fix, if they do.
    pub fn redirect_url(&self) -> Option<&str> {
        self.0.settings.redirect_url.as_deref()
    }

    /// Whether the settings name the authorization server. Otherwise the source's own server does,
    /// and the person should be shown its [name](Attempt::issuer) first.
    pub fn issuer_is_configured(&self) -> bool {
        self.0.settings.issuer.is_some() || self.0.settings.token_url.is_some()
    }

    /// Whether the settings want all callers to use this one login.
    pub fn is_shared(&self) -> bool {
        self.0.settings.shared
    }

    pub(crate) fn id(&self) -> Fingerprint {
        self.0.key.id()
    }

    /// What a person must do to make this login.
    pub(crate) fn remedy(&self) -> String {
        match &self.0.connect_url {
            Some(url) => format!("open {url} and connect their account"),
            None => format!("run `schemarouter login {}`", self.source()),
        }
    }

    /// The failure of a call that only a new login can help.
    pub(crate) fn required(&self, why: String) -> Error {
        let error = Error::new(ErrorCode::LoginRequired, why);
        match &self.0.connect_url {
            Some(url) => error
                .with_help(format!("the person you act for must {}", self.remedy()))
                .with_detail("connect_url", url.as_str()),
            None => error.with_help(format!("a person must {}", self.remedy())),
        }
    }

    /// The failure of a call when nothing is stored.
    pub(crate) fn missing(&self) -> Error {
        self.required(match self.0.connect_url {
            Some(_) => format!("the caller has connected no account for `{}`", self.source()),
            None => format!("nobody is logged in to `{}`", self.source()),
        })
    }

    pub(crate) fn settings(&self) -> &LoginSettings {
        &self.0.settings
    }

    pub(crate) fn destination(&self) -> &Url {
        &self.0.destination
    }

    pub(crate) fn is_mcp(&self) -> bool {
        self.0.is_mcp
    }

    pub(crate) async fn stored_text(&self) -> Result<Option<Secret>> {
        self.0.store.load(&self.0.key).await
    }

    pub(crate) async fn stored(&self) -> Result<Option<Record>> {
        self.stored_text().await?.map(|text| Record::parse(self.source(), &text)).transpose()
    }

    pub(crate) async fn lock(&self) -> Result<Turn> {
        self.0.store.lock(&self.0.key).await
    }

    /// Only for whoever holds the [lock](Self::lock).
    pub(crate) async fn save(&self, record: &Record) -> Result<Saved> {
        self.0.store.save(&self.0.key, record.to_text()).await
    }

    /// Waits for a refresh that is under way, which would otherwise put the old login back.
    pub(crate) async fn keep(
        &self,
        server: PinnedServer,
        client: OAuthClient,
        scopes: Vec<String>,
        grant: Grant,
    ) -> Result<LoggedIn> {
        let (account, tokens, demanded_scopes) = (grant.account, Some(grant.tokens), Vec::new());
        let record =
            Record { version: VERSION, server, client, scopes, demanded_scopes, account, tokens };
        let status = record.status().ok_or_else(|| invalid_response("the token has expired"))?;
        let _turn = self.lock().await?;
        Ok(LoggedIn { status, saved: self.save(&record).await? })
    }
}

impl std::fmt::Debug for Login {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Login").field("source", &self.source()).finish_non_exhaustive()
    }
}
