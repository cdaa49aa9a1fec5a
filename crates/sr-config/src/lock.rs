//! `schemarouter.lock`: the contracts that somebody has reviewed.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use sr_model::{Error, Fingerprint, Result, ToolDraft, ToolSpec};

use crate::{invalid_config, storage};

const VERSION: u64 = 1;

/// Each source's contract as the source gave it, before local options.
///
/// It holds no location and no credential, and the same contracts always give the same bytes.
#[derive(Clone, Debug)]
pub struct Lock {
    path: PathBuf,
    contracts: BTreeMap<String, ToolSpec>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    version: u64,
    sources: BTreeMap<String, StoredSource>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSource {
    fingerprint: Fingerprint,
    contract: ToolDraft,
}

impl Lock {
    /// The name of the file, which stands beside the configuration.
    pub const NAME: &str = "schemarouter.lock";

    /// Reads the file. One that does not exist locks nothing.
    pub fn read(path: &Path) -> Result<Self> {
        let mut lock = Self { path: path.to_owned(), contracts: BTreeMap::new() };
        if !path.exists() {
            return Ok(lock);
        }
        let root = sr_resolve::parse_json_file(Self::NAME, &storage::read(path)?)
            .map_err(|e| damaged(path, e))?
            .value;
        if let Some(version) = root.get("version").filter(|version| **version != VERSION) {
            let message =
                format!("{} has version {version}; this release reads {VERSION}", path.display());
            return Err(invalid_config(message));
        }
        let stored: Stored = serde_json::from_value(root).map_err(|e| damaged(path, e))?;
        for (name, source) in stored.sources {
            let contract = ToolSpec::new(source.contract).map_err(|e| damaged(path, e))?;
            if contract.name() != name || contract.fingerprint() != source.fingerprint {
                return Err(damaged(path, format_args!("`{name}` does not match its fingerprint")));
            }
            lock.set(contract);
        }
        Ok(lock)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The locked contract of a source.
    pub fn contract(&self, name: &str) -> Option<&ToolSpec> {
        self.contracts.get(name)
    }

    /// Every locked contract, by name.
    pub fn contracts(&self) -> impl Iterator<Item = &ToolSpec> {
        self.contracts.values()
    }

    /// Locks a contract, in place of any of the same name.
    pub fn set(&mut self, contract: ToolSpec) {
        self.contracts.insert(contract.name().to_owned(), contract);
    }

    /// Forgets each source whose name is not `kept`.
    pub fn retain(&mut self, kept: impl Fn(&str) -> bool) {
        self.contracts.retain(|name, _| kept(name));
    }

    /// Writes the file.
    pub fn save(&self) -> Result<()> {
        let sources =
            self.contracts.iter().map(|(name, contract)| (name.clone(), stored(contract)));
        let mut root = json!(Stored { version: VERSION, sources: sources.collect() });
        root.get_mut("sources").into_iter().for_each(|sources| sources.sort_all_objects());
        storage::write(&self.path, &format!("{root:#}\n"))
    }
}

/// Only what the fingerprint covers, in an order that does not depend on the document's.
fn stored(tool: &ToolSpec) -> StoredSource {
    let mut contract = tool.to_draft();
    contract.endpoints = contract.endpoints.iter().map(|endpoint| endpoint.canonical()).collect();
    contract.endpoints.sort_by(|a, b| a.name.cmp(&b.name));
    contract.definitions =
        tool.definitions().reachable(contract.endpoints.iter().flat_map(|e| e.schemas()));
    StoredSource { fingerprint: tool.fingerprint(), contract }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    invalid_config(format!("{} is damaged: {cause}", path.display()))
        .with_help("restore it from version control, or delete it and run `schemarouter sync`")
}
