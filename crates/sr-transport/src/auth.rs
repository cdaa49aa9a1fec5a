//! The `auth` settings of a source.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use sr_model::Url;

use crate::bearer::SharedTokens;
use crate::{Secret, TokenSource};

/// How calls authenticate. API keys combine with any one of the other schemes.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {
    pub(crate) bearer: Option<Secret>,
    pub(crate) basic: Option<Basic>,
    #[serde(rename = "api_key", deserialize_with = "one_or_many")]
    pub(crate) api_keys: Vec<ApiKey>,
    pub(crate) oauth: Option<OAuth>,
    #[serde(skip)]
    pub(crate) tokens: Option<SharedTokens>,
}

impl Auth {
    /// `Authorization: Bearer TOKEN`.
    pub fn bearer(token: impl Into<Secret>) -> Self {
        Self { bearer: Some(token.into()), ..Self::default() }
    }

    /// HTTP basic authentication.
    pub fn basic(username: impl Into<Secret>, password: impl Into<Secret>) -> Self {
        let basic = Basic { username: username.into(), password: password.into() };
        Self { basic: Some(basic), ..Self::default() }
    }

    /// A key in a header, the query or a cookie.
    pub fn api_key(place: KeyPlace, name: impl Into<String>, value: impl Into<Secret>) -> Self {
        Self::default().and_api_key(place, name, value)
    }

    /// Bearer tokens obtained with OAuth 2.0 client credentials.
    pub fn oauth(client: OAuth) -> Self {
        Self { oauth: Some(client), ..Self::default() }
    }

    /// Bearer tokens from `source`, such as a person's login.
    pub fn tokens(source: Arc<dyn TokenSource>) -> Self {
        Self::default().and_tokens(source)
    }

    /// Sends bearer tokens from `source` beside the API keys.
    #[must_use]
    pub fn and_tokens(self, source: Arc<dyn TokenSource>) -> Self {
        Self { tokens: Some(SharedTokens::new(source)), ..self }
    }

    /// Sends an API key as well.
    #[must_use]
    pub fn and_api_key(
        mut self,
        place: KeyPlace,
        name: impl Into<String>,
        value: impl Into<Secret>,
    ) -> Self {
        self.api_keys.push(ApiKey { place, name: name.into(), value: value.into() });
        self
    }

    /// Where an OAuth client's secret is sent.
    pub fn token_url(&self) -> Option<&Url> {
        self.oauth.as_ref().map(|client| &client.token_url)
    }
}

/// Where an API key travels.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum KeyPlace {
    /// In a header of its own.
    #[default]
    Header,
    /// In the query string.
    Query,
    /// In the `Cookie` header.
    Cookie,
}

/// An OAuth 2.0 client. Its token URL is set here and never taken from a document.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OAuth {
    pub(crate) token_url: Url,
    pub(crate) client_id: Secret,
    pub(crate) client_secret: Secret,
    #[serde(default)]
    pub(crate) scopes: Vec<String>,
    #[serde(default)]
    pub(crate) params: BTreeMap<String, String>,
    #[serde(default)]
    pub(crate) secret_in_body: bool,
}

impl OAuth {
    /// A client that presents its secret with HTTP basic authentication.
    pub fn new(token_url: Url, id: impl Into<Secret>, secret: impl Into<Secret>) -> Self {
        Self {
            token_url,
            client_id: id.into(),
            client_secret: secret.into(),
            scopes: Vec::new(),
            params: BTreeMap::new(),
            secret_in_body: false,
        }
    }

    /// Asks for a scope.
    #[must_use]
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.scopes.push(scope.into());
        self
    }

    /// Adds a parameter to the token request, such as `audience`.
    #[must_use]
    pub fn param(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// Presents the id and secret in the form instead, as some servers demand.
    #[must_use]
    pub fn secret_in_body(mut self) -> Self {
        self.secret_in_body = true;
        self
    }

    /// What proves the client to the token endpoint.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = Secret> {
        let is_proof = |name: &str| {
            ["assertion", "token", "secret", "password", "key"].iter().any(|w| name.ends_with(w))
        };
        let proofs = self.params.iter().filter(move |(name, _)| is_proof(&name.to_lowercase()));
        let proofs = proofs.map(|(_, value)| value.as_str().into());
        proofs.chain([self.client_secret.clone()]).chain(Secret::in_query(&self.token_url))
    }
}

/// The token URL's path and the parameters may hold credentials.
impl fmt::Debug for OAuth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("OAuth");
        shown.field("issuer", self.token_url.origin()).field("scopes", &self.scopes);
        shown.finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Basic {
    pub(crate) username: Secret,
    #[serde(default)]
    pub(crate) password: Secret,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ApiKey {
    #[serde(default, rename = "in")]
    pub(crate) place: KeyPlace,
    pub(crate) name: String,
    pub(crate) value: Secret,
}

/// Unlike an untagged enum, this keeps the error that names a mistyped key.
fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<ApiKey>, D::Error> {
    struct Keys;

    impl<'de> Visitor<'de> for Keys {
        type Value = Vec<ApiKey>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an API key with `name`, `value` and `in`, or a list of them")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
            ApiKey::deserialize(MapAccessDeserializer::new(map)).map(|key| vec![key])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
            Vec::deserialize(SeqAccessDeserializer::new(list))
        }
    }

    deserializer.deserialize_any(Keys)
}
