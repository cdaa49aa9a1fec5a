//! Where the collector is.

use serde::Deserialize;
use sr_model::Url;
use sr_transport::{TlsSettings, TrustedHeaders};

/// The `otel` section of a configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OtelSettings {
    /// The collector's OTLP/HTTP address. `/v1/traces` is added when it has no path.
    pub endpoint: Url,
    /// Headers for the collector.
    #[serde(default)]
    pub headers: TrustedHeaders,
    /// An extra certificate authority to trust, and a client certificate.
    #[serde(default)]
    pub tls: TlsSettings,
    /// The `service.name` of the spans; `schemarouter` when absent.
    pub service_name: Option<String>,
}

impl OtelSettings {
    /// Exports to `endpoint`.
    pub fn new(endpoint: Url) -> Self {
        Self {
            endpoint,
            headers: TrustedHeaders::default(),
            tls: TlsSettings::default(),
            service_name: None,
        }
    }
}
