//! The `gateway.auth` section of a configuration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use sr_model::Url;
use sr_runtime::Principal;
use sr_transport::{Secret, TlsSettings};

/// How callers prove who they are. With neither keys nor `jwt`, nobody has to.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct AuthSettings {
    /// Fixed keys.
    pub api_keys: Vec<ApiKey>,
    /// Tokens of one issuer. It needs this crate's feature `jwt`.
    pub jwt: Option<JwtSettings>,
}

/// A key, and the principal that it stands for.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ApiKey {
    /// What a caller sends.
    pub key: Secret,
    /// The principal's name.
    pub subject: String,
    /// The principal's roles.
    #[serde(default)]
    pub roles: Vec<String>,
    /// The principal's attributes.
    #[serde(default)]
    pub attributes: BTreeMap<String, Value>,
}

impl ApiKey {
    /// A key for a principal with no roles and no attributes.
    pub fn new(key: impl Into<Secret>, subject: impl Into<String>) -> Self {
        let (roles, attributes) = Default::default();
        Self { key: key.into(), subject: subject.into(), roles, attributes }
    }
}

/// Which JSON Web Tokens are accepted, and how their claims make a principal.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct JwtSettings {
    /// The required `iss`.
    pub issuer: String,
    /// The required `aud`.
    pub audience: String,
    /// Where the issuer publishes its keys: HTTPS, or loopback.
    pub jwks_url: Option<Url>,
    /// A file with those keys, in place of the URL.
    pub jwks_file: Option<PathBuf>,
    /// An extra CA certificate to trust, or a client certificate, for `jwks_url`.
    #[serde(default)]
    pub tls: TlsSettings,
    /// The claim that gives the subject; `sub` when absent.
    pub subject_claim: Option<String>,
    /// The claim that gives the roles; `roles` when absent.
    pub roles_claim: Option<String>,
    /// The claim that gives each attribute.
    #[serde(default)]
    pub attribute_claims: BTreeMap<String, String>,
    /// The scopes that the metadata lists for hosts; those of `scope` when there are none.
    #[serde(default)]
    pub scopes_supported: Vec<String>,
    /// The scopes, separated by spaces, that a 401 tells hosts to ask for. They grant nothing.
    pub scope: Option<String>,
}

impl JwtSettings {
    /// Tokens of `issuer` for `audience`. One of `jwks_url` and `jwks_file` must still be set.
    pub fn new(issuer: impl Into<String>, audience: impl Into<String>) -> Self {
        Self {
            issuer: issuer.into(),
            audience: audience.into(),
            jwks_url: None,
            jwks_file: None,
            tls: TlsSettings::default(),
            subject_claim: None,
            roles_claim: None,
            attribute_claims: BTreeMap::new(),
            scopes_supported: Vec::new(),
            scope: None,
        }
    }

    /// The principal that verified claims stand for, unless they lack a subject.
    pub fn principal(&self, claims: &Value) -> Option<Principal> {
        let subject = claim(claims, self.subject_claim.as_deref().unwrap_or("sub"))?;
        let subject = subject.as_str().filter(|subject| !subject.is_empty())?;
        let roles = match claim(claims, self.roles_claim.as_deref().unwrap_or("roles")) {
            Some(Value::Array(roles)) => roles.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(scopes)) => scopes.split_whitespace().collect(),
            _ => Vec::new(),
        };
        let principal = roles.into_iter().fold(Principal::new(subject), Principal::with_role);
        let named = self.attribute_claims.iter();
        let attributes =
            named.filter_map(|(attribute, name)| Some((attribute, claim(claims, name)?)));
        Some(
            attributes.fold(principal, |so_far, (name, value)| {
                so_far.with_attribute(name, value.clone())
            }),
        )
    }
}

/// A claim by its name, or by a JSON Pointer if it is nested.
fn claim<'a>(claims: &'a Value, name: &str) -> Option<&'a Value> {
    if name.starts_with('/') { claims.pointer(name) } else { claims.get(name) }
}
