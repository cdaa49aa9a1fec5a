//! What stays out of reach even inside a listed folder.

use std::path::{Path, PathBuf};

use sr_model::{Error, ErrorCode, Result};

use crate::folder::Entry;

/// A file of such a name would be found and used by whoever starts the program in its folder.
const NAMES: [&str; 2] = ["schemarouter.yaml", "schemarouter.lock"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Protected(pub(crate) Vec<PathBuf>);

impl Protected {
    /// `real` has no links. Case is ignored, as some file systems do.
    pub(crate) fn check(&self, real: &Path, entry: &Entry<'_>) -> Result<()> {
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let covers = |protected: PathBuf| {
            folded(real).strip_prefix(&folded(&protected)).is_some_and(|rest| {
                rest.chars().next().is_none_or(|c| std::path::is_separator(c) || "-.".contains(c))
            })
        };
        let is_named = real.file_name().is_some_and(|it| NAMES.contains(&&*folded(it.as_ref())));
        match is_named || self.0.iter().filter_map(|path| resolved(path)).any(covers) {
            true => Err(out_of_reach(entry)),
            false => Ok(()),
        }
    }

    /// Refuses a hard link of a protected file. Neither is opened, since closing the store's file
    /// would drop this process's locks on it.
    #[cfg(unix)]
    pub(crate) fn check_identity(&self, real: &Path, entry: &Entry<'_>) -> Result<()> {
        use std::os::unix::fs::MetadataExt;
        let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
        match identity(real).is_some_and(|own| self.0.iter().any(|it| identity(it) == Some(own))) {
            true => Err(out_of_reach(entry)),
            false => Ok(()),
        }
    }
}

/// Where a path that may not exist yet really is.
fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|existing| {
        let rest = path.strip_prefix(existing).ok()?;
        Some(existing.canonicalize().ok()?.join(rest).components().collect())
    })
}

fn out_of_reach(entry: &Entry<'_>) -> Error {
    entry.refusal(ErrorCode::PolicyDenied, "belongs to SchemaRouter's own files")
}
