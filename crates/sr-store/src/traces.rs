//! The events of runs.

use rusqlite::{Connection, params};
use sr_model::Result;
use sr_ports::events::Event;

use crate::{RunSummary, Store, database::Fallible};

impl Store {
    /// The latest runs, newest first.
    pub async fn runs(&self, limit: u32) -> Result<Vec<RunSummary>> {
        const SQL: &str = "
            SELECT json_object(
                'id', run,
                'started_at_ms', min(at_ms),
                'routes', json_group_array(DISTINCT body ->> 'route') FILTER (WHERE body ->> 'route' NOT NULL),
                'errors', json_group_array(body ->> 'code') FILTER (WHERE body ->> 'kind' = 'error'))
            FROM events
            WHERE run IN (SELECT run FROM events WHERE number = 1 ORDER BY at_ms DESC, rowid DESC LIMIT ?)
            GROUP BY run ORDER BY min(at_ms) DESC, min(rowid) DESC";
        self.run(move |database| database.read(SQL, [limit])).await
    }

    /// The events of each run whose id starts with `prefix`, in order.
    pub async fn events(&self, prefix: &str) -> Result<Vec<Event>> {
        const SQL: &str = "SELECT body FROM events WHERE run >= ?1 AND run < ?1 || char(1114111) ORDER BY run, number";
        let prefix = prefix.to_owned();
        self.run(move |database| database.read(SQL, [prefix])).await
    }
}

pub(crate) fn insert(connection: &Connection, events: &[Event]) -> Fallible<()> {
    let mut statement =
        connection.prepare_cached("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)")?;
    for event in events {
        let (number, at_ms) = (i64::try_from(event.number)?, i64::try_from(event.at_ms)?);
        statement.execute(params![event.run, number, at_ms, serde_json::to_string(event)?])?;
    }
    Ok(())
}
