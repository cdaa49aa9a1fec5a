//! How values go into columns and come out.

use serde::de::DeserializeOwned;
use serde_json::Value;
use sr_model::Result;
use sr_ports::stores::{Cursor, Page, RecordQuery};
use tokio_postgres::Row;

use crate::failure::failure;

/// SQL for the database's present time, in the unit of the tables.
pub(crate) const NOW_MS: &str = "(extract(epoch FROM statement_timestamp()) * 1000)::bigint";

/// An entry of an index holds 2,700 bytes, and some have two keys.
const LONGEST_KEY: usize = 1000;

/// Stands for `text` in an indexed column. Different texts have different keys, and the key of a
/// short prefix starts the key of the whole.
pub(crate) fn key(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    let mut key = quoted.get(1..quoted.len() - 1).unwrap_or_default().to_owned();
    if key.len() > LONGEST_KEY {
        key.truncate(key.floor_char_boundary(LONGEST_KEY));
        key += blake3::hash(text.as_bytes()).to_hex().as_str();
    }
    key
}

pub(crate) fn integer(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

pub(crate) fn json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(failure)
}

/// Parses the column `body`.
pub(crate) fn body<T: DeserializeOwned>(row: &Row) -> Result<T> {
    serde_json::from_str(row.try_get("body").map_err(failure)?).map_err(failure)
}

/// Of rows that have `at_ms`, `sequence` and `body`.
pub(crate) fn page<T: DeserializeOwned>(query: &RecordQuery, rows: &[Row]) -> Result<Page<T>> {
    let placed = rows.iter().map(|row| {
        let number = |column| row.try_get(column).map_err(failure);
        Ok((Cursor::new(number("at_ms")?, number("sequence")?), body(row)?))
    });
    Ok(Page::new(query, placed.collect::<Result<_>>()?))
}
