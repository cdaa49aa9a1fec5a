//! Who a call is made for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The person or service on whose behalf a call is made. Only the host supplies one.
///
/// Cloning is cheap. `Debug` prints the [pseudonym](Self::pseudonym) alone.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Principal(Arc<Claims>);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Claims {
    subject: String,
    #[serde(default)]
    roles: BTreeSet<String>,
    #[serde(default)]
    attributes: BTreeMap<String, Value>,
    #[serde(skip)]
    token: Token,
}

/// No part of who somebody is: it is neither compared nor serialised.
#[derive(Clone, Default)]
struct Token(Option<String>);

impl PartialEq for Token {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Principal {
    /// A principal with no roles and no attributes.
    pub fn new(subject: impl Into<String>) -> Self {
        Self(Arc::new(Claims { subject: subject.into(), ..Claims::default() }))
    }

    /// Adds a role.
    #[must_use]
    pub fn with_role(mut self, role: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).roles.insert(role.into());
        self
    }

    /// Sets an attribute, such as a tenant.
    #[must_use]
    pub fn with_attribute(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        Arc::make_mut(&mut self.0).attributes.insert(name.into(), value.into());
        self
    }

    /// Keeps the token that the host verified, for a source that exchanges it for another.
    #[must_use]
    pub fn with_token(mut self, token: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.0).token = Token(Some(token.into()));
        self
    }

    /// The caller's own token. It may go to a configured token endpoint, and nowhere else.
    pub fn expose_token(&self) -> Option<&str> {
        self.0.token.0.as_deref()
    }

    /// The name that the host authenticated.
    pub fn subject(&self) -> &str {
        &self.0.subject
    }

    /// The roles, sorted.
    pub fn roles(&self) -> impl Iterator<Item = &str> {
        self.0.roles.iter().map(String::as_str)
    }

    /// Whether the principal holds `role`.
    pub fn has_role(&self, role: &str) -> bool {
        self.0.roles.contains(role)
    }

    /// An attribute. One that is `null` counts as missing.
    pub fn attribute(&self, name: &str) -> Option<&Value> {
        self.0.attributes.get(name).filter(|value| !value.is_null())
    }

    /// What stands for the subject in audit records and events: the first 16 hexadecimal digits
    /// of its BLAKE3 hash.
    pub fn pseudonym(&self) -> String {
        blake3::hash(self.subject().as_bytes()).to_hex().chars().take(16).collect()
    }
}

impl fmt::Debug for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Principal({})", self.pseudonym())
    }
}
