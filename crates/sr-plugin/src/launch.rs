//! Everything that a plugin's process is started with.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Map, Value, json};
use sr_model::Limits;
use sr_transport::process::Program;
use sr_transport::{DEFAULT_TIMEOUT, Masker, Secret};

use crate::Manifest;
use crate::message::{CONCURRENCY, MAX_CONCURRENCY, PROTOCOL};

#[derive(Clone)]
pub(crate) struct Launch {
    pub(crate) manifest: Manifest,
    pub(crate) settings: Map<String, Value>,
    pub(crate) environment: BTreeMap<String, Secret>,
    /// What to mask beside the environment's values.
    pub(crate) secrets: Vec<Secret>,
    /// Where relative paths in the settings start from.
    pub(crate) folder: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) timeout: Duration,
}

impl Launch {
    pub(crate) fn new(manifest: Manifest) -> Self {
        Self {
            manifest,
            settings: Map::new(),
            environment: BTreeMap::new(),
            secrets: Vec::new(),
            folder: PathBuf::new(),
            limits: Limits::LARGE,
            timeout: DEFAULT_TIMEOUT,
        }
    }

    pub(crate) fn program(&self) -> Program {
        let program = self.manifest.program().max_line_bytes(self.limits.max_response_bytes);
        let variables = self.environment.iter();
        variables.fold(program, |program, (name, value)| program.env(name, value.expose()))
    }

    /// The parameters of `initialize`.
    pub(crate) fn greeting(&self) -> Value {
        let folder = std::path::absolute(self.folder.join(".")).unwrap_or_default();
        json!({
            "protocol": PROTOCOL,
            CONCURRENCY: MAX_CONCURRENCY,
            "role": self.manifest.role,
            "settings": self.settings,
            "folder": folder.to_string_lossy(),
        })
    }

    pub(crate) fn masker(&self) -> Masker {
        Masker::default().with(self.environment.values().chain(&self.secrets))
    }
}

/// Settings may hold credentials, so only the plugin's name is shown.
impl fmt::Debug for Launch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch").field("plugin", &self.manifest.name).finish_non_exhaustive()
    }
}
