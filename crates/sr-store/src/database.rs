//! The file: its format, its version and its retention.

use std::{
    error::Error,
    fs,
    time::{Duration, Instant},
};

use rusqlite::{Connection, Params, TransactionBehavior};
use serde::de::DeserializeOwned;

use crate::StoreSettings;

/// Each entry takes a file from the version that is its index to the next.
const MIGRATIONS: &[&str] =
    &[include_str!("schema.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];
/// "SRtr", which tells this program's files from other SQLite files.
const APPLICATION_ID: i32 = 0x5352_7472;
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(10);
const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);

/// SQL for the present time, in the unit of the tables.
pub(crate) const NOW_MS: &str = "CAST(unixepoch('subsec') * 1000 AS INTEGER)";

pub(crate) type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// A file that is opened when it is first needed, and tried again after a failure.
pub(crate) struct Database {
    settings: StoreSettings,
    connection: Option<Connection>,
    pruned: Option<Instant>,
    /// Whether the write-ahead log may still hold the arguments of a deleted call.
    pub(crate) has_remains: bool,
}

impl Database {
    pub(crate) fn new(settings: StoreSettings) -> Self {
        Self { settings, connection: None, pruned: None, has_remains: false }
    }

    /// Runs `work` in one transaction that excludes every other writer.
    pub(crate) fn write<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> Fallible<T>,
    ) -> Fallible<T> {
        let prune = self.pruned.is_none_or(|at| at.elapsed() > PRUNE_INTERVAL);
        let days = self.settings.retention_days.get();
        let transaction =
            self.connection()?.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if prune {
            let cutoff = format!("{NOW_MS} - {days} * 86400000");
            for table in ["events", "answers", "names"] {
                transaction.execute(&format!("DELETE FROM {table} WHERE at_ms < {cutoff}"), [])?;
            }
            // Naming the verdicts lets it use their index.
            let audit = "DELETE FROM audit WHERE body ->> 'verdict' IN ('allow', 'ask', 'deny')";
            transaction.execute(&format!("{audit} AND at_ms < {cutoff}"), [])?;
        }
        let expire = format!("DELETE FROM approvals WHERE expires_at_ms <= {NOW_MS}");
        let expired = transaction.prepare_cached(&expire)?.execute([])?;
        let done = work(&transaction)?;
        transaction.commit()?;
        if prune {
            self.pruned = Some(Instant::now());
        }
        self.has_remains |= expired > 0;
        Ok(done)
    }

    /// Writes a page of the file, and changes nothing.
    pub(crate) fn touch(&mut self) -> Fallible<()> {
        self.write(|tables| Ok(tables.pragma_update(None, "application_id", APPLICATION_ID)?))
    }

    /// Empties the write-ahead log, which keeps old copies of deleted rows. It waits for nobody:
    /// while another process uses the log, `has_remains` stays set.
    pub(crate) fn erase_deleted(&mut self) {
        let Some(connection) = &self.connection else { return };
        let is_blocked = connection.busy_timeout(Duration::ZERO).and_then(|()| {
            connection.query_one("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
        });
        let _ = connection.busy_timeout(LONGEST_LOCK_WAIT);
        self.has_remains = is_blocked.unwrap_or(true);
    }

    /// The JSON bodies that a query selects.
    pub(crate) fn read<T: DeserializeOwned>(
        &mut self,
        sql: &str,
        params: impl Params,
    ) -> Fallible<Vec<T>> {
        self.view(|tables| bodies(tables, sql, params))
    }

    /// Runs `work` on one state of the file. Reading a store that does not exist creates none.
    pub(crate) fn view<T>(
        &mut self,
        work: impl FnOnce(&Connection) -> Fallible<Vec<T>>,
    ) -> Fallible<Vec<T>> {
        if !self.exists() {
            return Ok(Vec::new());
        }
        work(&*self.connection()?.transaction()?)
    }

    pub(crate) fn exists(&self) -> bool {
        self.connection.is_some() || self.settings.path.exists()
    }

    fn connection(&mut self) -> Fallible<&mut Connection> {
        let connection = self.connection.take().map_or_else(|| self.open(), Ok)?;
        Ok(self.connection.insert(connection))
    }

    fn open(&self) -> Fallible<Connection> {
        let path = &self.settings.path;
        if !path.exists() {
            path.parent().map(fs::create_dir_all).transpose()?;
            // Parked calls hold arguments, so the file is its owner's alone.
            let mut options = fs::OpenOptions::new();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.append(true).create(true).open(path)?;
        }
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(LONGEST_LOCK_WAIT)?;
        migrate(&mut connection)?;
        use_write_ahead_log(&connection)?;
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;")?;
        Ok(connection)
    }
}

/// A file that is up to date is only read, so that opening it waits for no writer.
fn migrate(connection: &mut Connection) -> Fallible<()> {
    if missing_migrations(&*connection.transaction()?)?.is_empty() {
        return Ok(());
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    transaction.execute_batch(&missing_migrations(&transaction)?.concat())?;
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", i32::try_from(MIGRATIONS.len())?)?;
    Ok(transaction.commit()?)
}

fn missing_migrations(connection: &Connection) -> Fallible<&'static [&'static str]> {
    let number = |sql| connection.query_one(sql, [], |row| row.get::<_, i32>(0));
    let is_empty = number("SELECT count(*) FROM sqlite_schema")? == 0;
    if !is_empty && number("PRAGMA application_id")? != APPLICATION_ID {
        return Err("it is another program's database".into());
    }
    let version = usize::try_from(number("PRAGMA user_version")?)?;
    let missing = MIGRATIONS.get(version..).ok_or_else(|| {
        format!(
            "it has format version {version}, and this release reads up to {}",
            MIGRATIONS.len()
        )
    })?;
    Ok(missing)
}

/// SQLite does not wait for its lock here, as it does elsewhere, when two processes meet.
fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let started = Instant::now();
    loop {
        match connection.pragma_update(None, "journal_mode", "WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(rusqlite::ErrorCode::DatabaseBusy)
                    && started.elapsed() < LONGEST_LOCK_WAIT =>
            {
                std::thread::sleep(Duration::from_millis(5));
            }
            result => return result,
        }
    }
}

/// Parses the first column of each row as JSON.
pub(crate) fn bodies<T: DeserializeOwned>(
    connection: &Connection,
    sql: &str,
    params: impl Params,
) -> Fallible<Vec<T>> {
    let mut statement = connection.prepare_cached(sql)?;
    let rows = statement.query_map(params, |row| row.get::<_, String>(0))?;
    rows.map(|body| Ok(serde_json::from_str(&body?)?)).collect()
}
