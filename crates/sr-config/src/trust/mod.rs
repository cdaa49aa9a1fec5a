//! Which configurations the user has trusted.

mod known;
mod privileges;

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use sr_model::{Fingerprint, Result};

pub(crate) use self::known::KnownContracts;
use crate::variables::{self, Expander};
use crate::{Config, ConfigFile, Lock, invalid_config, storage};

/// The user's record of trusted configurations.
///
/// A file in the working folder may have come with somebody else's repository, and could run a
/// program or send an environment variable anywhere. Trust covers one path with one set of
/// settings and overlays: a copy elsewhere, or any change but to comments and layout, needs it anew.
#[derive(Clone, Debug)]
pub struct TrustStore {
    folder: PathBuf,
}

impl TrustStore {
    /// The record in the user's local data folder.
    pub fn for_user() -> Result<Self> {
        let data = dirs::data_local_dir().ok_or_else(|| {
            invalid_config("there is no home folder to record trust in")
                .with_help("name the configuration with `--config`")
        })?;
        Ok(Self::at(data.join("schemarouter").join("trusted-v1")))
    }

    /// The record in `folder`, which holds two small files for each trusted configuration.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Trusts the file as it is now, with its overlays and the contracts in its lock.
    pub fn trust(&self, file: &ConfigFile) -> Result<()> {
        // A damaged lock is reported when it is used.
        let lock = Lock::read(&file.path().with_file_name(Lock::NAME)).ok();
        let contracts = || lock.iter().flat_map(Lock::contracts);
        KnownContracts::read(self.contracts_path(file)?, true).add(contracts(), contracts())?;
        storage::write(&self.record_path(file)?, &record(file))
    }

    /// Trusts the user's own edit of a file. The lock beside a new file may be anybody's.
    pub(crate) fn trust_edit(&self, file: &ConfigFile, is_new: bool) -> Result<()> {
        if is_new {
            KnownContracts::read(self.contracts_path(file)?, true).add([], [])?;
        }
        storage::write(&self.record_path(file)?, &record(file))
    }

    /// Whether the file was trusted as it is now, whether or not it needs to be.
    pub(crate) fn is_trusted(&self, file: &ConfigFile) -> bool {
        let trusted = self.record_path(file).ok().and_then(|path| fs::read_to_string(path).ok());
        // Overlays are opened only for settings that are trusted.
        trusted.is_some_and(|it| it.starts_with(&settings_digest(file)) && it == record(file))
    }

    /// Refuses a file that has privileges and is not trusted as it is now.
    pub fn check(&self, file: &ConfigFile) -> Result<()> {
        let privileges = file.privileges();
        if privileges.is_empty() || self.is_trusted(file) {
            return Ok(());
        }
        let state = match fs::read_to_string(self.record_path(file)?) {
            Ok(it) if it.starts_with(&settings_digest(file)) => "has an overlay that has changed",
            Ok(_) => "has changed since it was trusted",
            Err(_) => "is not trusted yet",
        };
        Err(invalid_config(format!(
            "{} {state}, and needs trust: {}",
            file.path().display(),
            privileges.join("; ")
        ))
        .with_help("read it, then run `schemarouter trust` or name it with `--config`"))
    }

    /// Makes `config`, which was resolved from `file`, keep track of the locked contracts that the
    /// user has seen. If the file `was_found` rather than named and needs trust, any other contract
    /// is [foreign](Lock::is_foreign).
    pub fn track_lock(
        &self,
        file: &ConfigFile,
        was_found: bool,
        config: &mut Config,
    ) -> Result<()> {
        let (path, is_enforced) =
            (self.contracts_path(file)?, was_found && !file.privileges().is_empty());
        let has_record = path.exists();
        let Some(lock) = config.lock.as_mut().filter(|_| has_record || is_enforced) else {
            return Ok(());
        };
        let known = KnownContracts::read(path, is_enforced);
        // Trust that was given before contracts were recorded covers the lock that it first meets.
        let is_upgraded = !has_record
            && self.is_trusted(file)
            && known.add(lock.contracts(), lock.contracts()).is_ok();
        lock.known = Some(if is_upgraded { known.read_again() } else { known });
        Ok(())
    }

    /// Relative paths in a file start from its folder, so a symlink to it is another file.
    fn record_path(&self, file: &ConfigFile) -> Result<PathBuf> {
        let path = std::path::absolute(file.path()).map_err(|e| {
            invalid_config(format!("cannot locate {}: {e}", file.path().display())).with_source(e)
        })?;
        let place =
            Fingerprint::of("configuration path", &json!(path.as_os_str().as_encoded_bytes()));
        Ok(self.folder.join(place.to_string()))
    }

    fn contracts_path(&self, file: &ConfigFile) -> Result<PathBuf> {
        Ok(self.record_path(file)?.with_extension("contracts"))
    }
}

fn settings_digest(file: &ConfigFile) -> String {
    Fingerprint::of("configuration", file.root()).to_string()
}

/// The digest of the settings, and then a line with the digest of each overlay.
fn record(file: &ConfigFile) -> String {
    let lists = file.sources().filter_map(|(_, source)| source.get("overlays")?.as_array());
    let digests = lists.flatten().map(|overlay| overlay_digest(file, overlay.clone()));
    digests.fold(settings_digest(file), |record, digest| format!("{record}\n{digest}"))
}

fn overlay_digest(file: &ConfigFile, mut path: Value) -> Fingerprint {
    let variable = variables::from(|name| std::env::var(name).ok());
    let _leaves_no_such_file = Expander { variable, expansions: Vec::new() }.expand(&mut path, "");
    let path = storage::folder_of(file.path()).join(path.as_str().unwrap_or_default());
    storage::digest(&path)
}
