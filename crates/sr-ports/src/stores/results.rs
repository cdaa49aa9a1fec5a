//! The pages of cut results.

use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use sr_model::Result;

/// Keeps the rest of results that were too large to return at once.
pub trait ResultStore: Send + Sync {
    /// Keeps `value` under `key` for `lifetime`. A store that is full may forget it sooner.
    fn put<'a>(
        &'a self,
        key: &'a str,
        value: Vec<u8>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>>;

    /// The value under `key`, which stays stored.
    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>>;

    /// Keeps all the pages of one result, or fails. Each page is given as pieces to be joined, so
    /// that a store in memory copies nothing. A store that is full forgets the oldest results of
    /// `owner` first. By default each page is [`put`](Self::put) by itself.
    fn put_pages<'a>(
        &'a self,
        _owner: &'a str,
        key: &'a str,
        pages: Vec<Vec<Bytes>>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            for (index, pieces) in pages.into_iter().enumerate() {
                self.put(&format!("{key}-{index}"), pieces.concat(), lifetime).await?;
            }
            Ok(())
        })
    }

    /// One of the pages under `key`, counted from zero.
    fn get_page<'a>(
        &'a self,
        key: &'a str,
        index: usize,
    ) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        Box::pin(async move { self.get(&format!("{key}-{index}")).await })
    }
}

/// The most bytes of pages that are kept for one owner.
pub const MAX_KEPT_BYTES_PER_OWNER: usize = 64 << 20;
