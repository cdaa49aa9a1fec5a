//! What is stored about one login.

use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use sr_model::{Error, ErrorCode, Result};
use sr_transport::Secret;

use crate::LoginSettings;

pub(crate) const VERSION: u64 = 1;
/// A token is refreshed this many seconds before it expires, or halfway if it is short-lived.
const MARGIN: u64 = 60;

/// It holds tokens, so it has no `Debug`.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Record {
    pub(crate) version: u64,
    pub(crate) server: PinnedServer,
    pub(crate) client: OAuthClient,
    /// The scopes that were asked for.
    pub(crate) scopes: Vec<String>,
    /// The scopes that the source has demanded since, for the next login to ask for.
    pub(crate) demanded_scopes: Vec<String>,
    pub(crate) account: Option<String>,
    /// Absent once the authorization server has ended the login.
    pub(crate) tokens: Option<Tokens>,
}

/// The authorization server as it was when the person logged in.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct PinnedServer {
    pub(crate) issuer: Option<String>,
    pub(crate) token_url: String,
    pub(crate) revocation_url: Option<String>,
    pub(crate) resource: Option<String>,
    /// The protected-resource metadata that named it.
    pub(crate) named_by: Option<String>,
}

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct OAuthClient {
    pub(crate) id: String,
    /// Only one that registration issued. A configured secret stays in the configuration.
    pub(crate) secret: Option<String>,
    pub(crate) secret_in_body: bool,
}

/// Times are seconds since 1970.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub(crate) struct Tokens {
    pub(crate) access: String,
    pub(crate) refresh: Option<String>,
    pub(crate) obtained_at: u64,
    pub(crate) expires_at: Option<u64>,
}

/// Who is logged in, and until when. It holds no credential.
#[derive(Clone, Debug, Eq, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The person's name, if a token gives one. It is for showing, and is not verified.
    pub account: Option<String>,
    /// The authorization server.
    pub issuer: String,
    /// The scopes that were asked for.
    pub scopes: Vec<String>,
    /// When the present token was obtained, in seconds since 1970.
    pub obtained_at: u64,
    /// When it expires, if the server has said.
    pub expires_at: Option<u64>,
    /// Whether a new token is then obtained without the person.
    pub renews: bool,
}

impl Record {
    pub(crate) fn parse(source: &str, text: &Secret) -> Result<Self> {
        let record = serde_json::from_str(text.expose()).ok();
        record.filter(|record: &Self| record.version == VERSION).ok_or_else(|| {
            let message = format!("the login to `{source}` is damaged, or is a newer release's");
            Error::new(ErrorCode::StorageFailed, message)
                .with_help(format!("run `schemarouter login {source}` to replace it"))
        })
    }

    pub(crate) fn to_text(&self) -> Secret {
        serde_json::to_string(self).unwrap_or_default().into()
    }

    /// `None` if the person would have to log in again.
    pub(crate) fn status(&self) -> Option<Status> {
        let tokens = self.tokens.as_ref().filter(|it| it.refresh.is_some() || !it.has_expired())?;
        Some(Status {
            account: self.account.clone(),
            issuer: self.server.name(),
            scopes: self.scopes.clone(),
            obtained_at: tokens.obtained_at,
            expires_at: tokens.expires_at,
            renews: tokens.refresh.is_some(),
        })
    }

    pub(crate) fn secrets(&self) -> Vec<Secret> {
        let tokens = self.tokens.iter().flat_map(|it| it.refresh.iter().chain([&it.access]));
        tokens.chain(&self.client.secret).map(|text| text.as_str().into()).collect()
    }
}

impl PinnedServer {
    /// The issuer, or else the origin of the token endpoint.
    pub(crate) fn name(&self) -> String {
        let origin = || sr_model::Url::parse(&self.token_url).map(|url| url.origin().to_string());
        self.issuer.clone().unwrap_or_else(|| origin().unwrap_or_default())
    }
}

impl OAuthClient {
    pub(crate) fn secret<'a>(&'a self, settings: &'a LoginSettings) -> Option<&'a str> {
        self.secret.as_deref().or(settings.client_secret.as_ref().map(|it| it.expose().trim()))
    }

    pub(crate) fn sends_secret_in_body(&self, settings: &LoginSettings) -> bool {
        self.secret_in_body || settings.secret_in_body
    }
}

impl Tokens {
    pub(crate) fn has_expired(&self) -> bool {
        self.expires_at.is_some_and(|at| at <= now())
    }

    pub(crate) fn is_due(&self) -> bool {
        let margin = |at: u64| MARGIN.min(at.saturating_sub(self.obtained_at) / 2);
        self.expires_at.is_some_and(|at| at - margin(at) <= now())
    }
}

pub(crate) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}
