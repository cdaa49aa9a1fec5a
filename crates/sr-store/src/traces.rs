//! The events of runs.

use rusqlite::{Connection, params};
use sr_model::Result;
use sr_ports::events::Event;
use sr_ports::stores::{Cursor, RecordQuery, RecordStore, RunSummary};

use crate::{Store, database::Fallible};

impl Store {
    /// The latest runs, newest first.
    pub async fn runs(&self, limit: u32) -> Result<Vec<RunSummary>> {
        Ok(RecordStore::runs(self, &RecordQuery::latest(limit)).await?.items)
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

pub(crate) fn starts(tables: &Connection, query: &RecordQuery) -> Fallible<Vec<(Cursor, String)>> {
    let mut statement = tables.prepare_cached(
        "SELECT at_ms, rowid, run FROM events
        WHERE number = 1 AND at_ms BETWEEN ?1 AND ?2 AND (at_ms < ?2 OR rowid < ?3)
        ORDER BY at_ms DESC, rowid DESC LIMIT ?4",
    )?;
    let values = [query.start_ms(), query.end().at_ms, query.end().sequence, query.rows()];
    let rows = statement
        .query_map(values, |row| Ok((Cursor::new(row.get(0)?, row.get(1)?), row.get(2)?)))?;
    Ok(rows.collect::<Result<_, _>>()?)
}
