//! The record of policy's decisions.

use rusqlite::params;
use sr_model::Result;
use sr_policy::{AuditRecord, AuditSink};
use sr_ports::BoxFuture;

use crate::Store;

impl Store {
    /// The latest audit records, newest first.
    pub async fn audit_records(&self, limit: u32) -> Result<Vec<AuditRecord>> {
        const SQL: &str = "SELECT body FROM audit ORDER BY at_ms DESC, rowid DESC LIMIT ?";
        self.run(move |database| database.read(SQL, [limit])).await
    }
}

impl AuditSink for Store {
    fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        let record = record.clone();
        Box::pin(self.run(move |database| {
            let row = params![i64::try_from(record.at_ms)?, serde_json::to_string(&record)?];
            database.write(|tables| Ok(tables.execute("INSERT INTO audit VALUES (?, ?)", row)?))?;
            Ok(())
        }))
    }
}
