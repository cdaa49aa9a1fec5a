//! A source's credentials for calls, and whose they are.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use sr_model::wire::canonical_header;
use sr_model::{Error, ErrorCode, Result};
use sr_policy::Principal;
use sr_transport::{Auth, Credentials, Masker, TokenSource, TrustedHeaders};

use super::personal::{NoCaller, Personal};
use crate::SourceSettings;
use crate::settings::invalid_config;

/// The credentials that calls use on behalf of one subject, or of everyone with one role.
///
/// They replace the source's `auth`, and add to its `trusted_headers`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PrincipalCredentials {
    subject: Option<String>,
    role: Option<String>,
    pub(crate) auth: Auth,
    pub(crate) trusted_headers: TrustedHeaders,
    #[serde(skip)]
    personal: Option<Personal>,
}

impl PrincipalCredentials {
    /// For the principal with this subject.
    pub fn subject(subject: impl Into<String>, auth: Auth) -> Self {
        Self { subject: Some(subject.into()), auth, ..Self::default() }
    }

    /// For principals with this role.
    pub fn role(role: impl Into<String>, auth: Auth) -> Self {
        Self { role: Some(role.into()), auth, ..Self::default() }
    }

    /// For every caller, each with bearer tokens of their own, as in token exchange.
    ///
    /// `tokens_of` is asked several times for each call, so it should send nothing. It should give
    /// a caller the same value each time, since connections that hold state are kept by it.
    pub fn personal(
        tokens_of: impl Fn(Option<&Principal>) -> Result<Arc<dyn TokenSource>> + Send + Sync + 'static,
    ) -> Self {
        let personal = Some(Personal::new(Arc::new(tokens_of)));
        Self { personal, auth: Auth::tokens(Arc::new(NoCaller)), ..Self::default() }
    }

    /// Sends these headers too.
    #[must_use]
    pub fn trusted_headers(self, trusted_headers: TrustedHeaders) -> Self {
        Self { trusted_headers, ..self }
    }
}

#[derive(Debug)]
pub(crate) struct Keyring {
    /// The source's own: for every call, or only for discovery once there are holders.
    own: Credentials,
    holders: Vec<Holder>,
    /// Every header name that any of the credentials use, in canonical form.
    pub(crate) header_names: BTreeSet<String>,
    pub(crate) query_names: BTreeSet<String>,
}

#[derive(Debug)]
struct Holder {
    subject: Option<String>,
    role: Option<String>,
    credentials: Credentials,
    personal: Option<Personal>,
}

impl Keyring {
    pub(crate) fn new(settings: &SourceSettings, masker: &Masker) -> Result<Self> {
        let own = Credentials::new(&settings.trusted_headers, &settings.auth)?.masking(masker);
        let holder = |entry: &PrincipalCredentials| {
            if entry.subject.is_none() && entry.role.is_none() && entry.personal.is_none() {
                return Err(invalid_config("an entry needs a `subject` or a `role`"));
            }
            let headers = settings.trusted_headers.overlaid(&entry.trusted_headers);
            let credentials = Credentials::new(&headers, &entry.auth)?.masking(&own.masker());
            let PrincipalCredentials { subject, role, personal, .. } = entry.clone();
            Ok(Holder { subject, role, credentials, personal })
        };
        let holders: Result<Vec<_>> =
            settings.credentials_by_principal.iter().map(holder).collect();
        let holders = holders.map_err(|error| error.context("`credentials_by_principal`"))?;
        let all = || holders.iter().map(|holder| &holder.credentials).chain([&own]);
        let header_names =
            all().flat_map(Credentials::header_names).map(canonical_header).collect();
        let query_names = all().flat_map(Credentials::query_names).map(String::from).collect();
        Ok(Self { own, holders, header_names, query_names })
    }

    pub(crate) fn own(&self) -> &Credentials {
        &self.own
    }

    /// A principal that matches no entry gets nothing, not even the source's own credentials.
    pub(crate) fn choose(&self, principal: Option<&Principal>) -> Result<&Credentials> {
        Ok(self.holder(principal)?.map_or(&self.own, |holder| &holder.credentials))
    }

    /// As [`Self::choose`], with the caller's own tokens where there are such.
    pub(crate) fn for_caller(&self, principal: Option<&Principal>) -> Result<Cow<'_, Credentials>> {
        match self.holder(principal)? {
            Some(Holder { credentials, personal: Some(personal), .. }) => {
                personal.credentials(credentials, principal).map(Cow::Owned)
            }
            holder => Ok(Cow::Borrowed(holder.map_or(&self.own, |holder| &holder.credentials))),
        }
    }

    fn holder(&self, principal: Option<&Principal>) -> Result<Option<&Holder>> {
        if self.holders.is_empty() {
            return Ok(None);
        }
        let holder = self.holders.iter().find(|holder| holder.is(principal));
        holder.map(Some).ok_or_else(|| {
            Error::new(ErrorCode::PolicyDenied, "the source has no credentials for this caller")
                .with_help("add the caller's subject or role to `credentials_by_principal`")
        })
    }

    /// Every set of credentials that a call may use.
    pub(crate) fn for_calls(&self) -> impl Iterator<Item = &Credentials> {
        let own = self.holders.is_empty().then_some(&self.own);
        self.holders.iter().map(|holder| &holder.credentials).chain(own)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.for_calls().all(Credentials::is_empty)
    }

    /// Who sends what kind of credential, without any value.
    pub(crate) fn outline(&self) -> Value {
        let holders: Vec<_> = self.holders.iter().map(|h| json!([h.subject, h.role])).collect();
        json!([self.header_names, self.query_names, holders])
    }
}

impl Holder {
    fn is(&self, principal: Option<&Principal>) -> bool {
        let Some(principal) = principal else { return self.personal.is_some() };
        self.subject.as_ref().is_none_or(|subject| subject == principal.subject())
            && self.role.as_ref().is_none_or(|role| principal.has_role(role))
    }
}
