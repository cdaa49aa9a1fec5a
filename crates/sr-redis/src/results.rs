//! The rest of results that were cut.

use std::time::Duration;

use redis::Cmd;
use sr_model::Result;
use sr_ports::{BoxFuture, stores::ResultStore};

use crate::{Redis, connection::milliseconds};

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
}
