//! Which requests go through a proxy.

use http::Uri;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use serde::Deserialize;
use sr_model::{Error, ErrorCode, Result};

use crate::Secret;
use crate::address::{AddressPolicy, is_loopback_host};
use crate::failure::invalid_config;
use crate::no_proxy::Exemption;

/// The `proxy` settings of a source. By default `HTTPS_PROXY`, `HTTP_PROXY`, `ALL_PROXY` and
/// `NO_PROXY` decide, and loopback hosts are reached directly.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProxySettings {
    url: Option<Secret>,
    no_proxy: Vec<String>,
    ignore_env: bool,
    enforces_public_only: bool,
}

impl ProxySettings {
    /// Sends everything through this proxy. The URL may carry a user name and password.
    pub fn url(url: impl Into<Secret>) -> Self {
        Self { url: Some(url.into()), ..Self::default() }
    }

    /// Uses no proxy, whatever the environment says.
    pub fn direct() -> Self {
        Self { ignore_env: true, ..Self::default() }
    }

    /// Reaches this domain, `*.DOMAIN`, address or range directly, on any port or on its `:PORT`.
    #[must_use]
    pub fn no_proxy(mut self, host: impl Into<String>) -> Self {
        self.no_proxy.push(host.into());
        self
    }

    /// Vouches that the proxy refuses private addresses, which `public_only` cannot see behind it.
    #[must_use]
    pub fn enforces_public_only(mut self) -> Self {
        self.enforces_public_only = true;
        self
    }

    /// Whether it names a proxy of its own.
    pub fn has_url(&self) -> bool {
        self.url.is_some()
    }
}

pub(crate) struct Proxies {
    matcher: Matcher,
    exemptions: Vec<Exemption>,
    spares_loopback: bool,
}

impl Proxies {
    pub(crate) fn new(settings: &ProxySettings, policy: &AddressPolicy) -> Result<Self> {
        let matcher = match &settings.url {
            Some(url) => Matcher::builder().all(url.expose()).build(),
            None if !settings.no_proxy.is_empty() => {
                return Err(invalid_config("`proxy.no_proxy` needs `proxy.url`")
                    .with_help("for a proxy from the environment, set `NO_PROXY`"));
            }
            None if settings.ignore_env => Matcher::builder().build(),
            None => Matcher::from_env(),
        };
        // The matcher skips a URL that it cannot read, which would send everything directly.
        if settings.url.is_some() && !intercepts_any(&matcher) {
            return Err(invalid_config("`proxy.url` is not an http or https URL"));
        }
        let exemptions = exemptions(settings)?;
        let is_used =
            intercepts_any(&matcher) && !exemptions.iter().any(Exemption::covers_everything);
        if policy.is_public_only() && !settings.enforces_public_only && is_used {
            let message = "`network: public_only` cannot be checked through a proxy";
            return Err(Error::new(ErrorCode::NetworkDenied, message).with_help(
                "set `proxy.ignore_env` to connect directly, or `proxy.enforces_public_only` \
                 if the proxy refuses private addresses itself",
            ));
        }
        Ok(Self { matcher, exemptions, spares_loopback: settings.url.is_none() })
    }

    pub(crate) fn route(&self, destination: &Uri) -> Option<Intercept> {
        let is_spared = || self.spares_loopback && destination.host().is_some_and(is_loopback_host);
        let is_exempt = || self.exemptions.iter().any(|exemption| exemption.covers(destination));
        self.matcher.intercept(destination).filter(|_| !is_spared() && !is_exempt())
    }

    /// What the proxies are told, to be masked should one of them echo it.
    pub(crate) fn secrets(&self) -> Vec<Secret> {
        let values = intercepts(&self.matcher).filter_map(|proxy| proxy.basic_auth().cloned());
        values.filter_map(|value| value.to_str().ok().map(Secret::from)).collect()
    }
}

fn exemptions(settings: &ProxySettings) -> Result<Vec<Exemption>> {
    if settings.url.is_none() {
        // Other programs read the variable too, and may know entries that this one does not.
        let list = ["NO_PROXY", "no_proxy"].into_iter().find_map(|name| std::env::var(name).ok());
        return Ok(Exemption::list(&list.unwrap_or_default()).flatten().collect());
    }
    let unreadable = |entry| {
        invalid_config(format!("`proxy.no_proxy` has the entry {entry:?}, which names no host"))
            .with_help("write a domain, `*.DOMAIN`, an address, a range or `*`, and any `:PORT`")
    };
    let entries = settings.no_proxy.iter().flat_map(|list| Exemption::list(list));
    entries.map(|entry| entry.map_err(unreadable)).collect()
}

fn intercepts_any(matcher: &Matcher) -> bool {
    intercepts(matcher).next().is_some()
}

/// The proxies for a host that no exemption names. Nothing is dialled.
fn intercepts(matcher: &Matcher) -> impl Iterator<Item = Intercept> {
    let samples = ["http://sample.invalid/", "https://sample.invalid/"].map(Uri::from_static);
    samples.into_iter().filter_map(|sample| matcher.intercept(&sample))
}
