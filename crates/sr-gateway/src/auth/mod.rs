//! From a request's credential to a principal. No source is sent the credential itself.

#[cfg(feature = "jwt")]
mod jwks;
#[cfg_attr(not(feature = "jwt"), path = "no_jwt.rs")]
mod jwt;
mod rejection;
mod settings;
#[cfg(feature = "jwt")]
mod signatures;
mod verifier;

use std::collections::HashMap;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use sr_model::Result;
use sr_runtime::Principal;

use self::jwt::Verifier;
pub(crate) use self::rejection::Rejection;
pub use self::settings::{ApiKey, AuthSettings, JwtSettings};
pub use self::verifier::TokenVerifier;
use crate::invalid_config;

pub(crate) struct Authenticator {
    /// By the hash of the key, so that the time of a lookup says nothing about any key.
    keys: HashMap<blake3::Hash, Principal>,
    jwt: Option<Verifier>,
}

impl Authenticator {
    pub(crate) fn new(settings: &AuthSettings) -> Result<Self> {
        let mut keys = HashMap::new();
        for ApiKey { key, subject, roles, attributes } in &settings.api_keys {
            let principal = roles.iter().fold(Principal::new(subject), Principal::with_role);
            let principal =
                attributes.iter().fold(principal, |p, (k, v)| p.with_attribute(k, v.clone()));
            let key = key.expose().trim();
            if key.is_empty() || keys.insert(blake3::hash(key.as_bytes()), principal).is_some() {
                return Err(invalid_config(format!(
                    "the key of {subject:?} is empty, or is another's too"
                )));
            }
        }
        Ok(Self { keys, jwt: settings.jwt.as_ref().map(Verifier::new).transpose()? })
    }

    /// Goes on with the issuer's keys that `earlier` has fetched, if they are from the same URL.
    pub(crate) fn keep_keys_of(&self, earlier: &Self) {
        if let (Some(own), Some(earlier)) = (&self.jwt, &earlier.jwt) {
            own.keep_keys_of(earlier);
        }
    }

    /// Whether the last attempt to fetch an issuer's keys worked, if keys are fetched at all.
    pub(crate) fn reaches_issuer(&self) -> Option<bool> {
        self.jwt.as_ref()?.reaches_issuer()
    }

    /// Fetches the issuer's keys, unless they are fresh or were asked for a moment ago.
    pub(crate) async fn refresh_keys(&self) {
        if let Some(jwt) = &self.jwt {
            jwt.refresh_keys().await;
        }
    }

    pub(crate) fn has_keys(&self) -> bool {
        self.jwt.as_ref().is_some_and(Verifier::has_keys)
    }

    pub(crate) fn is_on(&self) -> bool {
        !self.keys.is_empty() || self.jwt.is_some()
    }

    /// The request must carry exactly one credential, and that must be valid.
    pub(crate) async fn principal(&self, headers: &HeaderMap) -> Result<Principal, Rejection> {
        let credential = credential(headers)?;
        match (self.keys.get(&blake3::hash(credential.as_bytes())), &self.jwt) {
            (Some(principal), _) => Ok(principal.clone()),
            (None, Some(jwt)) => jwt.principal(credential).await,
            (None, None) => Err(Rejection::invalid("the API key is not known")),
        }
    }
}

fn credential(headers: &HeaderMap) -> Result<&str, Rejection> {
    let bearers = headers.get_all(AUTHORIZATION).iter().map(|value| {
        let (scheme, token) = value.to_str().ok()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then_some(token)
    });
    let mut given = bearers.chain(headers.get_all("x-api-key").iter().map(|key| key.to_str().ok()));
    match (given.next().flatten(), given.next()) {
        (_, Some(_)) => Err(Rejection::invalid("the request has several credentials")),
        (credential, None) => credential.map(str::trim).ok_or(Rejection::Missing),
    }
}
