//! What a store of logins does.

use std::pin::Pin;

use serde_json::json;
use sr_model::{Fingerprint, Result};
use sr_transport::Secret;

/// The answer of a [`TokenStore`].
pub type Storing<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// The right to change one login, until it is dropped.
pub type Turn = Box<dyn Send>;

/// Keeps logins for every process that shares it.
pub trait TokenStore: Send + Sync {
    /// The login as it was last saved, by any process. It is asked for on every call.
    fn load<'a>(&'a self, key: &'a Key) -> Storing<'a, Option<Secret>>;

    /// Replaces the login whole. Once this has answered, the login survives a kill.
    fn save<'a>(&'a self, key: &'a Key, login: Secret) -> Storing<'a, Saved>;

    /// Forgets the login, even a damaged one, and says whether there was any.
    fn remove<'a>(&'a self, key: &'a Key) -> Storing<'a, bool>;

    /// Waits until nobody else has a turn at this login. A process that dies gives its turn up.
    fn lock<'a>(&'a self, key: &'a Key) -> Storing<'a, Turn>;
}

/// Names one login.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Key {
    source: String,
    binding: Fingerprint,
    principal: Option<String>,
}

impl Key {
    /// The local user's login to `source`. `binding` covers all that its tokens are bound to.
    pub fn new(source: impl Into<String>, binding: Fingerprint) -> Self {
        Self { source: source.into(), binding, principal: None }
    }

    /// The same login, for the principal with this subject.
    #[must_use]
    pub fn for_principal(&self, subject: impl Into<String>) -> Self {
        Self { principal: Some(subject.into()), ..self.clone() }
    }

    /// The source's name.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// A digest of the whole key. Stored logins are found by it, so it must not change.
    pub fn id(&self) -> Fingerprint {
        Fingerprint::of("login key", &json!([self.source, self.binding, self.principal]))
    }
}

/// How a login was saved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// Where it is, in words for its owner.
    pub place: String,
    /// Why it is less protected than it could be.
    pub warning: Option<String>,
}

impl Saved {
    /// Saved in `place`, with nothing to warn of.
    pub fn new(place: impl Into<String>) -> Self {
        Self { place: place.into(), warning: None }
    }
}
