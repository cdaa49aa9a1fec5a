//! Calls that wait for a person's answer. Every write first deletes those that have expired.

use rusqlite::params;
use sr_model::Result;
use sr_ports::{
    BoxFuture,
    stores::{Answer, ApprovalStore, ParkedCall},
};

use crate::{
    Store,
    database::{NOW_MS, bodies},
};

/// Callers can park calls faster than anybody answers them.
const MAX_PARKED_CALLS: i64 = 10_000;

impl ApprovalStore for Store {
    fn park(&self, call: ParkedCall) -> BoxFuture<'_, Result<ParkedCall>> {
        const SQL: &str = "INSERT INTO approvals SELECT ?1, ?2, ?3, ?4
            WHERE (SELECT count(*) FROM approvals) < ?5 OR ?2 IN (SELECT digest FROM approvals)
            ON CONFLICT (digest) DO UPDATE SET digest = digest RETURNING body";
        Box::pin(self.run(move |database| {
            let expires = i64::try_from(call.expires_at_ms).unwrap_or(i64::MAX);
            let body = serde_json::to_string(&call)?;
            let row = params![call.id, call.digest, expires, body, MAX_PARKED_CALLS];
            let mut parked = database.write(|tables| bodies(tables, SQL, row))?;
            parked.pop().ok_or_else(|| "too many calls await approval".into())
        }))
    }

    fn list(&self) -> BoxFuture<'_, Result<Vec<ParkedCall>>> {
        let sql =
            format!("SELECT body FROM approvals WHERE expires_at_ms > {NOW_MS} ORDER BY rowid");
        Box::pin(self.run(move |database| database.read(&sql, [])))
    }

    fn answer<'a>(&'a self, id: &'a str, answer: Answer) -> BoxFuture<'a, Result<bool>> {
        const SQL: &str = "UPDATE approvals SET body = json_set(body, '$.answer', json(?))
            WHERE id = ? AND body ->> 'answer' IS NULL";
        let id = id.to_owned();
        Box::pin(self.run(move |database| {
            let row = [serde_json::to_string(&answer)?, id];
            Ok(database.exists() && database.write(|tables| Ok(tables.execute(SQL, row)?))? == 1)
        }))
    }

    fn spend<'a>(&'a self, digest: &'a str) -> BoxFuture<'a, Result<Option<Answer>>> {
        const SQL: &str = "DELETE FROM approvals WHERE digest = ? AND body ->> 'answer' NOT NULL
            RETURNING body -> 'answer'";
        let digest = digest.to_owned();
        Box::pin(self.run(move |database| {
            if !database.exists() {
                return Ok(None);
            }
            Ok(database.write(|tables| bodies(tables, SQL, [digest]))?.pop())
        }))
    }
}
