//! The `console` section of a configuration.

use std::num::NonZeroU32;
use std::path::Path;

use serde::Deserialize;
use sr_policy::Globs;
use sr_transport::{Secret, TlsSettings};

/// A console for a team. Each setting is named as its key under `console`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ConsoleSettings {
    /// Seals sessions and links. It has at least 32 characters, and is the same on every replica.
    pub secret: Secret,
    /// Where people sign in.
    pub sign_in: SignInSettings,
    /// Who may approve which calls.
    #[serde(default)]
    pub approvers: Vec<ApproverSettings>,
    /// Who sees everybody's activity, and why a source fails or has changed.
    #[serde(default)]
    pub auditors: People,
    /// Whether an approver may approve their own calls.
    #[serde(default)]
    pub approve_own: bool,
    /// The life of a session; eight hours when absent.
    pub session_seconds: Option<NonZeroU32>,
}

impl ConsoleSettings {
    /// Reads relative paths from `folder`, as a configuration file means them.
    #[must_use]
    pub fn relative_to(mut self, folder: &Path) -> Self {
        self.sign_in.tls = self.sign_in.tls.map(|tls| tls.relative_to(folder));
        self
    }
}

/// The console's client at an OpenID provider. What is absent is as in `gateway.auth.jwt`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignInSettings {
    /// The provider.
    pub issuer: Option<String>,
    /// The client's id.
    pub client_id: String,
    /// Its secret, if it has one.
    pub client_secret: Option<Secret>,
    /// Whether the secret goes in the form, rather than in HTTP basic authentication.
    #[serde(default)]
    pub secret_in_body: bool,
    /// The scopes to ask for beside `openid`; `profile` and `email` when absent.
    pub scopes: Option<Vec<String>>,
    /// The claim that gives the subject under which the person calls `/mcp`.
    pub subject_claim: Option<String>,
    /// The claim that gives the roles.
    pub roles_claim: Option<String>,
    /// An extra CA certificate to trust, or a client certificate for the provider.
    pub tls: Option<TlsSettings>,
}

/// Those who have one of the roles, and those who have one of the subjects.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct People {
    /// Their roles.
    pub roles: Vec<String>,
    /// Their subjects.
    pub subjects: Vec<String>,
}

/// Some [`People`], and the calls that they may approve.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ApproverSettings {
    /// Their roles.
    #[serde(default)]
    pub roles: Vec<String>,
    /// Their subjects.
    #[serde(default)]
    pub subjects: Vec<String>,
    /// The routes; all when absent.
    #[serde(default = "every_route")]
    pub routes: Globs,
}

pub(crate) fn every_route() -> Globs {
    "*".into()
}
