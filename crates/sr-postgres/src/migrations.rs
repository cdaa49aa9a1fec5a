//! The tables' format and its version.

use tokio_postgres::Client;

use crate::failure::Fallible;

/// Each entry takes the tables from the version that is its index to the next.
const MIGRATIONS: &[&str] = &[include_str!("schema-1.sql")];

/// Tables that are up to date are only read, so their user needs no right to create any.
///
/// After a failure the connection must be closed, which takes the transaction back.
pub(crate) async fn apply(client: &Client) -> Fallible<()> {
    if missing(client).await?.is_empty() {
        return Ok(());
    }
    let encoding: String = client.query_one("SHOW server_encoding", &[]).await?.try_get(0)?;
    if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
        return Err(format!("the database's encoding is {encoding}, and UTF8 is needed").into());
    }
    // Whoever comes second waits here, and then finds nothing left to do.
    client.batch_execute("BEGIN; SELECT pg_advisory_xact_lock(1397912690, 1)").await?;
    let (steps, version) = (missing(client).await?.concat(), MIGRATIONS.len());
    let finish = format!("UPDATE schemarouter_format SET version = {version}; COMMIT");
    Ok(client.batch_execute(&(steps + &finish)).await?)
}

async fn missing(client: &Client) -> Fallible<&'static [&'static str]> {
    // Unlike a look-up by name, this sees a table that was made while the transaction waited.
    const TABLE: &str = "SELECT FROM pg_tables
        WHERE tablename = 'schemarouter_format' AND schemaname = ANY (current_schemas(false))";
    if client.query(TABLE, &[]).await?.is_empty() {
        return Ok(MIGRATIONS);
    }
    let row = client.query_one("SELECT version FROM schemarouter_format", &[]).await?;
    let (version, newest) = (usize::try_from(row.try_get::<_, i32>(0)?)?, MIGRATIONS.len());
    let too_new =
        || format!("it has format version {version}, and this release reads up to {newest}");
    Ok(MIGRATIONS.get(version..).ok_or_else(too_new)?)
}
