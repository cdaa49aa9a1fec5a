//! Hands the bundler the documents that it names.

use std::path::{Path, PathBuf};

use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Result};
use sr_resolve::{Bundle, Bundler, Document, Location};
use sr_transport::HeaderMap;

use crate::load::read::{Bound, get, off_thread, read_file, unreadable};
use crate::load::refusal::successful;
use crate::settings::invalid_config;
use crate::{Context, Progress};

/// Gathers everything that `document`, read at `first`, refers to.
pub(crate) async fn gather(cx: &Context, document: Document, first: &Location) -> Result<Bundle> {
    let (limits, location, lenient) = (*cx.limits(), first.clone(), cx.settings().lenient);
    let ref_root = cx.settings().ref_root.clone();
    let start = move || match &location {
        Location::Url(_) => {
            Ok((Bundler::new(document, &location, &limits)?.lenient(lenient), None))
        }
        Location::File(file) => {
            let folder = ref_root.map_or_else(|| Ok(file.with_file_name("")), real_folder)?;
            Ok((Bundler::within(document, file, &folder, &limits)?.lenient(lenient), Some(folder)))
        }
    };
    let (mut bundler, folder) = off_thread(start).await?;
    let mut documents = 0;
    while let Some(next) = bundler.next_document()? {
        documents += 1;
        cx.report(Progress::Referring { documents });
        let bound = match bundler.max_bytes() {
            bytes if bytes < limits.max_document_bytes => {
                Bound { bytes, setting: "max_ref_bytes", limit: limits.max_ref_bytes }
            }
            _ => Bound::document(cx),
        };
        let read = read(cx, folder.clone(), &next, bound).await;
        let (found_at, bytes) = read.map_err(|error| about(&next, error))?;
        let supply = move || bundler.supply(&found_at, &bytes).map(|()| bundler);
        bundler = off_thread(supply).await?;
    }
    bundler.finish()
}

fn real_folder(ref_root: PathBuf) -> Result<PathBuf> {
    // Beside a configuration file in the working folder, `.` comes out as the empty path.
    let folder = Path::new(".").join(ref_root).canonicalize();
    folder
        .map_err(|why| invalid_config(format!("`ref_root` cannot be read: {why}")).with_source(why))
}

/// `folder` is the tree that a local document's references may reach; a fetched one has none.
async fn read(
    cx: &Context,
    folder: Option<PathBuf>,
    next: &Location,
    bound: Bound,
) -> Result<(Location, Bytes)> {
    match (folder, next.clone()) {
        (None, Location::Url(url)) => {
            let reply = successful(get(cx, &url, bound, HeaderMap::new()).await?)?;
            Ok((Location::Url(reply.redirected_to().cloned().unwrap_or(url)), reply.body().clone()))
        }
        (Some(folder), Location::File(path)) => {
            off_thread(move || read_inside(&folder, &path, bound)).await
        }
        _ => Err(refused("it has another scheme than the first document")),
    }
}

/// Follows symbolic links first, so that nothing outside `folder` is even opened.
fn read_inside(folder: &Path, path: &Path, bound: Bound) -> Result<(Location, Bytes)> {
    let real = path.canonicalize().map_err(unreadable)?;
    if !real.starts_with(folder) {
        return Err(refused("a symbolic link leads outside the folder that references may reach"));
    }
    if !real.is_file() {
        return Err(refused("it is not a regular file"));
    }
    let bytes = read_file(&real, bound)?;
    Ok((Location::File(real), bytes))
}

/// What would be the configuration's fault in a first document is here the reference's.
fn about(location: &Location, error: Error) -> Error {
    let error = match error.code() {
        ErrorCode::NetworkDenied | ErrorCode::InvalidConfig => {
            error.with_code(ErrorCode::ReferenceRefused)
        }
        _ => error,
    };
    match location {
        Location::Url(url) => error.context(format_args!("the referenced document {url}")),
        Location::File(path) => error.context(format_args!("the referenced file {path:?}")),
    }
}

fn refused(why: &str) -> Error {
    Error::new(ErrorCode::ReferenceRefused, why)
}
