//! The pages of cut results in memory. A result is kept or forgotten whole.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use futures::future::ready;
use sr_model::{Error, ErrorCode, Result};
use sr_ports::stores::{MAX_KEPT_BYTES_PER_OWNER, ResultStore};
use sr_runtime::BoxFuture;

use super::{Lifetime, MemoryStore};
use crate::locked;

const MAX_BYTES: usize = 4 * MAX_KEPT_BYTES_PER_OWNER;
const SWEEP_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct Results {
    by_key: HashMap<String, Kept>,
    by_owner: HashMap<String, Owned>,
    bytes: usize,
    next_sweep: Option<Lifetime>,
}

struct Kept {
    owner: String,
    pages: Vec<Vec<Bytes>>,
    bytes: usize,
    lifetime: Lifetime,
}

#[derive(Default)]
struct Owned {
    oldest_first: VecDeque<String>,
    bytes: usize,
}

impl ResultStore for MemoryStore {
    fn put<'a>(
        &'a self,
        key: &'a str,
        value: Vec<u8>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>> {
        self.put_pages("", key, vec![vec![value.into_boxed_slice().into()]], lifetime)
    }

    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        self.get_page(key, 0)
    }

    fn put_pages<'a>(
        &'a self,
        owner: &'a str,
        key: &'a str,
        pages: Vec<Vec<Bytes>>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>> {
        let bytes = pages.iter().flatten().map(Bytes::len).sum();
        let lifetime = Lifetime::starting_now(lifetime);
        let kept = Kept { owner: owner.to_owned(), pages, bytes, lifetime };
        Box::pin(ready(locked(&self.results).insert(key, kept)))
    }

    fn get_page<'a>(
        &'a self,
        key: &'a str,
        index: usize,
    ) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        let results = locked(&self.results);
        let live = results.by_key.get(key).filter(|kept| !kept.lifetime.is_over());
        Box::pin(ready(Ok(live.and_then(|kept| Some(kept.pages.get(index)?.concat())))))
    }
}

impl Results {
    fn insert(&mut self, key: &str, kept: Kept) -> Result<()> {
        let Some(room) = MAX_KEPT_BYTES_PER_OWNER.checked_sub(kept.bytes) else {
            return Err(Error::new(ErrorCode::StorageFailed, "the result is too large to keep"));
        };
        self.sweep();
        self.remove(key);
        while let Some(oldest) = self.next_to_go(&kept, room) {
            self.remove(&oldest);
        }
        let owned = self.by_owner.entry(kept.owner.clone()).or_default();
        owned.oldest_first.push_back(key.to_owned());
        owned.bytes += kept.bytes;
        self.bytes += kept.bytes;
        self.by_key.insert(key.to_owned(), kept);
        Ok(())
    }

    /// The owner's own oldest while they hold more than `room`, and then, while the store is
    /// full, the oldest of whoever holds most.
    fn next_to_go(&self, new: &Kept, room: usize) -> Option<String> {
        let own = self.by_owner.get(&new.owner).filter(|owned| owned.bytes > room);
        let is_full = self.bytes + new.bytes > MAX_BYTES;
        let largest = || is_full.then(|| self.by_owner.values().max_by_key(|owned| owned.bytes))?;
        own.or_else(largest)?.oldest_first.front().cloned()
    }

    fn sweep(&mut self) {
        if self.next_sweep.is_none_or(Lifetime::is_over) {
            self.next_sweep = Some(Lifetime::starting_now(SWEEP_INTERVAL));
            let keys = self.by_owner.values().flat_map(|owned| &owned.oldest_first);
            let is_over =
                |key: &&String| self.by_key.get(*key).is_some_and(|k| k.lifetime.is_over());
            let expired: Vec<_> = keys.filter(is_over).cloned().collect();
            expired.iter().for_each(|key| self.remove(key));
        }
    }

    fn remove(&mut self, key: &str) {
        let Some(kept) = self.by_key.remove(key) else { return };
        self.bytes -= kept.bytes;
        let Some(owned) = self.by_owner.get_mut(&kept.owner) else { return };
        owned.bytes -= kept.bytes;
        if let Some(at) = owned.oldest_first.iter().position(|other| other == key) {
            owned.oldest_first.remove(at);
        }
        if owned.oldest_first.is_empty() {
            self.by_owner.remove(&kept.owner);
        }
    }
}
