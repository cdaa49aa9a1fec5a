//! What `local_files` must not reach, even inside its folders.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::{Config, ConfigFile, Lock, storage};

impl Config {
    /// Makes the folders start from the file's, and gives them to the gateway. `named` are the
    /// files that the configuration names once its variables are substituted.
    pub(crate) fn settle_local_files(&mut self, file: &ConfigFile, mut named: Vec<PathBuf>) {
        let folder = storage::folder_of(file.path());
        named.extend(named_files(file.root()));
        named.extend([Lock::NAME.into(), self.store.clone().unwrap_or_default().path]);
        let named = named.into_iter().map(|path| folder.join(path));
        // It holds tokens, trust records and installed plugins.
        let data = dirs::data_local_dir().map(|data| data.join("schemarouter"));
        let own = named.chain([file.path().to_owned()]).chain(data);
        let files = std::mem::take(&mut self.local_files).relative_to(folder);
        self.gateway.local_files = files.protecting(own.chain(self.plugins.folders.clone()));
    }

    /// Puts more files out of reach.
    pub(crate) fn protecting(mut self, paths: Vec<PathBuf>) -> Self {
        self.gateway.local_files = std::mem::take(&mut self.gateway.local_files).protecting(paths);
        self
    }
}

/// Documents, overlays, secrets and keys.
pub(crate) fn named_files(settings: &Value) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut pending = vec![("", settings)];
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(members) => pending.extend(members.iter().map(|(k, v)| (k.as_str(), v))),
            Value::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
            Value::String(path) if matches!(key, "file" | "overlays") || key.ends_with("_file") => {
                found.extend((!path.is_empty()).then(|| Path::new(path).to_owned()));
            }
            _ => {}
        }
    }
    found
}
