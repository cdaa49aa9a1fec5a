//! The `auth.login` settings of a source.

use std::collections::BTreeMap;

use serde::Deserialize;
use sr_model::{Result, Url};
use sr_transport::Secret;

use crate::invalid_config;

/// The parameters that the flows write themselves.
const OWN_PARAMS: &[&str] = &[
    "client_id",
    "code_challenge",
    "code_challenge_method",
    "redirect_uri",
    "resource",
    "response_mode",
    "response_type",
    "scope",
    "state",
];

/// How a person logs in. With neither `issuer` nor `token_url`, the source's server is asked.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct LoginSettings {
    /// The authorization server, whose metadata gives the URLs unless `token_url` is set.
    pub issuer: Option<String>,
    /// Where the browser is sent.
    pub authorization_url: Option<Url>,
    /// Where the device flow starts.
    pub device_authorization_url: Option<Url>,
    /// Where tokens are issued.
    pub token_url: Option<Url>,
    /// Where tokens are revoked at logout.
    pub revocation_url: Option<Url>,
    /// The id of a client that is registered already.
    pub client_id: Option<Secret>,
    /// That client's secret, if it has one.
    pub client_secret: Option<Secret>,
    /// Whether the secret goes in the form, rather than in HTTP basic authentication.
    pub secret_in_body: bool,
    /// The URL of a document that describes this client, for servers that take one as its id.
    pub client_metadata_url: Option<Url>,
    /// The scopes to ask for.
    pub scopes: Vec<String>,
    /// The `resource` parameter (RFC 8707).
    pub resource: Option<String>,
    /// The redirect on this machine, for a client that is registered with a fixed one.
    pub redirect_url: Option<String>,
    /// Whether all callers use one login, even where a console lets each connect their own.
    pub shared: bool,
    /// Further parameters of the authorization request, such as `audience`.
    pub params: BTreeMap<String, String>,
}

impl LoginSettings {
    pub(crate) fn check(&self) -> Result<()> {
        self.issuer
            .as_deref()
            .map(Url::parse)
            .transpose()
            .map_err(|error| invalid_config(format!("`issuer`: {error}")))?;
        let has_start = self.authorization_url.is_some() || self.device_authorization_url.is_some();
        let problem = match (&self.token_url, &self.client_id) {
            (Some(_), None) => "`token_url` needs a `client_id`",
            (Some(_), _) if !has_start => {
                "`token_url` needs an `authorization_url` or a `device_authorization_url`"
            }
            (None, _) if has_start && self.issuer.is_none() => "`token_url` or `issuer` is missing",
            (_, None) if self.client_secret.is_some() => "`client_secret` needs a `client_id`",
            _ => match self.params.keys().find(|name| OWN_PARAMS.contains(&name.as_str())) {
                Some(name) => &format!("`params` cannot set `{name}`"),
                None => return Ok(()),
            },
        };
        Err(invalid_config(problem))
    }
}

/// URLs and parameters may hold credentials.
impl std::fmt::Debug for LoginSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LoginSettings").field("scopes", &self.scopes).finish_non_exhaustive()
    }
}
