//! From a caller's path to a handle of the listed folder that holds it.

use std::io;
use std::path::{Component, Path, PathBuf, absolute};

use cap_std::{ambient_authority, fs::Dir};
use sr_model::{Error, ErrorCode, Result, text::shorten};

/// A path inside a listed folder.
pub(crate) struct Entry<'a> {
    pub(crate) folder: Dir,
    pub(crate) inside: PathBuf,
    real_folder: PathBuf,
    /// Errors name only this, so they tell nothing about the machine.
    given: &'a str,
}

impl<'a> Entry<'a> {
    /// `key` is the setting that lists `folders`.
    pub(crate) fn find(
        start: &Path,
        folders: &[PathBuf],
        key: &str,
        given: &'a str,
    ) -> Result<Self> {
        let whole = |path: &Path| absolute(Path::new(".").join(start).join(path)).ok();
        let holds = |folder: &PathBuf| {
            let (folder, path) = (whole(folder)?, whole(Path::new(given))?);
            let inside = path.strip_prefix(&folder).ok()?.to_owned();
            let is_plain = inside.components().all(|step| matches!(step, Component::Normal(_)));
            is_plain.then_some((folder, inside))
        };
        let Some((folder, inside)) = folders.iter().find_map(holds) else {
            let help = match folders {
                [] => format!("`local_files.{key}` in the configuration lists none"),
                _ => format!("they are {folders:?}"),
            };
            let why = format!("is not in a folder that callers may {key}");
            return Err(refusal(given, ErrorCode::PolicyDenied, &why).with_help(help));
        };
        let unusable = |cause: io::Error| {
            let why =
                format!("is in a folder of `local_files.{key}` that cannot be opened: {cause}");
            refusal(given, ErrorCode::StorageFailed, &why).with_source(cause)
        };
        let real_folder = folder.canonicalize().map_err(unusable)?;
        let folder = Dir::open_ambient_dir(&real_folder, ambient_authority()).map_err(unusable)?;
        Ok(Self { folder, inside, real_folder, given })
    }

    /// Where something that exists in the folder really is.
    pub(crate) fn real_path(&self, inside: &Path) -> Result<PathBuf> {
        let real = self.folder.canonicalize(Path::new(".").join(inside));
        let real = self.real_folder.join(real.map_err(|cause| self.failed(&cause))?);
        Ok(real.components().collect())
    }

    pub(crate) fn refusal(&self, code: ErrorCode, why: &str) -> Error {
        refusal(self.given, code, why)
    }

    pub(crate) fn failed(&self, cause: &io::Error) -> Error {
        let code = match cause.kind() {
            // This is how the handle reports a link that leads out.
            io::ErrorKind::PermissionDenied | io::ErrorKind::AlreadyExists => {
                ErrorCode::PolicyDenied
            }
            io::ErrorKind::NotFound
            | io::ErrorKind::NotADirectory
            | io::ErrorKind::InvalidInput
            | io::ErrorKind::InvalidFilename => ErrorCode::InvalidArguments,
            _ => ErrorCode::StorageFailed,
        };
        self.refusal(code, &format!("cannot be used: {cause}"))
    }
}

fn refusal(path: &str, code: ErrorCode, why: &str) -> Error {
    Error::new(code, format!("{:?} {why}", shorten(path, 200)))
}
