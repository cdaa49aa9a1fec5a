//! One connection, replaced when it has died or its server is no longer the primary.
//!
//! An operation that may have taken effect is never repeated. So a connection that has been idle or
//! has failed is tried with a ping first, and a restart of the server costs no later operation.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, ConnectionAddr, RedisResult, Value};
use sr_model::Result;

use crate::connection::failure;

/// For dialling, and for each reply.
const STEP_TIMEOUT: Duration = Duration::from_secs(2);
/// For a whole operation, with its wait for somebody else's dialling.
const TIMEOUT: Duration = Duration::from_secs(5);
const TRUSTED_FOR: Duration = Duration::from_secs(1);

/// Shared, so that one connection can be told from the next.
type Connection = Arc<MultiplexedConnection>;

pub(crate) struct Link {
    client: Client,
    connection: tokio::sync::Mutex<Option<Connection>>,
    /// When the server last answered, unless something has failed since.
    answered: Mutex<Option<Instant>>,
}

impl Link {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, connection: Default::default(), answered: Mutex::default() }
    }

    pub(crate) async fn once<T, F: Future<Output = RedisResult<T>>>(
        &self,
        operation: impl Fn(MultiplexedConnection) -> F,
    ) -> Result<T> {
        let attempt = async {
            let connection = self.connection().await?;
            match operation((*connection).clone()).await {
                // A replica refuses an operation's first write, so nothing has taken effect.
                Err(refusal) if is_from_replica(&refusal) => {}
                result => return result,
            }
            operation((*self.find_primary(&connection).await?).clone()).await
        };
        let result = tokio::time::timeout(TIMEOUT, attempt).await;
        let result = result.map_err(failure).and_then(|result| result.map_err(failure));
        *self.answered() = result.is_ok().then(Instant::now);
        result
    }

    async fn connection(&self) -> RedisResult<Connection> {
        let mut slot = self.connection.lock().await;
        let is_trusted = self.answered().is_some_and(|at| at.elapsed() < TRUSTED_FOR);
        if let Some(connection) = slot.as_ref().filter(|_| is_trusted) {
            return Ok(Arc::clone(connection));
        }
        let connection = self.revive(slot.take()).await?;
        *self.answered() = Some(Instant::now());
        Ok(Arc::clone(slot.insert(connection)))
    }

    async fn revive(&self, old: Option<Connection>) -> RedisResult<Connection> {
        if let Some(old) = old
            && redis::cmd("PING").exec_async(&mut (*old).clone()).await.is_ok()
        {
            return Ok(old);
        }
        dial(&self.client).await.map(Arc::new)
    }

    /// Dials the configured address again, since a name or a proxy may lead to the new primary by
    /// now. If it leads to a replica, the primary is the server that this replica names.
    async fn find_primary(&self, demoted: &Connection) -> RedisResult<Connection> {
        let mut slot = self.connection.lock().await;
        if let Some(newer) = slot.as_ref().filter(|current| !Arc::ptr_eq(current, demoted)) {
            return Ok(Arc::clone(newer));
        }
        let mut connection = dial(&self.client).await?;
        let role = redis::cmd("ROLE").query_async(&mut connection).await;
        if let Ok::<(String, String, u16, Value, Value), _>((_, host, port, ..)) = role {
            tracing::warn!(host, port, "`redis.url` is a replica, so its primary is used");
            connection = dial(&moved(&self.client, host, port)?).await?;
        }
        Ok(Arc::clone(slot.insert(Arc::new(connection))))
    }

    fn answered(&self) -> MutexGuard<'_, Option<Instant>> {
        self.answered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Before version 7, a script's error has the server's own only in its text.
fn is_from_replica(error: &redis::RedisError) -> bool {
    error.code() == Some("READONLY") || error.detail().is_some_and(|it| it.contains("-READONLY"))
}

async fn dial(client: &Client) -> RedisResult<MultiplexedConnection> {
    let config = AsyncConnectionConfig::new()
        .set_connection_timeout(Some(STEP_TIMEOUT))
        .set_response_timeout(Some(STEP_TIMEOUT));
    client.get_multiplexed_async_connection_with_config(&config).await
}

/// A client of another server, with the same password, database and need for TLS.
fn moved(client: &Client, new_host: String, new_port: u16) -> RedisResult<Client> {
    let settings = client.get_connection_info().clone();
    let mut address = settings.addr().clone();
    if let ConnectionAddr::Tcp(host, port) | ConnectionAddr::TcpTls { host, port, .. } =
        &mut address
    {
        (*host, *port) = (new_host, new_port);
    }
    Client::open(settings.set_addr(address))
}
