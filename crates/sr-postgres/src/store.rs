//! The handle to a database.

use std::fmt;
use std::sync::Arc;

use sr_model::Result;
use sr_ports::{BoxFuture, stores::HealthCheck};
use sr_tokens::{SharedKey, TokenStore};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::PostgresSettings;
use crate::events::EventQueue;
use crate::logins::Logins;
use crate::pool::Pool;
use crate::retention::Retention;

const MOST_CONNECTIONS: usize = 12;
/// Each is held for the length of a token's refresh, so they are counted apart.
const MOST_LOCK_CONNECTIONS: usize = 4;

/// A PostgreSQL database, for use within Tokio. It is cheap to clone, and clones share connections.
#[derive(Clone)]
pub struct Postgres {
    pub(crate) pool: Arc<Pool>,
    pub(crate) events: Arc<EventQueue>,
    logins: Option<Arc<Logins>>,
}

impl Postgres {
    /// Checks the settings. The database is dialled, and its tables made, when it is first needed.
    pub fn new(settings: &PostgresSettings) -> Result<Self> {
        let config = settings.connection()?;
        let tls = MakeRustlsConnect::new(settings.tls.client_config("postgresql")?);
        let pool = Arc::new(Pool::new(config.clone(), tls.clone(), MOST_CONNECTIONS)?);
        let locks = Pool::new(config, tls, MOST_LOCK_CONNECTIONS)?;
        let key = settings.token_key.as_ref().map(SharedKey::new).transpose();
        let key = key.map_err(|error| error.context("`token_key`"))?;
        let logins = key.map(|key| Arc::new(Logins { pool: Arc::clone(&pool), locks, key }));
        let events = EventQueue::new(Arc::clone(&pool), Retention::new(settings.retention_days));
        Ok(Self { pool, events: Arc::new(events), logins })
    }

    /// Its logins, if the settings have a `token_key`.
    pub fn tokens(&self) -> Option<Arc<dyn TokenStore>> {
        Some(self.logins.clone()?)
    }
}

impl HealthCheck for Postgres {
    fn check(&self) -> BoxFuture<'_, Result<()>> {
        // The first part needs what an audit record needs: the right, and the table's lock.
        const SQL: &str = "
            WITH nothing AS (INSERT INTO schemarouter_audit (at_ms) SELECT 0 WHERE false)
            UPDATE schemarouter_format SET version = version";
        Box::pin(async { self.pool.query(SQL, &[]).await.map(drop) })
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Postgres").finish_non_exhaustive()
    }
}
