//! The bounds that trusted code sets on validation.

use serde::Deserialize;

/// A source's `validation` settings. The default bounds lie far above real documents.
#[derive(Clone, Copy, Debug, Eq, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ValidationSettings {
    /// Whether an argument is sent although a keyword of its schema cannot be evaluated.
    pub allow_unenforced: bool,
    /// How deeply one schema, or one value, may nest.
    pub max_depth: usize,
    /// How many references may follow each other on one value.
    pub max_ref_chain: usize,
    /// How many subschemas may apply to one value.
    pub max_branches: usize,
    /// How many subschemas one definition may hold.
    pub max_subschemas: usize,
}

impl Default for ValidationSettings {
    fn default() -> Self {
        Self {
            allow_unenforced: false,
            max_depth: 128,
            max_ref_chain: 128,
            max_branches: 100_000,
            max_subschemas: 20_000,
        }
    }
}
