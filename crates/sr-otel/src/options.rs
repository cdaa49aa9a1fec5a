//! Everything that an exporter goes by, from the configuration, the environment and the defaults.

use std::collections::BTreeMap;
use std::time::Duration;

use sr_model::{Result, Url};
use sr_transport::{TlsSettings, TrustedHeaders};

use crate::OtelSettings;
use crate::sampler::Sampler;

pub(crate) const SERVICE_NAME: &str = "service.name";

pub(crate) struct Options {
    /// Where spans are posted, with its whole path.
    pub(crate) url: Url,
    pub(crate) headers: TrustedHeaders,
    pub(crate) tls: TlsSettings,
    pub(crate) resource: BTreeMap<String, String>,
    pub(crate) sampler: Sampler,
    pub(crate) gzip: bool,
    /// For one request.
    pub(crate) request_timeout: Duration,
    /// For one batch with all its retries, and for a flush.
    pub(crate) export_timeout: Duration,
    /// How long a span waits for others to fill its batch.
    pub(crate) delay: Duration,
    /// Spans past this many are dropped, so that a slow collector delays no call.
    pub(crate) queue_size: usize,
    pub(crate) batch_size: usize,
}

impl Options {
    pub(crate) fn new(url: Url) -> Self {
        Self {
            url,
            headers: TrustedHeaders::default(),
            tls: TlsSettings::default(),
            resource: BTreeMap::new(),
            sampler: Sampler { follows_parent: true, ratio: 1.0 },
            gzip: false,
            request_timeout: Duration::from_secs(5),
            export_timeout: Duration::from_secs(30),
            delay: Duration::from_secs(2),
            queue_size: 16_384,
            batch_size: 512,
        }
    }

    pub(crate) fn configured(settings: &OtelSettings) -> Result<Self> {
        let endpoint = &settings.endpoint;
        let has_path = endpoint.path() != "/";
        let url = if has_path { endpoint.clone() } else { endpoint.join("/v1/traces")? };
        let service = settings.service_name.clone().map(|name| (SERVICE_NAME.to_owned(), name));
        Ok(Self {
            headers: settings.headers.clone(),
            tls: settings.tls.clone(),
            resource: service.into_iter().collect(),
            ..Self::new(url)
        })
    }
}
