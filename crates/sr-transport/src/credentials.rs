//! Checked credentials, ready to go on a request.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::header::{AUTHORIZATION, COOKIE};
use http::{HeaderMap, HeaderName};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use sr_model::Result;

use crate::auth::{ApiKey, Auth, KeyPlace, OAuth};
use crate::bearer::SharedTokens;
use crate::failure::invalid_config;
use crate::headers::{SchemaHeaders, TrustedHeaders, add_configured, is_negotiation};
use crate::{ClientTokens, MASK, Masker, Secret, TokenSource};

const ALL_BUT_UNRESERVED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// What a [`Request`](crate::Request) proves itself with, and the masker for its reply.
#[derive(Clone, Debug, Default)]
pub struct Credentials {
    pub(crate) headers: HeaderMap,
    query: Vec<(String, Secret)>,
    pub(crate) tokens: Option<SharedTokens>,
    pub(crate) masker: Masker,
}

impl Credentials {
    /// The credentials for calls.
    pub fn new(trusted: &TrustedHeaders, auth: &Auth) -> Result<Self> {
        let keys = |place| auth.api_keys.iter().filter(move |key| key.place == place);
        let mut headers: Vec<_> = trusted.0.clone().into_iter().collect();
        headers.extend(authorization(auth)?.map(|value| (AUTHORIZATION.to_string(), value)));
        headers.extend(keys(KeyPlace::Header).map(|key| (key.name.clone(), key.value.clone())));
        for key in keys(KeyPlace::Cookie) {
            add_cookie(&mut headers, key)?;
        }
        let query = keys(KeyPlace::Query).map(|key| (key.name.clone(), key.value.clone()));
        let unsent: Vec<_> = auth.oauth.iter().flat_map(OAuth::secrets).collect();
        let mut credentials = Self::checked(&headers, query.collect(), &unsent)?;
        let is_fixed = credentials.headers.contains_key(AUTHORIZATION);
        if auth.oauth.is_some() && is_fixed {
            return Err(invalid_config(
                "`auth.oauth` and another setting both give `Authorization`",
            ));
        }
        if auth.tokens.is_some() && (is_fixed || auth.oauth.is_some()) {
            return Err(invalid_config("a login and another setting both give `Authorization`"));
        }
        let own = |client| SharedTokens::new(Arc::new(ClientTokens::new(client)));
        credentials.tokens = auth.tokens.clone().or_else(|| auth.oauth.clone().map(own));
        Ok(credentials)
    }

    /// The same credentials, with bearer tokens from `source` in place of any others.
    #[must_use]
    pub fn with_tokens(self, source: Arc<dyn TokenSource>) -> Self {
        Self { tokens: Some(SharedTokens::new(source)), ..self }
    }

    /// Where its bearer tokens come from, unless they are fixed.
    pub fn token_source(&self) -> Option<&Arc<dyn TokenSource>> {
        self.tokens.as_deref()
    }

    /// The credentials for reading documents.
    pub fn for_documents(headers: &SchemaHeaders) -> Result<Self> {
        Self::checked(&Vec::from_iter(headers.0.clone()), Vec::new(), &[])
    }

    fn checked(
        configured: &[(String, Secret)],
        query: Vec<(String, Secret)>,
        unsent: &[Secret],
    ) -> Result<Self> {
        let mut headers = HeaderMap::new();
        for (name, value) in configured {
            add_configured(&mut headers, name, value.expose())?;
        }
        let secret_headers = configured.iter().filter(|(name, _)| !is_negotiation(name));
        let secrets = secret_headers.chain(&query).map(|(_, value)| value).chain(unsent);
        Ok(Self { masker: Masker::default().with(secrets), headers, query, tokens: None })
    }

    /// Masks these further secrets in replies and errors too.
    #[must_use]
    pub fn masking(mut self, more: &Masker) -> Self {
        self.masker = self.masker.and(more).compacted();
        self
    }

    /// A masker for everything that these credentials hold, the latest OAuth tokens included.
    pub fn masker(&self) -> Masker {
        match &self.tokens {
            Some(tokens) => self.masker.clone().and(&tokens.masker()),
            None => self.masker.clone(),
        }
    }

    /// Whether there is nothing secret to send.
    pub fn is_empty(&self) -> bool {
        self.query.is_empty() && self.header_names().all(is_negotiation)
    }

    /// The lower-case names of the headers that will be sent.
    pub fn header_names(&self) -> impl Iterator<Item = &str> {
        let oauth = self.tokens.as_ref().map(|_| "authorization");
        self.headers.keys().map(HeaderName::as_str).chain(oauth)
    }

    /// The names of the query parameters that will be sent.
    pub fn query_names(&self) -> impl Iterator<Item = &str> {
        self.query.iter().map(|(name, _)| name.as_str())
    }

    /// Shows where these credentials would go in a request target, without their values.
    pub fn preview_target(&self, target: &str) -> String {
        with_query(target, self.query_names().map(|name| (name, MASK)))
    }

    pub(crate) fn sign_target(&self, target: &str) -> String {
        with_query(
            target,
            self.query.iter().map(|(name, key)| (name.as_str(), key.expose().trim())),
        )
    }
}

fn authorization(auth: &Auth) -> Result<Option<Secret>> {
    match (&auth.bearer, &auth.basic) {
        (Some(_), Some(_)) => Err(invalid_config("`auth` has both `bearer` and `basic`")),
        (Some(token), None) => Ok(Some(format!("Bearer {}", token.expose().trim()).into())),
        (None, Some(login)) if login.username.expose().contains(':') => {
            Err(invalid_config("`auth.basic.username` cannot hold a colon"))
        }
        (None, Some(login)) => Ok(Some(basic(login.username.expose(), login.password.expose()))),
        (None, None) => Ok(None),
    }
}

pub(crate) fn basic(user: &str, password: &str) -> Secret {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))).into()
}

/// RFC 6265, 5.4: all cookies share one header.
fn add_cookie(headers: &mut Vec<(String, Secret)>, key: &ApiKey) -> Result<()> {
    let cookie = format!("{}={}", key.name, key.value.expose().trim());
    if cookie.contains(';') {
        return Err(invalid_config(format!("the cookie `{}` cannot hold a semicolon", key.name)));
    }
    match headers.iter_mut().find(|(name, _)| COOKIE == name.as_str()) {
        Some((_, earlier)) => *earlier = format!("{}; {cookie}", earlier.expose()).into(),
        None => headers.push((COOKIE.to_string(), cookie.into())),
    }
    Ok(())
}

fn with_query<'a>(target: &str, pairs: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    pairs.fold(target.to_owned(), |target, (name, value)| {
        let separator = if target.contains('?') { '&' } else { '?' };
        format!("{target}{separator}{}={}", percent_encoded(name), percent_encoded(value))
    })
}

pub(crate) fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}
