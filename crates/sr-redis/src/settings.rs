//! Where the server is.

use serde::Deserialize;
use sr_transport::Secret;

/// The `redis` section of a configuration.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RedisSettings {
    /// `redis://` or `rediss://`, with the password if there is one.
    pub url: Secret,
    /// What starts every key; `schemarouter` when absent. Replicas share what has one prefix.
    pub prefix: Option<String>,
}

impl RedisSettings {
    /// The server at `url`.
    pub fn new(url: impl Into<Secret>) -> Self {
        Self { url: url.into(), prefix: None }
    }
}
