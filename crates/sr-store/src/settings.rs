//! The `store` section of a configuration.

use std::{num::NonZeroU32, path::PathBuf};

use serde::Deserialize;

/// Where a store is, and what it keeps for how long.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct StoreSettings {
    /// The SQLite file, which is created when it is first written.
    pub path: PathBuf,
    /// How long events and audit records are kept.
    pub retention_days: NonZeroU32,
    /// Whether the router should put arguments and results into its events.
    pub include_payloads: bool,
}

impl StoreSettings {
    /// A store at `path` that keeps thirty days.
    pub fn at(path: impl Into<PathBuf>) -> Self {
        const MONTH: NonZeroU32 = NonZeroU32::new(30).unwrap();
        Self { path: path.into(), retention_days: MONTH, include_payloads: false }
    }
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self::at("schemarouter.db")
    }
}
