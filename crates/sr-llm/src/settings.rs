//! Where a model is, and how to ask it.

use std::{path::Path, time::Duration};

use serde::Deserialize;
use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, Result, Url};
use sr_transport::{ProxySettings, Secret, TlsSettings, TrustedHeaders};

/// A local server may have to load the model first.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

/// One model on one server. Credentials in it do not show in `Debug`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelSettings {
    /// The API's base, such as `http://localhost:11434/v1`. `/v1` is added when it has no path.
    pub url: Url,
    /// The server's name for the model.
    pub name: String,
    /// Sent as a bearer token.
    pub api_key: Option<Secret>,
    /// Further headers, for a server that takes its key another way.
    #[serde(default)]
    pub headers: TrustedHeaders,
    /// A certificate authority to trust beside the system's, and a client certificate.
    #[serde(default)]
    pub tls: TlsSettings,
    /// The proxy; the environment's when absent.
    #[serde(default)]
    pub proxy: ProxySettings,
    /// The deadline of one request; 120 when absent.
    pub timeout_seconds: Option<f64>,
    /// Members to set in each request, such as `max_tokens`. `null` takes one out.
    #[serde(default)]
    pub parameters: Map<String, Value>,
}

impl ModelSettings {
    /// The model `name` of the API at `url`.
    pub fn new(url: Url, name: impl Into<String>) -> Self {
        Self {
            url,
            name: name.into(),
            api_key: None,
            headers: TrustedHeaders::default(),
            tls: TlsSettings::default(),
            proxy: ProxySettings::default(),
            timeout_seconds: None,
            parameters: Map::new(),
        }
    }

    /// Authenticates with this key.
    #[must_use]
    pub fn api_key(self, key: impl Into<Secret>) -> Self {
        Self { api_key: Some(key.into()), ..self }
    }

    /// Takes relative paths from `folder`.
    #[must_use]
    pub fn relative_to(self, folder: &Path) -> Self {
        Self { tls: self.tls.relative_to(folder), ..self }
    }

    /// The address of an operation. The base's query, such as Azure's `api-version`, is kept.
    pub(crate) fn url_of(&self, operation: &str) -> Result<Url> {
        let base = Some(self.url.path().trim_end_matches('/')).filter(|base| !base.is_empty());
        let query = self.url.query().map(|query| format!("?{query}")).unwrap_or_default();
        Url::parse(&format!("{}{}/{operation}{query}", self.url.origin(), base.unwrap_or("/v1")))
    }

    pub(crate) fn timeout(&self) -> Result<Duration> {
        let Some(seconds) = self.timeout_seconds else { return Ok(DEFAULT_TIMEOUT) };
        Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero()).ok_or_else(|| {
            Error::new(ErrorCode::InvalidConfig, "a model's `timeout_seconds` must be positive")
        })
    }
}
