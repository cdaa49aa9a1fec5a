//! The `gateway` section of a configuration.

use std::collections::BTreeMap;
use std::num::{NonZeroU16, NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use sr_model::Url;
use sr_runtime::Principal;
use sr_transport::{Secret, TlsSettings};

/// How a gateway behaves. Each setting is named as its key under `gateway`, and those that are no
/// public fields are given by deserialising.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GatewaySettings {
    /// Which tools a host sees.
    pub mode: Mode,
    /// Who calls are made for where nobody authenticates.
    pub principal: Option<Principal>,
    /// The least important events that the program around the gateway should log.
    pub log: LogLevel,
    pub(crate) auth: AuthSettings,
    pub(crate) limits: Vec<LimitSettings>,
    pub(crate) public_url: Option<Url>,
    pub(crate) allowed_hosts: Vec<String>,
    pub(crate) allowed_origins: Vec<String>,
    pub(crate) elicitation: bool,
    pub(crate) approval_seconds: Seconds,
    pub(crate) cursor_seconds: Seconds,
    pub(crate) drain_seconds: Seconds,
    pub(crate) max_result_bytes: usize,
    pub(crate) max_schema_bytes: usize,
    pub(crate) max_request_bytes: NonZeroUsize,
    pub(crate) max_calls_per_source: NonZeroU16,
    pub(crate) max_queued_calls: u16,
    pub(crate) max_connections: NonZeroU16,
    pub(crate) max_sessions: usize,
}

impl GatewaySettings {
    /// Reads relative paths from `folder`, as a configuration file means them.
    #[must_use]
    pub fn relative_to(mut self, folder: &Path) -> Self {
        if let Some(jwt) = &mut self.auth.jwt {
            jwt.jwks_file = jwt.jwks_file.take().map(|path| folder.join(path));
            jwt.tls = std::mem::take(&mut jwt.tls).relative_to(folder);
        }
        self
    }
}

impl Default for GatewaySettings {
    fn default() -> Self {
        let seconds = |count| Seconds(NonZeroU32::new(count).unwrap_or(NonZeroU32::MIN));
        let count = |count| NonZeroU16::new(count).unwrap_or(NonZeroU16::MIN);
        Self {
            mode: Mode::Router,
            principal: None,
            log: LogLevel::Info,
            auth: AuthSettings::default(),
            limits: Vec::new(),
            public_url: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            elicitation: true,
            approval_seconds: seconds(900),
            cursor_seconds: seconds(600),
            drain_seconds: seconds(30),
            max_result_bytes: 40_000,
            max_schema_bytes: 32_000,
            max_request_bytes: NonZeroUsize::new(4 << 20).unwrap_or(NonZeroUsize::MIN),
            max_calls_per_source: count(64),
            max_queued_calls: 512,
            max_connections: count(4096),
            max_sessions: 1000,
        }
    }
}

/// Which tools a host sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// `search`, `describe`, `read` and `write`, whatever the catalogue's size.
    Router,
    /// One tool for each permitted endpoint.
    Direct,
}

/// How much is logged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    /// Nothing.
    Off,
    /// What an operator must attend to.
    Warn,
    /// Also starts, reloads, refused requests and failed calls.
    Info,
    /// Also every successful call.
    Debug,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub(crate) struct Seconds(NonZeroU32);

impl Seconds {
    pub(crate) fn duration(self) -> Duration {
        Duration::from_secs(self.0.get().into())
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AuthSettings {
    pub(crate) api_keys: Vec<ApiKey>,
    pub(crate) jwt: Option<JwtSettings>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ApiKey {
    pub(crate) key: Secret,
    pub(crate) subject: String,
    #[serde(default)]
    pub(crate) roles: Vec<String>,
    #[serde(default)]
    pub(crate) attributes: BTreeMap<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct JwtSettings {
    pub(crate) issuer: String,
    pub(crate) audience: String,
    pub(crate) jwks_url: Option<Url>,
    pub(crate) jwks_file: Option<PathBuf>,
    #[serde(default)]
    pub(crate) tls: TlsSettings,
    pub(crate) roles_claim: Option<String>,
    /// The claim that gives each attribute.
    #[serde(default)]
    pub(crate) attribute_claims: BTreeMap<String, String>,
}

/// A rate limit or a budget: they differ only in the length of the window.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LimitSettings {
    pub(crate) max: u64,
    pub(crate) window_seconds: Seconds,
    #[serde(default)]
    pub(crate) per: Per,
    /// A glob; all routes when absent.
    pub(crate) routes: Option<String>,
    pub(crate) role: Option<String>,
    /// The price of an attempt by route or source; 1 when absent.
    #[serde(default)]
    pub(crate) costs: BTreeMap<String, u64>,
}

/// Who shares one counter.
#[derive(Clone, Copy, Debug, Default, Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Per {
    #[default]
    Gateway,
    Principal,
    Source,
    PrincipalAndSource,
}
