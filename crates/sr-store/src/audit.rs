//! The record of policy's decisions.

use rusqlite::{Connection, OptionalExtension, params};
use sr_model::Result;
use sr_policy::{AuditRecord, AuditSink};
use sr_ports::BoxFuture;
use sr_ports::stores::{Cursor, RecordQuery, RecordStore};

use crate::Store;
use crate::database::{Fallible, bodies};

/// As the indexes spell it.
const SOURCE: &str = "CAST(substr(CAST(body ->> 'route' AS BLOB), 1, instr(CAST((body ->> 'route') || '.' AS BLOB), x'2e')) AS TEXT)";

impl Store {
    /// The latest audit records, newest first.
    pub async fn audit_records(&self, limit: u32) -> Result<Vec<AuditRecord>> {
        Ok(self.audit(&RecordQuery::latest(limit)).await?.items)
    }
}

impl AuditSink for Store {
    fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        const SQL: &str = "INSERT INTO audit VALUES (?, ?)";
        let record = record.clone();
        Box::pin(self.run(move |database| {
            let row = params![i64::try_from(record.at_ms)?, serde_json::to_string(&record)?];
            database.write(|tables| Ok(tables.prepare_cached(SQL)?.execute(row)?))?;
            Ok(())
        }))
    }
}

pub(crate) fn rows(
    tables: &Connection,
    query: &RecordQuery,
) -> Fallible<Vec<(Cursor, AuditRecord)>> {
    let mut rows = Vec::new();
    for place in places(tables, query)? {
        let record = bodies(tables, "SELECT body FROM audit WHERE rowid = ?", [place.sequence])?;
        rows.extend(record.into_iter().map(|record| (place, record)));
    }
    Ok(rows)
}

/// Merges one range of an index for each verdict and each route or source.
fn places(tables: &Connection, query: &RecordQuery) -> Fallible<Vec<Cursor>> {
    let (name, column) = if query.takes_whole_sources() {
        ("source", SOURCE)
    } else {
        ("route", "body ->> 'route'")
    };
    let (index, filter) = match (&query.principal, &query.route) {
        (None, None) => ("verdict".to_owned(), String::new()),
        (Some(_), None) => ("principal".to_owned(), "body ->> 'principal' = ?1 AND".to_owned()),
        (None, Some(_)) => (name.to_owned(), format!("{column} = ?2 AND")),
        (Some(_), Some(_)) => (
            format!("principal_and_{name}"),
            format!("body ->> 'principal' = ?1 AND {column} = ?2 AND"),
        ),
    };
    let mut range = tables.prepare_cached(&format!(
        "SELECT at_ms, rowid FROM audit INDEXED BY audit_by_{index}
        WHERE {filter} body ->> 'verdict' = ?3 AND at_ms BETWEEN ?4 AND ?5 AND (at_ms < ?5 OR rowid < ?6)
        ORDER BY at_ms DESC, rowid DESC LIMIT ?7"
    ))?;
    let routes = match query.route_prefix() {
        Some(prefix) => values_from(tables, name, column, prefix)?,
        None => vec![query.route.clone().unwrap_or_default()],
    };
    let (end, most) = (query.end(), query.rows());
    let mut newest: Vec<Cursor> = Vec::new();
    for route in &routes {
        for verdict in query.verdicts() {
            // Once the page is full, nothing older than its last record can enter it.
            let start = newest.get(query.limit as usize).map_or(query.start_ms(), |it| it.at_ms);
            let values =
                params![query.principal, route, verdict, start, end.at_ms, end.sequence, most];
            for place in range.query_map(values, |row| Ok(Cursor::new(row.get(0)?, row.get(1)?)))? {
                newest.push(place?);
            }
            newest.sort_by(|one, other| other.cmp(one));
            newest.truncate(usize::try_from(most)?);
        }
    }
    Ok(newest)
}

/// The values of an index's first column that start with `prefix`, at one look-up for each.
fn values_from(
    tables: &Connection,
    index: &str,
    column: &str,
    prefix: &str,
) -> Fallible<Vec<String>> {
    let mut first = tables.prepare_cached(&format!(
        "SELECT {column} FROM audit INDEXED BY audit_by_{index} WHERE {column} >= ? ORDER BY 1 LIMIT 1"
    ))?;
    let (mut values, mut from) = (Vec::new(), prefix.to_owned());
    while let Some(value) = first.query_row([&from], |row| row.get::<_, String>(0)).optional()?
        && value.starts_with(prefix)
    {
        from = format!("{value}\0");
        values.push(value);
    }
    Ok(values)
}
