//! The handle to a server.

use std::{fmt, sync::Arc, time::Duration};

use redis::{Client, Cmd, FromRedisValue, Script, ScriptInvocation};
use sr_model::{Error, ErrorCode, Result};
use sr_ports::{BoxFuture, stores::HealthCheck};

use crate::{RedisSettings, link::Link};

/// A Redis or Valkey server. It is cheap to clone, and clones share its connections.
#[derive(Clone)]
pub struct Redis {
    link: Arc<Link>,
    /// For pages, so that a large result holds up no counter.
    bulk_link: Arc<Link>,
    prefix: String,
}

impl Redis {
    /// Checks the settings. The server is dialled when it is first needed.
    pub fn new(settings: &RedisSettings) -> Result<Self> {
        let client = Client::open(settings.url.expose()).map_err(|_| {
            Error::new(ErrorCode::InvalidConfig, "`redis.url` is not a redis:// or rediss:// URL")
        })?;
        let prefix = settings.prefix.clone().unwrap_or_else(|| "schemarouter".to_owned());
        let [link, bulk_link] = [client.clone(), client].map(|it| Arc::new(Link::new(it)));
        Ok(Self { link, bulk_link, prefix })
    }

    /// The key of one thing. `v1` is the version of the layout.
    pub(crate) fn key(&self, kind: &str, name: &str) -> String {
        format!("{}:v1:{kind}:{name}", self.prefix)
    }

    /// The keys of the ledgers of one kind of thing: that of all, and that of `owner`.
    pub(crate) fn ledgers(&self, kind: &str, owner: &str) -> [String; 2] {
        let own = format!("{kind}:{:.16}", blake3::hash(owner.as_bytes()).to_hex());
        [self.key("ledger", kind), self.key("ledger", &own)]
    }

    /// The same server, through the connection for pages.
    pub(crate) fn bulk(&self) -> Self {
        Self { link: Arc::clone(&self.bulk_link), ..self.clone() }
    }

    pub(crate) async fn run<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        self.link.once(|mut server| async move { script.invoke_async(&mut server).await }).await
    }

    pub(crate) async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.link.once(|mut server| async move { command.query_async(&mut server).await }).await
    }
}

impl HealthCheck for Redis {
    fn check(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async { self.query(&Cmd::pset_ex(self.key("health", "probe"), 1, 1000)).await })
    }
}

/// Leaves out the client, which holds the password.
impl fmt::Debug for Redis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redis").field("prefix", &self.prefix).finish_non_exhaustive()
    }
}

/// A script that may use the functions of `ledger.lua`.
pub(crate) fn with_ledgers(script: &str) -> Script {
    Script::new(&[include_str!("scripts/ledger.lua"), script].concat())
}

pub(crate) fn failure(cause: impl fmt::Display) -> Error {
    Error::new(ErrorCode::StorageFailed, format!("the shared Redis store failed: {cause}"))
}

/// A lifetime as the server takes it: positive, and exact in Lua's floating-point numbers.
pub(crate) fn milliseconds(lifetime: Duration) -> u64 {
    lifetime.as_millis().clamp(1, 1 << 45) as u64
}
