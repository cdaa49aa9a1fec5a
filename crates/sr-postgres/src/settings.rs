//! Where the database is, and how it is reached.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;
use sr_model::{Error, ErrorCode, Result};
use sr_transport::{Secret, TlsSettings};
use tokio_postgres::config::{Config, Host, SslMode};

/// For each host, so that a URL with several leaves time for the second.
const DIAL_TIMEOUT: Duration = Duration::from_secs(2);

/// The `store` section of a configuration, when it has a `url`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PostgresSettings {
    /// `postgres://USER:PASSWORD@HOST:PORT/DATABASE`.
    pub url: Secret,
    /// What logins are encrypted with. Without it the database keeps none.
    pub token_key: Option<Secret>,
    /// Further trusted certificates, and the client's own.
    #[serde(default)]
    pub tls: TlsSettings,
    /// How long events, audit records and answers are kept.
    #[serde(default = "month")]
    pub retention_days: NonZeroU32,
}

impl PostgresSettings {
    /// The database at `url`, which keeps thirty days.
    pub fn new(url: impl Into<Secret>) -> Self {
        let (token_key, tls) = Default::default();
        Self { url: url.into(), token_key, tls, retention_days: month() }
    }

    /// No error quotes the URL, or what the parser says about it.
    pub(crate) fn connection(&self) -> Result<Config> {
        let url = self.url.expose().trim();
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(invalid_url("does not start with postgres://"));
        }
        // The rest of such a password would be looked up as a host's name.
        if url.matches('@').count() > 1 {
            return Err(invalid_url("has more than one `@`")
                .with_help("write an `@` in the user's name or password as `%40`"));
        }
        // The driver knows neither mode, and certificates are always verified in full.
        let url = url.replace("sslmode=verify-full", "sslmode=require");
        let url = url.replace("sslmode=verify-ca", "sslmode=require");
        let mut config: Config = url.parse().map_err(|_| {
            invalid_url("has a malformed host or port, or a parameter that is not supported")
                .with_help("certificates go under `tls`, as `ca_file`, `cert_file` and `key_file`")
        })?;
        if config.get_hosts().is_empty() {
            return Err(invalid_url("names no host"));
        }
        if !url.contains("sslmode=") {
            // A `hostaddr` is dialled in the place of its host.
            let is_plain = !self.tls.is_set()
                && config.get_hosts().iter().all(is_local)
                && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
            config.ssl_mode(if is_plain { SslMode::Disable } else { SslMode::Require });
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(DIAL_TIMEOUT);
        }
        if config.get_application_name().is_none() {
            config.application_name("schemarouter");
        }
        Ok(config)
    }
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|it| IpAddr::is_loopback(&it))
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

fn month() -> NonZeroU32 {
    const { NonZeroU32::new(30).unwrap() }
}

fn invalid_url(why: &str) -> Error {
    Error::new(ErrorCode::InvalidConfig, format!("the database's `url` {why}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_unless_the_url_says_so() {
        for (rest, mode) in [
            ("localhost/db", SslMode::Disable),
            ("[::1],127.0.0.1/db", SslMode::Disable),
            ("127.0.0.1,db.example/db", SslMode::Require),
            ("localhost/db?hostaddr=192.0.2.1", SslMode::Require),
            ("db.example/db?sslmode=disable", SslMode::Disable),
            ("localhost/db?sslmode=verify-full", SslMode::Require),
        ] {
            let settings = PostgresSettings::new(format!("postgres://user:word@{rest}\n"));
            assert_eq!(settings.connection().unwrap().get_ssl_mode(), mode, "{rest}");
        }
    }
}
