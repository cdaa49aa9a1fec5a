//! What a document says about credentials. None of it is secret, and none of it grants anything.

use serde::{Deserialize, Serialize};

/// One credential that an endpoint asks for.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AuthRequirement {
    /// The document's name for the scheme.
    pub name: String,
    /// How the credential travels.
    pub scheme: AuthScheme,
    /// The scopes or roles that it must carry.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
}

impl AuthRequirement {
    /// A requirement with no scopes.
    pub fn new(name: impl Into<String>, scheme: AuthScheme) -> Self {
        Self { name: name.into(), scheme, scopes: Vec::new() }
    }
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
