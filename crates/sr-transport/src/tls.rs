//! Trust roots and the client certificate.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use rustls::client::{ResolvesClientCert, WebPkiServerVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, RootCertStore};
use serde::Deserialize;
use sr_model::{Error, Result};
use tokio_rustls::TlsConnector;

use crate::failure::invalid_config;
use crate::verifier::Verifier;

/// The `tls` settings of a source. Files are PEM. Verification cannot be turned off.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TlsSettings {
    ca_file: Option<PathBuf>,
    cert_file: Option<PathBuf>,
    key_file: Option<PathBuf>,
}

impl TlsSettings {
    /// Trusts the authorities and self-signed certificates in this file, besides the system's.
    #[must_use]
    pub fn ca_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.ca_file = Some(path.into());
        self
    }

    /// Presents this certificate chain to servers that ask for one.
    #[must_use]
    pub fn client_certificate(mut self, cert: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        (self.cert_file, self.key_file) = (Some(cert.into()), Some(key.into()));
        self
    }

    /// Whether a client certificate is set.
    pub fn has_client_certificate(&self) -> bool {
        self.cert_file.is_some()
    }

    /// Whether any file is set.
    pub fn is_set(&self) -> bool {
        self.ca_file.is_some() || self.cert_file.is_some() || self.key_file.is_some()
    }

    /// Reads the files, for a client of another protocol than HTTP, which has this ALPN name.
    pub fn client_config(&self, protocol: &str) -> Result<ClientConfig> {
        let config = Tls::load(self)?.configure(false);
        let config =
            config.map_err(|why| invalid_config(format!("TLS cannot be set up: {why}")))?;
        let mut config = Arc::unwrap_or_clone(config);
        config.alpn_protocols = vec![protocol.into()];
        Ok(config)
    }

    /// Reads relative paths from `folder`.
    #[must_use]
    pub fn relative_to(mut self, folder: &Path) -> Self {
        let paths = [&mut self.ca_file, &mut self.cert_file, &mut self.key_file];
        for path in paths.into_iter().flatten() {
            *path = folder.join(&path);
        }
        self
    }
}

/// Reading the system's roots takes milliseconds, which a plain HTTP client never pays.
static SYSTEM_ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    roots
});

/// The configured files, read and checked at once; the rest waits for the first handshake.
pub(crate) struct Tls {
    configured: Vec<CertificateDer<'static>>,
    extra_roots: RootCertStore,
    identity: Option<Arc<dyn ResolvesClientCert>>,
    config: Config,
    /// Without the client certificate, and without the sessions that were opened with it.
    anonymous_config: Config,
}

type Config = OnceLock<Result<Arc<ClientConfig>, rustls::Error>>;

impl Tls {
    pub(crate) fn load(settings: &TlsSettings) -> Result<Self> {
        let (mut configured, mut extra_roots) = (Vec::new(), RootCertStore::empty());
        if let Some(path) = &settings.ca_file {
            configured = certificates("ca_file", path)?;
            for certificate in configured.iter().cloned() {
                extra_roots.add(certificate).map_err(|why| unusable("ca_file", path, why))?;
            }
        }
        let identity = match (&settings.cert_file, &settings.key_file) {
            (Some(cert), key) => Some(identity(cert, key.as_ref().unwrap_or(cert))?),
            (None, Some(_)) => return Err(invalid_config("`tls.key_file` needs `tls.cert_file`")),
            (None, None) => None,
        };
        let (config, anonymous_config) = Default::default();
        Ok(Self { configured, extra_roots, identity, config, anonymous_config })
    }

    pub(crate) fn has_identity(&self) -> bool {
        self.identity.is_some()
    }

    pub(crate) fn connector(&self, is_anonymous: bool) -> Result<TlsConnector, rustls::Error> {
        let config = if is_anonymous { &self.anonymous_config } else { &self.config };
        config.get_or_init(|| self.configure(is_anonymous)).clone().map(TlsConnector::from)
    }

    fn configure(&self, is_anonymous: bool) -> Result<Arc<ClientConfig>, rustls::Error> {
        let (mut roots, provider) = (SYSTEM_ROOTS.clone(), Arc::new(provider()));
        roots.extend(self.extra_roots.roots.iter().cloned());
        let builder = ClientConfig::builder_with_provider(Arc::clone(&provider))
            .with_safe_default_protocol_versions()?;
        let builder = if self.configured.is_empty() {
            builder.with_root_certificates(roots)
        } else {
            let web = WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build();
            let web = web.map_err(|why| rustls::Error::General(why.to_string()))?;
            let verifier = Verifier { web, configured: self.configured.clone() };
            builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
        };
        let mut config = match self.identity.as_ref().filter(|_| !is_anonymous) {
            Some(identity) => builder.with_client_cert_resolver(Arc::clone(identity)),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but is small and easy to build"
)]
fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

fn identity(cert_file: &Path, key_file: &Path) -> Result<Arc<dyn ResolvesClientCert>> {
    let chain = certificates("cert_file", cert_file)?;
    let key = PrivateKeyDer::from_pem_slice(read("key_file", key_file)?.as_bytes())
        .map_err(|_| unusable("key_file", key_file, "it holds no unencrypted PEM private key"))?;
    let certified = CertifiedKey::from_der(chain, key, &provider())
        .map_err(|why| unusable("key_file", key_file, why))?;
    Ok(Arc::new(SingleCertAndKey::from(certified)))
}

fn certificates(setting: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_slice_iter(read(setting, path)?.as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .ok()
        .filter(|certificates| !certificates.is_empty())
        .ok_or_else(|| unusable(setting, path, "it holds no well-formed PEM certificate"))
}

fn read(setting: &str, path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path)
        .map_err(|why| unusable(setting, path, &why).with_source(why))?;
    Ok(text.replace('\u{feff}', ""))
}

fn unusable(setting: &str, path: &Path, why: impl std::fmt::Display) -> Error {
    invalid_config(format!("cannot use `{}` as `tls.{setting}`: {why}", path.display()))
}
