//! One source's login.

use std::sync::Arc;

use serde_json::json;
use sr_model::{Fingerprint, Result, Url};
use sr_source::SourceSettings;
use sr_tokens::{Key, Saved, TokenStore, Turn};
use sr_transport::{Client, Secret, TokenSource};

use crate::record::Record;
use crate::refresh::LoginTokens;
use crate::resource::{self, Resource};
use crate::{Attempt, LoginSettings, Loopback, Status, invalid_config};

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
        Ok(Self(Arc::new(Parts { settings, destination, is_mcp, key, store })))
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
    pub(crate) async fn replace(&self, record: &Record) -> Result<Saved> {
        let _turn = self.lock().await?;
        self.save(record).await
    }
}

impl std::fmt::Debug for Login {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Login").field("source", &self.source()).finish_non_exhaustive()
    }
}
