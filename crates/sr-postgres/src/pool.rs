//! Connections, which are reused only after they have worked.

use std::time::Duration;

use deadpool_postgres::{Manager, Object, Runtime};
use sr_model::Result;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::failure::{Fallible, explained, failure};
use crate::migrations;

/// For a whole operation. It is less than a call waits for its audit, so the log gets the cause.
const TIMEOUT: Duration = Duration::from_secs(4);

/// The server gives up when the client does, so that nothing piles up behind a lock or a replica
/// that has frozen. Each statement is written for one index, whatever the statistics suggest.
const SESSION: &str = "
    SET statement_timeout = '4s'; SET idle_in_transaction_session_timeout = '4s';
    SET default_transaction_isolation = 'read committed'; SET client_min_messages = error;
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off";

pub(crate) type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

pub(crate) struct Pool(deadpool_postgres::Pool);

/// Dropping it closes it: its statement may still run, or its server be a standby by now.
pub(crate) struct Connection(Option<Object>);

impl Pool {
    pub(crate) fn new(config: Config, tls: MakeRustlsConnect, size: usize) -> Result<Self> {
        let pool = deadpool_postgres::Pool::builder(Manager::new(config, tls)).max_size(size);
        pool.runtime(Runtime::Tokio1)
            .create_timeout(Some(TIMEOUT))
            .build()
            .map(Self)
            .map_err(failure)
    }

    /// Runs one statement, once.
    pub(crate) async fn query(&self, sql: &str, values: Values<'_>) -> Result<Vec<Row>> {
        self.bounded(async {
            let mut connection = self.connection().await?;
            let rows = connection.query(sql, values).await?;
            connection.release();
            Ok(rows)
        })
        .await
    }

    /// Gives `work` the time of one operation. A failure closes the idle connections too, since
    /// each of them might fail in the same way.
    pub(crate) async fn bounded<T>(&self, work: impl Future<Output = Fallible<T>>) -> Result<T> {
        let result = tokio::time::timeout(TIMEOUT, work).await;
        let result = result.unwrap_or_else(|_| Err("it did not answer in time".into()));
        result.inspect_err(|_| drop(self.0.retain(|_, _| false))).map_err(explained)
    }

    /// Waits for a free connection for as long as its caller does. A new one checks the tables.
    pub(crate) async fn connection(&self) -> Fallible<Connection> {
        let mut connection = Connection(Some(self.0.get().await?));
        let client = connection.client()?;
        if Object::metrics(client).recycle_count == 0 {
            tokio::time::timeout(TIMEOUT, async {
                client.batch_execute(SESSION).await?;
                migrations::apply(client).await
            })
            .await??;
        }
        Ok(connection)
    }
}

impl Connection {
    pub(crate) fn client(&mut self) -> Fallible<&mut Object> {
        Ok(self.0.as_mut().ok_or("the connection is gone")?)
    }

    pub(crate) async fn query(&mut self, sql: &str, values: Values<'_>) -> Fallible<Vec<Row>> {
        let client = self.client()?;
        Ok(client.query(&client.prepare_cached(sql).await?, values).await?)
    }

    /// Runs statements that take no values.
    pub(crate) async fn execute(&mut self, sql: &str) -> Fallible<()> {
        Ok(self.client()?.batch_execute(sql).await?)
    }

    /// Gives it back to the pool.
    pub(crate) fn release(mut self) {
        self.0 = None;
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        drop(self.0.take().map(Object::take));
    }
}
