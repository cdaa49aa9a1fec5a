//! The login that a contract declares.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::Serialize;
use sr_model::{AuthRequirement, AuthScheme, Effect, ToolSpec, Url};

use crate::challenge::distinct_scopes;
use crate::metadata::follow;

/// Settings for `auth.login`, taken from a document. They are foreign text until a person has
/// seen and accepted them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The OpenID provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub issuer: Option<String>,
    /// Where the browser is sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub authorization_url: Option<String>,
    /// Where the device flow starts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device_authorization_url: Option<String>,
    /// Where tokens are issued.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_url: Option<String>,
    /// Scopes that are enough for every read.
    pub scopes: Vec<String>,
    /// The further scopes that the other endpoints ask for. They are no setting.
    #[serde(skip)]
    pub write_scopes: Vec<String>,
}

impl Suggestion {
    /// The first login that `tool` declares. Relative URLs start from `base`, the source's URL.
    pub fn of(tool: &ToolSpec, base: &Url) -> Option<Self> {
        let (name, declared) = tool.endpoints().find_map(|endpoint| {
            endpoint.auth.iter().flatten().find_map(|it| Some((it.name.clone(), it.login.clone()?)))
        })?;
        let absolute = |written: &Option<String>| {
            let written = written.as_deref()?;
            let url = base.join(written).and_then(|url| follow(base, url.as_str())).ok()?;
            // An issuer is compared as text, and a URL with `${` would read a variable.
            let is_verbatim = Url::parse(written).is_ok() && !written.contains("${");
            Some(if is_verbatim { written.trim() } else { url.as_str() }.to_owned())
        };
        let (mut scopes, is_its) = (Vec::<String>::new(), |it: &&AuthRequirement| {
            it.name == name && it.scheme == AuthScheme::OAuth2
        });
        let mut cover = |is_read: bool| {
            let before = scopes.len();
            let wanted =
                || tool.endpoints().filter(|it| (it.effect == Effect::ReadOnly) == is_read);
            // Among scopes that would each do, one that many endpoints take saves asking for others.
            let mut takers = HashMap::<String, usize>::new();
            for endpoint in wanted() {
                for scope in endpoint.auth.iter().flatten().filter(is_its).flat_map(|it| &it.scopes)
                {
                    *takers.entry(scope.clone()).or_default() += 1;
                }
            }
            for endpoint in wanted() {
                let choices = endpoint.auth.iter().flatten().filter(is_its);
                let missing = choices.map(|choice| {
                    let missing = choice.scopes.iter().filter(|scope| !scopes.contains(*scope));
                    missing.filter(|scope| !scope.contains("${")).cloned().collect::<Vec<_>>()
                });
                let least = missing.min_by_key(|it| {
                    let takers: usize = it.iter().filter_map(|scope| takers.get(scope)).sum();
                    (it.len(), !it.iter().all(|it| reads(it)), Reverse(takers))
                });
                scopes = distinct_scopes(scopes.iter().chain(&least.unwrap_or_default()));
            }
            scopes.iter().skip(before).cloned().collect()
        };
        let suggestion = Self {
            issuer: absolute(&declared.issuer),
            authorization_url: absolute(&declared.authorization_url),
            device_authorization_url: absolute(&declared.device_authorization_url),
            token_url: absolute(&declared.token_url),
            scopes: cover(true),
            write_scopes: cover(false),
        };
        let has_start =
            suggestion.authorization_url.is_some() || suggestion.device_authorization_url.is_some();
        (suggestion.issuer.is_some() || (has_start && suggestion.token_url.is_some()))
            .then_some(suggestion)
    }
}

/// Among scopes that would each do, one that is named for reading grants least.
fn reads(scope: &str) -> bool {
    let scope = scope.to_ascii_lowercase();
    scope.contains("read") && !scope.contains("write")
}
