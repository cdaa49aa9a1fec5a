//! One connection, replaced when it has died.
//!
//! An operation is never repeated, since it may have arrived. So a connection that has been idle or
//! has failed is tried with a ping first, and a restart of the server costs no later operation.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use redis::{AsyncConnectionConfig, Client, RedisResult, aio::MultiplexedConnection};
use sr_model::Result;

use crate::connection::failure;

/// For dialling, and for each reply.
const STEP_PATIENCE: Duration = Duration::from_secs(2);
/// For a whole operation, with its wait for somebody else's dialling.
const PATIENCE: Duration = Duration::from_secs(5);
const TRUSTED_FOR: Duration = Duration::from_secs(1);

pub(crate) struct Link {
    client: Client,
    connection: tokio::sync::Mutex<Option<MultiplexedConnection>>,
    /// When the server last answered, unless something has failed since.
    answered: Mutex<Option<Instant>>,
}

impl Link {
    pub(crate) fn new(client: Client) -> Self {
        Self { client, connection: Default::default(), answered: Mutex::default() }
    }

    pub(crate) async fn once<T, F: Future<Output = RedisResult<T>>>(
        &self,
        operation: impl FnOnce(MultiplexedConnection) -> F,
    ) -> Result<T> {
        let attempt = async { operation(self.connection().await?).await };
        let result = tokio::time::timeout(PATIENCE, attempt).await;
        let result = result.map_err(failure).and_then(|result| result.map_err(failure));
        *self.answered() = result.is_ok().then(Instant::now);
        result
    }

    async fn connection(&self) -> RedisResult<MultiplexedConnection> {
        let mut slot = self.connection.lock().await;
        let is_trusted = self.answered().is_some_and(|at| at.elapsed() < TRUSTED_FOR);
        if let Some(connection) = slot.as_ref().filter(|_| is_trusted) {
            return Ok(connection.clone());
        }
        let connection = self.revive(slot.take()).await?;
        *self.answered() = Some(Instant::now());
        Ok(slot.insert(connection).clone())
    }

    async fn revive(
        &self,
        old: Option<MultiplexedConnection>,
    ) -> RedisResult<MultiplexedConnection> {
        if let Some(mut old) = old
            && redis::cmd("PING").exec_async(&mut old).await.is_ok()
        {
            return Ok(old);
        }
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(STEP_PATIENCE))
            .set_response_timeout(Some(STEP_PATIENCE));
        self.client.get_multiplexed_async_connection_with_config(&config).await
    }

    fn answered(&self) -> MutexGuard<'_, Option<Instant>> {
        self.answered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
