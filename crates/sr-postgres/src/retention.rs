//! Deleting what is too old, a little at a time.

use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use crate::columns::NOW_MS;
use crate::pool::Pool;

const INTERVAL: Duration = Duration::from_secs(60);
/// For each table in one round, which keeps a statement short however much has piled up.
const MOST_ROWS: usize = 5000;

pub(crate) struct Retention {
    days: NonZeroU32,
    /// When a round last left nothing to delete, or failed.
    finished: Option<Instant>,
}

impl Retention {
    pub(crate) fn new(days: NonZeroU32) -> Self {
        Self { days, finished: None }
    }

    /// Makes one round, if one is due. Replicas pass over the rows that another is deleting.
    pub(crate) async fn prune(&mut self, pool: &Pool) {
        if self.finished.is_some_and(|at| at.elapsed() < INTERVAL) {
            return;
        }
        let is_old = format!("at_ms < {NOW_MS} - {}", u64::from(self.days.get()) * 86_400_000);
        let tables = [
            ("events", is_old.clone()),
            // Naming the verdicts lets it use their index.
            ("audit", format!("verdict IN ('allow', 'ask', 'deny') AND {is_old}")),
            ("answers", is_old.clone()),
            ("names", is_old),
            ("approvals", format!("expires_at_ms <= {NOW_MS}")),
        ];
        let mut has_more = false;
        for (table, test) in tables {
            let sql = format!(
                "DELETE FROM schemarouter_{table} WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM schemarouter_{table} WHERE {test}
                    LIMIT {MOST_ROWS} FOR UPDATE SKIP LOCKED)) RETURNING true"
            );
            match pool.query(&sql, &[]).await {
                Ok(deleted) => has_more |= deleted.len() == MOST_ROWS,
                Err(cause) => {
                    tracing::warn!(%cause, "old records were not deleted");
                    has_more = false;
                    break;
                }
            }
        }
        self.finished = (!has_more).then(Instant::now);
    }
}
