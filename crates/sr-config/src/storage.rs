//! Reads and writes this crate's files.

use std::{fs, io, io::Write, path::Path};

use sr_model::{Error, ErrorCode, Limits, Result};
use sr_resolve::Document;

use crate::invalid_config;

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|e| invalid_config(format!("cannot read {}: {e}", path.display())))
}

/// Parses JSON or YAML. Errors carry no excerpt, since a nearby line may hold a credential.
pub(crate) fn parse(path: &Path, bytes: &[u8]) -> Result<Document> {
    Document::parse(&path.display().to_string(), bytes, &Limits::LARGE)
        .map_err(|error| error.with_code(ErrorCode::InvalidConfig).without_span())
}

/// Replaces a file whole or not at all, through a symlink and with the permissions that it had.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    replace(path, text).map_err(|e| {
        Error::new(ErrorCode::StorageFailed, format!("cannot write {}: {e}", path.display()))
    })
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    if !path.exists() {
        fs::create_dir_all(folder_of(path))?;
        return fs::write(path, text);
    }
    let path = path.canonicalize()?;
    let mut draft = tempfile::NamedTempFile::new_in(folder_of(&path))?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().set_permissions(path.metadata()?.permissions())?;
    draft.persist(path)?;
    Ok(())
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
