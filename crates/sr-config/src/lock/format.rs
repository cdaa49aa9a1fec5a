//! The text of a lock file.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};
use sr_model::{Error, ErrorCode, Fingerprint, Result, ToolDraft, ToolSpec};

use super::Lock;
use crate::invalid_config;

const VERSION: u64 = 1;
/// How much deeper than a JSON document a lock may nest. It wraps schemas, which YAML nests deeper.
const EXTRA_LEVELS: usize = 192;

pub(super) type Contracts = BTreeMap<String, ToolSpec>;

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
    /// Older locks lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    full_fingerprint: Option<Fingerprint>,
    contract: ToolDraft,
}

/// The contracts of the file `name`, each checked against its fingerprints.
pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Contracts> {
    let root = match sr_resolve::parse_json_file(Lock::NAME, bytes) {
        Ok(parsed) => parsed.value,
        Err(error) if error.code() == ErrorCode::LimitExceeded => {
            let text = String::from_utf8_lossy(bytes);
            let text = text.trim_start_matches('\u{feff}').trim_start();
            deep_json(text, EXTRA_LEVELS).map_err(|e| damaged(name, e))?
        }
        Err(error) => return Err(damaged(name, error)),
    };
    if let Some(version) = root.get("version").filter(|version| **version != VERSION) {
        let message = format!("{name} has version {version}; this release reads {VERSION}");
        return Err(invalid_config(message));
    }
    let stored: Stored = serde_json::from_value(root).map_err(|e| damaged(name, e))?;
    let checked = |(key, mut source): (String, StoredSource)| {
        source.contract.predates_full_fingerprint = source.full_fingerprint.is_none();
        let contract = ToolSpec::new(source.contract).map_err(|e| damaged(name, e))?;
        let is_intact = contract.name() == key
            && contract.fingerprint() == source.fingerprint
            && contract.full_fingerprint() == source.full_fingerprint.unwrap_or(source.fingerprint);
        match is_intact {
            true => Ok((key, contract)),
            false => Err(damaged(name, format_args!("`{key}` does not match its fingerprint"))),
        }
    };
    stored.sources.into_iter().map(checked).collect()
}

/// The text for `contracts`. One that could not be read back is refused, and so never written.
pub(super) fn render(contracts: &Contracts) -> Result<String> {
    let sources = contracts.iter().map(|(name, contract)| (name.clone(), stored(contract)));
    let mut root = json!(Stored { version: VERSION, sources: sources.collect() });
    root.get_mut("sources").into_iter().for_each(|sources| sources.sort_all_objects());
    let text = format!("{root:#}\n");
    drop(root);
    parse("the new lock", text.as_bytes()).map_err(|error| {
        error.with_code(ErrorCode::StorageFailed).with_help("the lock file was left as it was")
    })?;
    Ok(text)
}

/// Only what the fingerprints cover, in an order that does not depend on the document's.
fn stored(tool: &ToolSpec) -> StoredSource {
    let mut contract = tool.to_draft();
    contract.endpoints = contract.endpoints.iter().map(|endpoint| endpoint.canonical()).collect();
    contract.endpoints.sort_by(|a, b| a.name.cmp(&b.name));
    contract.definitions =
        tool.definitions().reachable(contract.endpoints.iter().flat_map(|e| e.schemas()));
    let full_fingerprint = (!tool.predates_full_fingerprint()).then(|| tool.full_fingerprint());
    StoredSource { fingerprint: tool.fingerprint(), full_fingerprint, contract }
}

/// `serde_json` builds values of up to 128 levels, so up to `levels` outer ones are split off.
fn deep_json(text: &str, levels: usize) -> serde_json::Result<Value> {
    let inner = |part: &RawValue| deep_json(part.get(), levels - 1);
    match serde_json::from_str(text) {
        Err(_) if levels > 0 && text.starts_with('[') => {
            serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(inner).collect()
        }
        Err(_) if levels > 0 && text.starts_with('{') => {
            let members: IndexMap<String, &RawValue> = serde_json::from_str(text)?;
            members.into_iter().map(|(key, part)| Ok((key, inner(part)?))).collect()
        }
        parsed => parsed,
    }
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    invalid_config(format!("{name} is damaged: {cause}"))
        .with_help("restore it from version control, or delete it and run `schemarouter sync`")
}
