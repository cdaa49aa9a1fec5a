//! The rest of results that were cut.

use std::{sync::LazyLock, time::Duration};

use bytes::Bytes;
use redis::{Cmd, Script};
use sr_model::Result;
use sr_ports::{
    BoxFuture,
    stores::{MAX_KEPT_BYTES_PER_OWNER, ResultStore},
};

use crate::{
    Redis,
    connection::{milliseconds, with_ledgers},
};

/// For all owners, on a server that has no `maxmemory` or a large one.
const MAX_BYTES: usize = 1 << 30;

static PAGES: LazyLock<Script> = LazyLock::new(|| with_ledgers(include_str!("scripts/pages.lua")));

impl ResultStore for Redis {
    fn put<'a>(
        &'a self,
        key: &'a str,
        value: Vec<u8>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (key, lifetime) = (self.key("result", key), milliseconds(lifetime));
            self.query(&Cmd::pset_ex(key, value, lifetime)).await
        })
    }

    fn get<'a>(&'a self, key: &'a str) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        Box::pin(async move { self.query(&Cmd::get(self.key("result", key))).await })
    }

    fn put_pages<'a>(
        &'a self,
        owner: &'a str,
        key: &'a str,
        pages: Vec<Vec<Bytes>>,
        lifetime: Duration,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let size: usize = pages.iter().flatten().map(Bytes::len).sum();
            let mut script = PAGES.key(self.key("pages", key));
            script.key(self.ledgers("pages", owner).as_slice());
            script.arg((size, milliseconds(lifetime), MAX_BYTES, MAX_KEPT_BYTES_PER_OWNER));
            for pieces in pages {
                script.arg(pieces.concat());
            }
            self.bulk().run(&script).await
        })
    }

    fn get_page<'a>(
        &'a self,
        key: &'a str,
        index: usize,
    ) -> BoxFuture<'a, Result<Option<Vec<u8>>>> {
        Box::pin(async move { self.query(&Cmd::hget(self.key("pages", key), index)).await })
    }
}
