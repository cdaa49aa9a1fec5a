//! What trusted code or configuration says about one source.

pub(crate) mod approval;
pub(crate) mod identity;
mod own;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};
use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, LimitSettings, Limits, Profile, Result, ToolSpec, Url};
use sr_ports::ToolOptions;
use sr_transport::{
    Auth, HostPattern, Network, ProxySettings, SchemaHeaders, Secret, TlsSettings, TrustedHeaders,
};

use crate::{PrincipalCredentials, Protocol};

/// The settings of a source, named as its keys in the configuration file.
///
/// Exactly one of `url`, `file`, `command` and `text` says where it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SourceSettings {
    /// The name that starts each of its routes.
    #[serde(skip)]
    pub name: String,
    /// The URL of its document or server.
    pub url: Option<Url>,
    /// The path of its document.
    pub file: Option<PathBuf>,
    /// Its document, held in memory.
    #[serde(skip)]
    pub text: Option<Bytes>,
    /// The program that serves it, and that program's arguments.
    pub command: Option<Vec<Secret>>,
    /// The program's environment.
    pub env: BTreeMap<String, Secret>,
    /// The program's working folder.
    pub cwd: Option<PathBuf>,
    /// Its protocol, such as `openapi`; detected when absent.
    pub kind: Option<String>,
    /// The approved destination of calls. It replaces every server that the document declares.
    pub base_url: Option<Url>,
    /// Headers for reading documents.
    pub schema_headers: SchemaHeaders,
    /// Headers for calls.
    pub trusted_headers: TrustedHeaders,
    /// How calls authenticate.
    pub auth: Auth,
    /// When there are any, a call uses the first that matches its principal, or is refused.
    pub credentials_by_principal: Vec<PrincipalCredentials>,
    /// Whether documents on the same origin, or in the same folder tree, may be referred to.
    pub external_refs: bool,
    /// For a file, the folder that references may reach; the file's own folder when absent.
    pub ref_root: Option<PathBuf>,
    /// Whether common slips in the document are read as its publisher meant them.
    ///
    /// A configuration file and [`Source::lenient`](crate::Source::lenient) also make `warn` the
    /// default of `responses`.
    pub lenient: bool,
    /// OpenAPI Overlay files that are applied to the document, in order, before it is compiled.
    pub overlays: Vec<PathBuf>,
    /// The origins to which a read may follow a redirect, without credentials.
    pub follow_redirects: Vec<Url>,
    /// Bounds on documents and replies.
    pub limits: LimitSettings,
    /// The deadline of each request; 30 seconds when absent.
    #[serde(rename = "timeout_seconds", deserialize_with = "seconds")]
    pub timeout: Option<Duration>,
    /// The class of addresses that it may reach.
    pub network: Network,
    /// When given, the only hosts that it may reach.
    pub allowed_hosts: Option<Vec<HostPattern>>,
    /// An extra certificate authority to trust, and a client certificate.
    pub tls: TlsSettings,
    /// Its proxy.
    pub proxy: ProxySettings,
    /// How to send nested values where the specification defines no way.
    pub nested_params: NestedParams,
    /// Whether parameters marked `allowReserved` may be sent.
    pub allow_reserved: bool,
    /// Further values to mask, such as what was substituted into a credential.
    #[serde(skip)]
    pub secrets: Vec<Secret>,
    /// What variables put into `url` and `base_url`. All of it but the origin is masked.
    #[serde(skip)]
    pub url_variables: Vec<Secret>,
    /// The settings that only its protocol knows. They hold no credential.
    #[serde(skip)]
    pub own: Map<String, Value>,
    /// The folder that a path among those starts from.
    #[serde(skip)]
    pub folder: PathBuf,
    /// What the router applies, whatever the protocol.
    #[serde(skip)]
    pub options: ToolOptions,
}

impl SourceSettings {
    /// Reads relative paths from `folder`, as a configuration file means them.
    #[must_use]
    pub fn relative_to(mut self, folder: &Path) -> Self {
        let single = [&mut self.file, &mut self.cwd, &mut self.ref_root];
        for path in single.into_iter().flatten().chain(&mut self.overlays) {
            *path = folder.join(&path);
        }
        self.folder = folder.join(&self.folder);
        self.tls = self.tls.relative_to(folder);
        self
    }

    /// What is fetched by URL gets the strict profile, and what is local the large one.
    pub(crate) fn resolved_limits(&self) -> Limits {
        self.limits.resolve(if self.url.is_some() { Profile::Strict } else { Profile::Large })
    }

    pub(crate) fn check_own_keys(&self, protocol: &dyn Protocol) -> Result<()> {
        let known = protocol.own_keys();
        let unknown = self.own.keys().find(|key| !known.contains(&key.as_str()));
        unknown.map_or(Ok(()), |key| {
            Err(invalid_config(format!("a source of the kind {} has no `{key}`", protocol.kind())))
        })
    }

    pub(crate) fn check(&self) -> Result<()> {
        ToolSpec::check_name(&self.name)?;
        let places =
            [self.url.is_some(), self.file.is_some(), self.command.is_some(), self.text.is_some()];
        if places.into_iter().filter(|&given| given).count() != 1 {
            return Err(invalid_config(
                "a source needs exactly one of `url`, `file` and `command`",
            ));
        }
        if self.follow_redirects.iter().any(|url| url.path() != "/" || url.query().is_some()) {
            return Err(invalid_config("`follow_redirects` lists origins, which have no path"));
        }
        if self.ref_root.is_some() && !(self.file.is_some() && self.external_refs) {
            return Err(invalid_config("`ref_root` needs a `file` and `external_refs: true`"));
        }
        match &self.command {
            Some(command) if command.is_empty() => {
                Err(invalid_config("`command` names no program"))
            }
            None if !self.env.is_empty() || self.cwd.is_some() => {
                Err(invalid_config("`env` and `cwd` need a `command`"))
            }
            _ => Ok(()),
        }
    }
}

/// How to send a nested value in a query or form.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum NestedParams {
    /// Refuse the call.
    #[default]
    Refuse,
    /// As `a[b][0]=c`.
    Brackets,
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    match Duration::try_from_secs_f64(f64::deserialize(deserializer)?) {
        Ok(timeout) if !timeout.is_zero() => Ok(Some(timeout)),
        _ => Err(de::Error::custom("expected a positive number of seconds")),
    }
}

pub(crate) fn invalid_config(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidConfig, message)
}
