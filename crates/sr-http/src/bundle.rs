//! Hands the bundler the documents that it names.

use std::path::Path;

use sr_model::wire::Bytes;
use sr_model::{Error, ErrorCode, Result};
use sr_resolve::{Bundle, Bundler, Document, Location};
use sr_transport::HeaderMap;

use crate::read::{Bound, get, off_thread, read_file, unreadable};
use crate::{Context, Progress};

/// Gathers everything that `document`, read at `first`, refers to.
pub(crate) async fn gather(cx: &Context, document: Document, first: &Location) -> Result<Bundle> {
    let (limits, location) = (*cx.limits(), first.clone());
    let mut bundler = off_thread(move || Bundler::new(document, &location, &limits)).await?;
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
        let read = read(cx, first, &next, bound).await;
        let (found_at, bytes) = read.map_err(|error| about(&next, error))?;
        let supply = move || bundler.supply(&found_at, &bytes).map(|()| bundler);
        bundler = off_thread(supply).await?;
    }
    bundler.finish()
}

async fn read(
    cx: &Context,
    first: &Location,
    next: &Location,
    bound: Bound,
) -> Result<(Location, Bytes)> {
    match (first, next.clone()) {
        (Location::Url(_), Location::Url(url)) => {
            let reply = get(cx, &url, bound, HeaderMap::new()).await?.success()?;
            Ok((Location::Url(reply.redirected_to().cloned().unwrap_or(url)), reply.body().clone()))
        }
        (Location::File(first), Location::File(path)) => {
            let folder = first.with_file_name("");
            off_thread(move || read_inside(&folder, &path, bound)).await
        }
        _ => Err(refused("it has another scheme than the first document")),
    }
}

/// Follows symbolic links first, so that nothing outside `folder` is even opened.
fn read_inside(folder: &Path, path: &Path, bound: Bound) -> Result<(Location, Bytes)> {
    let real = path.canonicalize().map_err(unreadable)?;
    if !real.starts_with(folder) {
        return Err(refused("a symbolic link leads outside the first document's folder"));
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
