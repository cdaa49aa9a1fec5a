//! The locked contracts that the user has seen.

use std::collections::BTreeSet;
use std::path::PathBuf;

use sr_model::{Result, ToolSpec};

use crate::storage;

/// The contracts that a lock had when its configuration was trusted, that the user locked, or that
/// their sources confirmed. The file has a version line, and then a name and a fingerprint a line.
#[derive(Clone, Debug)]
pub(crate) struct KnownContracts {
    path: PathBuf,
    lines: BTreeSet<String>,
    /// Whether other contracts are foreign. They are not for a configuration that needs no trust.
    is_enforced: bool,
}

const VERSION: &str = "version 1";

impl KnownContracts {
    pub(super) fn read(path: PathBuf, is_enforced: bool) -> Self {
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let lines = text.strip_prefix(VERSION).unwrap_or_default().lines();
        Self { path, lines: lines.map(str::to_owned).collect(), is_enforced }
    }

    pub(crate) fn read_again(&self) -> Self {
        Self::read(self.path.clone(), self.is_enforced)
    }

    pub(crate) fn has(&self, contract: &ToolSpec) -> bool {
        self.lines.contains(&line(contract))
    }

    pub(crate) fn refuses(&self, contract: &ToolSpec) -> bool {
        self.is_enforced && !self.has(contract)
    }

    /// Records `new`, and forgets the contracts that are no longer `locked`.
    pub(crate) fn add<'a, 'b>(
        &self,
        new: impl IntoIterator<Item = &'a ToolSpec>,
        locked: impl IntoIterator<Item = &'b ToolSpec>,
    ) -> Result<()> {
        let _turn = storage::take_turn(&self.path)?;
        let mut known = self.read_again().lines;
        known.extend(new.into_iter().map(line));
        let kept = locked.into_iter().map(line).filter(|line| known.contains(line));
        storage::write(&self.path, &kept.fold(format!("{VERSION}\n"), |all, it| all + &it + "\n"))
    }
}

fn line(contract: &ToolSpec) -> String {
    format!("{} {}", contract.name(), contract.full_fingerprint())
}
