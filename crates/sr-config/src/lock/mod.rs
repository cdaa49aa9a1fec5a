//! `schemarouter.lock`: the contracts that somebody has reviewed.

mod format;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use schemarouter::{Router, drift::Baseline};
use sr_model::{Result, ToolSpec};

use self::format::Contracts;
use crate::{storage, trust::KnownContracts};

/// Each source's contract as the source gave it, before local options.
///
/// It holds no location and no credential, and the same contracts always give the same bytes.
#[derive(Clone, Debug)]
pub struct Lock {
    path: PathBuf,
    contracts: Contracts,
    /// The sources that were set or dropped since the file was read.
    edited: BTreeSet<String>,
    /// Which of its contracts the user has seen, if the configuration has a trust record.
    pub(crate) known: Option<KnownContracts>,
    /// The state of the file just before it was read.
    pub(crate) stamp: storage::Stamp,
}

impl Lock {
    /// The name of the file, which stands beside the configuration.
    pub const NAME: &str = "schemarouter.lock";

    /// Reads the file. One that does not exist locks nothing.
    pub fn read(path: &Path) -> Result<Self> {
        let stamp = storage::stamp(path);
        let contracts = read_contracts(path)?.unwrap_or_default();
        Ok(Self { path: path.to_owned(), contracts, edited: BTreeSet::new(), known: None, stamp })
    }

    /// The same file as it is now.
    pub(crate) fn read_again(&self) -> Result<Self> {
        let known = self.known.as_ref().map(KnownContracts::read_again);
        Ok(Self { known, ..Self::read(&self.path)? })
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

    /// Whether the source's locked contract came from other hands since the file was trusted.
    pub fn is_foreign(&self, name: &str) -> bool {
        let known = self.known.as_ref().filter(|_| !self.edited.contains(name));
        known.zip(self.contract(name)).is_some_and(|(known, contract)| known.refuses(contract))
    }

    /// What the source `name` is held to.
    pub(crate) fn baseline(&self, name: &str) -> Option<Baseline> {
        let contract = self.contract(name)?.clone();
        Some(match self.is_foreign(name) {
            true => Baseline::foreign(contract),
            false => Baseline::reviewed(contract),
        })
    }

    /// Locks a contract, in place of any of the same name.
    pub fn set(&mut self, contract: ToolSpec) {
        let stored = |it: &ToolSpec| (it.full_fingerprint(), it.predates_full_fingerprint());
        if self.contract(contract.name()).map(stored) != Some(stored(&contract)) {
            self.edited.insert(contract.name().to_owned());
            self.contracts.insert(contract.name().to_owned(), contract);
        }
    }

    /// Forgets each source whose name is not `kept`.
    pub fn retain(&mut self, kept: impl Fn(&str) -> bool) {
        self.edited.extend(self.contracts.keys().filter(|name| !kept(name)).cloned());
        self.contracts.retain(|name, _| kept(name));
    }

    /// Writes what was set or forgotten. What another process has written about other sources
    /// since the file was read stays.
    pub fn save(&self) -> Result<()> {
        let _turn = storage::take_turn(&self.path)?;
        // A file that is gone or damaged has nothing to keep.
        let on_disk = read_contracts(&self.path).ok().flatten();
        let mut merged = on_disk.unwrap_or_else(|| self.contracts.clone());
        merged.retain(|name, _| !self.edited.contains(name));
        let edited = || self.edited.iter().filter_map(|name| self.contract(name));
        merged.extend(edited().map(|contract| (contract.name().to_owned(), contract.clone())));
        self.write(&merged, edited())
    }

    /// Writes `contract` in place of the locked one, unless the file no longer has that one.
    pub(crate) fn advance(&self, contract: &ToolSpec) -> Result<()> {
        let _turn = storage::take_turn(&self.path)?;
        let mut on_disk = read_contracts(&self.path)?.unwrap_or_default();
        match on_disk.get_mut(contract.name()) {
            Some(locked) if self.has(locked) => locked.clone_from(contract),
            _ => return Ok(()),
        }
        self.write(&on_disk, [contract])
    }

    /// Notes each locked contract that its source has just confirmed, so that it is not foreign.
    pub(crate) fn note_confirmed(&self, router: &Router) {
        let Some(known) = &self.known else { return };
        let mut unsettled: Vec<_> = router.drift().into_iter().map(|drift| drift.tool).collect();
        unsettled.extend(router.unread().into_iter().map(|(name, _)| name));
        let in_force = router.source_contracts();
        let settled = in_force.iter().filter(|it| !unsettled.iter().any(|name| name == it.name()));
        let confirmed: Vec<_> =
            settled.filter(|it| self.has(it)).filter_map(|it| self.contract(it.name())).collect();
        if confirmed.iter().any(|contract| !known.has(contract)) {
            // Unrecorded, they stay foreign, which is the safe side.
            _ = known.add(confirmed, self.contracts());
        }
    }

    pub(crate) fn has(&self, contract: &ToolSpec) -> bool {
        self.contract(contract.name()).is_some_and(|locked| locked.same_contract(contract))
    }

    fn write<'a>(
        &self,
        all: &Contracts,
        new: impl IntoIterator<Item = &'a ToolSpec>,
    ) -> Result<()> {
        storage::write(&self.path, &format::render(all)?)?;
        if let Some(known) = &self.known {
            _ = known.add(new, all.values());
        }
        Ok(())
    }
}

fn read_contracts(path: &Path) -> Result<Option<Contracts>> {
    let parse = || format::parse(&path.display().to_string(), &storage::read(path)?);
    path.exists().then(parse).transpose()
}
