//! Reads and writes this crate's files.

use std::{fs, io, io::Write, path::Path, time::SystemTime};

use sr_model::{Error, ErrorCode, Fingerprint, Limits, Result};
use sr_resolve::Document;

use crate::invalid_config;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path)
        .map_err(|e| invalid_config(format!("cannot read {}: {e}", path.display())).with_source(e))
}

/// Parses JSON or YAML. Errors carry no excerpt, since a nearby line may hold a credential.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Document> {
    Document::parse(&path.display().to_string(), bytes, &Limits::LARGE)
        .map_err(|error| error.with_code(ErrorCode::InvalidConfig).without_span())
}

/// Writes a file whole or not at all, through a symlink and with the permissions that it had.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|cause| unwritable(path, cause))
}

/// Waits until no other process is changing a file in the folder of `path`, and keeps the others
/// waiting until the result is dropped. Where folders cannot be locked, nobody waits.
pub(crate) fn take_turn(path: &Path) -> Result<Option<fs::File>> {
    let folder = Path::new(".").join(folder_of(path));
    fs::create_dir_all(&folder).map_err(|cause| unwritable(path, cause))?;
    Ok(fs::File::open(folder).ok().filter(|folder| folder.lock().is_ok()))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let target =
        path.canonicalize().or_else(|_| path.read_link().map(|to| folder_of(path).join(to)));
    let path = target.unwrap_or_else(|_| path.to_owned());
    fs::create_dir_all(folder_of(&path))?;
    // Unlike a default temporary file, this one gets the permissions of any new file.
    let mut draft =
        tempfile::Builder::new().make_in(folder_of(&path), |at| fs::File::create_new(at))?;
    if let Ok(old) = path.metadata() {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    Error::new(ErrorCode::StorageFailed, format!("cannot write {}: {cause}", path.display()))
        .with_source(cause)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// What changes whenever a file is written, and is cheap to ask for.
pub(crate) type Stamp = Option<(SystemTime, u64)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok()?;
    Some((file.modified().ok()?, file.len()))
}

/// Covers the bytes of a regular file. A device or a pipe is not opened.
pub(crate) fn digest(path: &Path) -> Fingerprint {
    let bytes = path.is_file().then(|| fs::read(path).ok()).flatten();
    // One character for each byte, so that no two contents give the same text.
    let text = bytes.map(|bytes| bytes.into_iter().map(char::from).collect::<String>());
    Fingerprint::of("file", &text.into())
}
