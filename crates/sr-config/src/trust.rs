//! Which configurations the user has trusted.

use std::path::PathBuf;

use serde_json::json;
use sr_model::{Fingerprint, Result};

use crate::{ConfigFile, invalid_config, storage};

/// The user's record of trusted configurations.
///
/// A file in the working folder may have come with somebody else's repository, and could run a
/// program or send an environment variable anywhere. Trust covers one path with one set of
/// settings: a copy elsewhere, or any change but to comments and layout, needs it anew.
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

    /// The record in `folder`, which holds one small file for each trusted configuration.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Trusts the file as it is now.
    pub fn trust(&self, file: &ConfigFile) -> Result<()> {
        let (path, settings) = self.record(file)?;
        storage::write(&path, &settings)
    }

    /// Whether the file was trusted as it is now, whether or not it needs to be.
    pub(crate) fn is_trusted(&self, file: &ConfigFile) -> bool {
        self.record(file).is_ok_and(|(path, settings)| {
            std::fs::read_to_string(path).is_ok_and(|trusted| trusted == settings)
        })
    }

    /// Refuses a file that has privileges and is not trusted as it is now.
    pub fn check(&self, file: &ConfigFile) -> Result<()> {
        let privileges = file.privileges();
        if privileges.is_empty() {
            return Ok(());
        }
        let (path, settings) = self.record(file)?;
        let state = match std::fs::read_to_string(path) {
            Ok(trusted) if trusted == settings => return Ok(()),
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

    /// Relative paths in a file start from its folder, so a symlink to it is another file.
    fn record(&self, file: &ConfigFile) -> Result<(PathBuf, String)> {
        let path = std::path::absolute(file.path())
            .map_err(|e| invalid_config(format!("cannot locate {}: {e}", file.path().display())))?;
        let place =
            Fingerprint::of("configuration path", &json!(path.as_os_str().as_encoded_bytes()));
        let settings = Fingerprint::of("configuration", file.root());
        Ok((self.folder.join(place.to_string()), settings.to_string()))
    }
}
