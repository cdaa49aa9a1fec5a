//! A source's checked settings, with the client and credentials made from them.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde_json::json;
use sr_model::{Fingerprint, Limits, Result};
use sr_policy::Principal;
use sr_resolve::Location;
use sr_transport::{
    AddressPolicy, Client, ClientBuilder, Credentials, DEFAULT_TIMEOUT, Masker, Resolver,
};

use crate::credentials::Keyring;
use crate::credentials::secrets;
use crate::load::progress::Reporter;
use crate::settings::approval::Approval;
use crate::settings::identity;
use crate::{Progress, SourceSettings};

/// What a [`Protocol`](crate::Protocol) works with. It is cheap to clone.
#[derive(Clone)]
pub struct Context(Arc<Shared>);

struct Shared {
    settings: SourceSettings,
    limits: Limits,
    client: Client,
    document_credentials: Credentials,
    keyring: Keyring,
    reporter: Option<Reporter>,
    /// Where the source's document was last found, after redirects or symbolic links.
    found_at: Mutex<Option<Location>>,
}

impl Context {
    pub(crate) fn new(
        settings: SourceSettings,
        resolver: Option<Arc<dyn Resolver>>,
        reporter: Option<Reporter>,
    ) -> Result<Self> {
        settings.check()?;
        let mut client = settings.client_builder();
        if let Some(resolver) = resolver {
            client = client.resolver(resolver);
        }
        let documents = Credentials::for_documents(&settings.schema_headers)?;
        let everything = secrets::masker(&settings).and(&documents.masker());
        Ok(Self(Arc::new(Shared {
            limits: settings.resolved_limits(),
            client: client.build()?,
            document_credentials: documents.masking(&secrets::document_masker(&settings)),
            keyring: Keyring::new(&settings, &everything)?,
            reporter,
            found_at: Mutex::default(),
            settings,
        })))
    }

    /// The source's settings.
    pub fn settings(&self) -> &SourceSettings {
        &self.0.settings
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// The deadline of each request.
    pub fn timeout(&self) -> Duration {
        self.settings().timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    /// A client under the source's address policy, TLS and proxy settings.
    pub fn client(&self) -> &Client {
        &self.0.client
    }

    /// The credentials for a call on behalf of `principal`.
    ///
    /// # Errors
    /// `policy_denied` if the source picks credentials by principal and has none for this one.
    pub fn credentials(&self, principal: Option<&Principal>) -> Result<&Credentials> {
        self.keyring().choose(principal)
    }

    /// The source's own `trusted_headers` and `auth`, for a protocol whose discovery is a call.
    pub fn discovery_credentials(&self) -> &Credentials {
        self.keyring().own()
    }

    /// A masker for the source's secrets. Those of one principal come with its credentials.
    pub fn masker(&self) -> Masker {
        self.discovery_credentials().masker()
    }

    /// The identity of a binding to `destination` with this source's credentials.
    ///
    /// It covers which credentials there are and whose, but none of their values.
    pub fn binding_identity(&self, destination: &str) -> Fingerprint {
        self.identity_of(identity::of_source_anywhere(self.settings()), destination)
    }

    /// What version 0.1 took for that identity, and stored in its approvals.
    #[cfg(feature = "http")]
    pub(crate) fn earlier_binding_identity(&self, destination: &str) -> Fingerprint {
        self.identity_of(identity::of_source(self.settings()), destination)
    }

    fn identity_of(&self, source: Fingerprint, destination: &str) -> Fingerprint {
        let destination = identity::masker(self.settings()).text(destination).into_owned();
        Fingerprint::of("binding", &json!([source, destination, self.keyring().outline()]))
    }

    /// Tells whoever watches the import how far it is.
    pub fn report(&self, progress: Progress) {
        if let Some(reporter) = &self.0.reporter {
            reporter(progress);
        }
    }

    pub(crate) fn approval(&self) -> Approval {
        match (&self.settings().base_url, self.found_at(), &self.settings().url) {
            (Some(base), ..) => Approval::Explicit(base.clone()),
            (None, Some(Location::Url(found)), _) => Approval::DocumentOrigin(found),
            (None, _, Some(configured)) => Approval::DocumentOrigin(configured.clone()),
            (None, _, None) => Approval::None,
        }
    }

    pub(crate) fn document_credentials(&self) -> &Credentials {
        &self.0.document_credentials
    }

    pub(crate) fn keyring(&self) -> &Keyring {
        &self.0.keyring
    }

    pub(crate) fn found_at(&self) -> Option<Location> {
        self.0.found_at.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn set_found_at(&self, location: Location) {
        *self.0.found_at.lock().unwrap_or_else(PoisonError::into_inner) = Some(location);
    }
}

impl SourceSettings {
    /// A new client under the source's address policy, TLS and proxy settings.
    pub fn client(&self) -> Result<Client> {
        self.client_builder().build()
    }

    fn client_builder(&self) -> ClientBuilder {
        Client::builder()
            .address_policy(AddressPolicy::new(self.network, self.allowed_hosts.clone()))
            .tls(self.tls.clone())
            .proxy(self.proxy.clone())
    }
}
