//! What a document says about credentials. None of it is secret, and none of it grants anything.

use std::cmp::Ordering;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// One credential that an endpoint asks for.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuthRequirement {
    /// The document's name for the scheme.
    pub name: String,
    /// How the credential travels.
    pub scheme: AuthScheme,
    /// The scopes or roles that it must carry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    /// Where the document says that a person logs in. No call depends on it, so it is in no
    /// fingerprint, lock or comparison.
    #[serde(skip)]
    pub login: Option<Arc<DeclaredLogin>>,
}

impl AuthRequirement {
    /// A requirement with no scopes.
    pub fn new(name: impl Into<String>, scheme: AuthScheme) -> Self {
        Self { name: name.into(), scheme, scopes: Vec::new(), login: None }
    }

    fn key(&self) -> (&str, &AuthScheme, &[String]) {
        (&self.name, &self.scheme, &self.scopes)
    }
}

impl Eq for AuthRequirement {}

impl PartialEq for AuthRequirement {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Ord for AuthRequirement {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for AuthRequirement {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The URLs of an OAuth scheme as a document writes them, perhaps relative. They are a suggestion.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct DeclaredLogin {
    /// The OpenID provider, whose metadata gives the other URLs.
    pub issuer: Option<String>,
    /// Where a browser is sent.
    pub authorization_url: Option<String>,
    /// Where the device flow starts.
    pub device_authorization_url: Option<String>,
    /// Where tokens are issued.
    pub token_url: Option<String>,
}

/// How a credential travels.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AuthScheme {
    /// `Authorization: Bearer`.
    Bearer,
    /// `Authorization: Basic`.
    Basic,
    /// An API key in the header of this name.
    HeaderKey(String),
    /// An API key in the query parameter of this name.
    QueryKey(String),
    /// An API key in the cookie of this name.
    CookieKey(String),
    /// A token from OAuth 2 or OpenID Connect.
    #[serde(rename = "oauth2")]
    OAuth2,
    /// A TLS client certificate.
    ClientCertificate,
    /// Any other scheme, by the document's name for its type.
    Other(String),
}
