//! The local folders that a caller may read from and write to.
//!
//! This crate promises that no path or link leads out of a listed folder, that no file is
//! overwritten, and that a protected path is out of reach even inside one. Its methods block.
//!
//! ```
//! use sr_files::LocalFiles;
//!
//! let files = LocalFiles::default().readable("src");
//! assert_eq!(files.read("src/lib.rs")?.name.as_deref(), Some("lib.rs"));
//! assert!(files.read("src/../Cargo.toml").is_err());
//! # Ok::<(), sr_model::Error>(())
//! ```

mod folder;
mod protected;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::OpenOptions;
use serde::Deserialize;
use sr_model::{Call, Endpoint, Error, ErrorCode, Result};
use sr_schema::{File, FileOrigin, FileReference};

use crate::folder::Entry;
use crate::protected::Protected;

/// The most bytes of files that one call reads.
pub const MAX_BYTES: usize = 64 << 20;

/// The folders that callers may use. There are none by default.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LocalFiles {
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    #[serde(skip)]
    start: PathBuf,
    #[serde(skip)]
    protected: Protected,
}

impl LocalFiles {
    /// Lets `$path` name the files in `folder` and below.
    #[must_use]
    pub fn readable(mut self, folder: impl Into<PathBuf>) -> Self {
        self.read.push(folder.into());
        self
    }

    /// Lets `save_to` create files in `folder` and below.
    #[must_use]
    pub fn writable(mut self, folder: impl Into<PathBuf>) -> Self {
        self.write.push(folder.into());
        self
    }

    /// Makes its folders and callers' paths start from `folder`, and not from the working one.
    #[must_use]
    pub fn relative_to(self, folder: &Path) -> Self {
        Self { start: folder.to_owned(), ..self }
    }

    /// Puts files or folders out of reach, with companions such as `NAME-wal` and `NAME.tmp`.
    #[must_use]
    pub fn protecting(mut self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.protected.0.extend(paths);
        self
    }

    /// The file at `path`, with its name and the media type that its extension suggests.
    ///
    /// # Errors
    /// `policy_denied` outside the `read` folders, `invalid_arguments` for what is not a file,
    /// `limit_exceeded` beyond [`MAX_BYTES`], and `storage_failed`.
    pub fn read(&self, path: &str) -> Result<File> {
        let entry = Entry::find(&self.start, &self.read, "read", path)?;
        let failed = |cause: io::Error| entry.failed(&cause);
        let real = entry.real_path(&entry.inside)?;
        self.protected.check(&real, &entry)?;
        #[cfg(unix)]
        self.protected.check_identity(&real, &entry)?;
        // Opening a pipe would wait for its writer.
        if !entry.folder.metadata(&entry.inside).map_err(failed)?.is_file() {
            return Err(entry.refusal(ErrorCode::InvalidArguments, "is not a file"));
        }
        content(entry.folder.open(&entry.inside).map_err(failed)?.into_std(), path.as_ref(), failed)
    }

    /// The file at a path that the user gave, as on a command line. No folder need list it.
    ///
    /// # Errors
    /// `invalid_arguments` if it cannot be read, and `limit_exceeded` beyond [`MAX_BYTES`].
    pub fn read_unlisted(path: &Path) -> Result<File> {
        let failed = |cause: io::Error| {
            let message = format!("cannot read {}: {cause}", path.display());
            Error::new(ErrorCode::InvalidArguments, message)
        };
        content(std::fs::File::open(path).map_err(failed)?, path, failed)
    }

    /// Replaces each `$path` of a call to `endpoint` by the content of its file.
    ///
    /// # Errors
    /// Those of [`LocalFiles::read`].
    pub fn load(&self, call: &mut Call, endpoint: &Endpoint) -> Result<()> {
        let mut bytes = 0;
        for reference in FileReference::all_in(call, endpoint)? {
            let FileOrigin::Path(path) = &reference.value.origin else { continue };
            let file = self.read(path)?;
            bytes += file.bytes.len();
            within_bound(bytes)?;
            reference.fill(call, file);
        }
        Ok(())
    }

    /// Checks that [`LocalFiles::create`] would take `path`, before its content is asked for.
    ///
    /// # Errors
    /// `policy_denied` outside the `write` folders or if it exists, `invalid_arguments` if its
    /// folder does not, and `storage_failed`.
    pub fn check_new(&self, path: &str) -> Result<()> {
        self.vacant(path).map(drop)
    }

    /// Writes a new file.
    ///
    /// # Errors
    /// Those of [`LocalFiles::check_new`].
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let entry = self.vacant(path)?;
        let opened =
            entry.folder.open_with(&entry.inside, OpenOptions::new().write(true).create_new(true));
        let written = opened.map_err(|cause| entry.failed(&cause))?.write_all(bytes);
        written.map_err(|cause| {
            // A part of a file must not pass for the whole.
            let _best_effort = entry.folder.remove_file(&entry.inside);
            entry.failed(&cause)
        })
    }

    fn vacant<'a>(&self, path: &'a str) -> Result<Entry<'a>> {
        let entry = Entry::find(&self.start, &self.write, "write", path)?;
        let name = entry.inside.file_name().filter(|_| !path.ends_with(std::path::is_separator));
        let Some((parent, name)) = entry.inside.parent().zip(name) else {
            return Err(entry.refusal(ErrorCode::InvalidArguments, "does not name a file"));
        };
        let real = entry.real_path(&Path::new(".").join(parent))?.join(name);
        self.protected.check(&real, &entry)?;
        if entry.folder.symlink_metadata(&entry.inside).is_ok() {
            let error = entry.refusal(ErrorCode::PolicyDenied, "exists, and is never overwritten");
            return Err(error.with_help("choose another name"));
        }
        Ok(entry)
    }
}

fn content(open: std::fs::File, path: &Path, failed: impl Fn(io::Error) -> Error) -> Result<File> {
    within_bound(open.metadata().map_err(&failed)?.len().try_into().unwrap_or(usize::MAX))?;
    let mut bytes = Vec::new();
    open.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(&failed)?;
    within_bound(bytes.len())?;
    let mut file = File::new(bytes);
    file.name = path.file_name().map(|name| name.to_string_lossy().into_owned());
    file.media_type = mime_guess::from_path(path).first_raw().map(str::to_owned);
    Ok(file)
}

/// Refuses files that together have more than [`MAX_BYTES`].
///
/// # Errors
/// `limit_exceeded`.
pub fn within_bound(bytes: usize) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let message = format!("the files of a request may have at most {} MiB", MAX_BYTES >> 20);
    Err(Error::new(ErrorCode::LimitExceeded, message))
}
