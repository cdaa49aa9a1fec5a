//! People's logins, which the database sees only encrypted.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sr_model::Result;
use sr_tokens::{Key, Saved, SharedKey, Storing, TokenStore, Turn};
use sr_transport::Secret;
use tokio::time::{sleep, timeout};

use crate::failure::{explained, failure};
use crate::pool::Pool;

const LOCK_POLL: Duration = Duration::from_millis(50);
/// Longer than the requests of a refresh may take.
const LOCK_TIMEOUT: Duration = Duration::from_secs(90);
/// A rotated refresh token that is not saved costs the login, so saving outlasts a short outage.
const SAVE_TIMEOUT: Duration = Duration::from_secs(20);
const SAVE_PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Logins {
    pub(crate) pool: Arc<Pool>,
    /// Apart from `pool`, so that those who hold a lock can always load and save.
    pub(crate) locks: Pool,
    pub(crate) key: SharedKey,
}

impl TokenStore for Logins {
    fn load<'a>(&'a self, key: &'a Key) -> Storing<'a, Option<Secret>> {
        const SQL: &str = "SELECT sealed FROM schemarouter_logins WHERE id = $1";
        Box::pin(async {
            let rows = self.pool.query(SQL, &[&key.id().to_string()]).await?;
            let Some(row) = rows.first() else { return Ok(None) };
            self.key.open(key, row.try_get(0).map_err(failure)?).map(Some)
        })
    }

    fn save<'a>(&'a self, key: &'a Key, login: Secret) -> Storing<'a, Saved> {
        const SQL: &str = "INSERT INTO schemarouter_logins VALUES ($1, $2)
            ON CONFLICT (id) DO UPDATE SET sealed = excluded.sealed";
        Box::pin(async move {
            let (id, sealed) = (key.id().to_string(), self.key.seal(key, &login)?);
            let started = Instant::now();
            while let Err(error) = self.pool.query(SQL, &[&id, &sealed]).await {
                if started.elapsed() > SAVE_TIMEOUT {
                    return Err(error);
                }
                sleep(SAVE_PAUSE).await;
            }
            Ok(Saved::new("the PostgreSQL store, encrypted with `store.token_key`"))
        })
    }

    fn remove<'a>(&'a self, key: &'a Key) -> Storing<'a, bool> {
        const SQL: &str = "DELETE FROM schemarouter_logins WHERE id = $1 RETURNING true";
        Box::pin(async { Ok(!self.pool.query(SQL, &[&key.id().to_string()]).await?.is_empty()) })
    }

    fn lock<'a>(&'a self, key: &'a Key) -> Storing<'a, Turn> {
        Box::pin(async {
            let turn = timeout(LOCK_TIMEOUT, self.turn(key.id().to_string())).await;
            turn.map_err(|_| failure(format!("the login to `{}` stays locked", key.source())))?
        })
    }
}

impl Logins {
    /// The turn is the connection that holds the lock: closing it, or dying, gives the lock up.
    async fn turn(&self, id: String) -> Result<Turn> {
        // The server ends the session of a holder that has frozen or been cut off.
        const SQL: &str = "SELECT set_config('idle_session_timeout', '120s', false)
            WHERE pg_try_advisory_lock(hashtextextended($1, 0))";
        loop {
            let mut connection = self.locks.connection().await.map_err(explained)?;
            if !self.locks.bounded(connection.query(SQL, &[&id])).await?.is_empty() {
                return Ok(Box::new(connection));
            }
            connection.release();
            sleep(LOCK_POLL).await;
        }
    }
}
