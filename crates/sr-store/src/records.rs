//! The store behind the ports for records and health.

use std::collections::BTreeMap;

use rusqlite::Connection;
use sr_model::Result;
use sr_policy::AuditRecord;
use sr_ports::BoxFuture;
use sr_ports::events::Event;
use sr_ports::stores::{Cursor, HealthCheck, Page, RecordQuery, RecordStore};

use crate::database::{Fallible, NOW_MS};
use crate::{Store, audit, traces};

impl RecordStore for Store {
    fn audit<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<AuditRecord>>> {
        Box::pin(self.page(query.clone(), audit::rows))
    }

    fn run_ids<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<String>>> {
        Box::pin(self.page(query.clone(), traces::starts))
    }

    fn events<'a>(&'a self, prefix: &'a str) -> BoxFuture<'a, Result<Vec<Event>>> {
        Box::pin(self.events(prefix))
    }

    fn remember_name<'a>(&'a self, pseudonym: &'a str, name: &'a str) -> BoxFuture<'a, Result<()>> {
        let sql = format!("INSERT OR REPLACE INTO names VALUES (?, {NOW_MS}, ?)");
        let row = [pseudonym.to_owned(), name.to_owned()];
        Box::pin(
            self.run(move |database| {
                database.write(|tables| Ok(tables.execute(&sql, row).map(drop)?))
            }),
        )
    }

    fn names<'a>(
        &'a self,
        pseudonyms: &'a [String],
    ) -> BoxFuture<'a, Result<BTreeMap<String, String>>> {
        const SQL: &str = "SELECT json_array(pseudonym, name) FROM names
            WHERE pseudonym IN (SELECT value FROM json_each(?))";
        let list = serde_json::Value::from(pseudonyms).to_string();
        Box::pin(self.run(move |database| Ok(database.read(SQL, [list])?.into_iter().collect())))
    }

    fn pseudonym_of<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<String>>> {
        const SQL: &str =
            "SELECT json_quote(pseudonym) FROM names WHERE name = ? ORDER BY at_ms DESC LIMIT 1";
        let name = name.to_owned();
        Box::pin(self.run(move |database| Ok(database.read(SQL, [name])?.pop())))
    }

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.flush())
    }
}

impl HealthCheck for Store {
    fn check(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.run(|database| database.touch()))
    }
}

impl Store {
    async fn page<T: Send + 'static>(
        &self,
        query: RecordQuery,
        rows: impl FnOnce(&Connection, &RecordQuery) -> Fallible<Vec<(Cursor, T)>> + Send + 'static,
    ) -> Result<Page<T>> {
        self.run(move |database| {
            Ok(Page::new(&query, database.view(|tables| rows(tables, &query))?))
        })
        .await
    }
}
