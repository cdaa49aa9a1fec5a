//! Reading records back.

use std::collections::BTreeMap;

use sr_model::Result;
use sr_policy::AuditRecord;
use sr_ports::BoxFuture;
use sr_ports::events::Event;
use sr_ports::stores::{Page, RecordQuery, RecordStore};

use crate::columns::{NOW_MS, body, json, key, page};
use crate::{Postgres, audit};

impl RecordStore for Postgres {
    fn audit<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<AuditRecord>>> {
        Box::pin(audit::page(&self.pool, query))
    }

    fn run_ids<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<String>>> {
        // The key is the inside of a JSON string.
        const SQL: &str = r#"SELECT at_ms, sequence, '"' || run || '"' AS body
            FROM schemarouter_events WHERE number = 1 AND at_ms >= $1 AND (at_ms, sequence) < ($2, $3)
            ORDER BY at_ms DESC, sequence DESC LIMIT $4"#;
        Box::pin(async {
            self.events.write_now().await;
            let (start, end, most) = (query.start_ms(), query.end(), query.rows());
            page(query, &self.pool.query(SQL, &[&start, &end.at_ms, &end.sequence, &most]).await?)
        })
    }

    fn events<'a>(&'a self, prefix: &'a str) -> BoxFuture<'a, Result<Vec<Event>>> {
        const SQL: &str = "SELECT body FROM schemarouter_events WHERE run >= $1 AND run < $2 ORDER BY run, number";
        Box::pin(async {
            self.events.write_now().await;
            let first = key(prefix);
            let end = format!("{first}{}", char::MAX);
            self.pool.query(SQL, &[&first, &end]).await?.iter().map(body).collect()
        })
    }

    fn remember_name<'a>(&'a self, pseudonym: &'a str, name: &'a str) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let sql = format!(
                "INSERT INTO schemarouter_names VALUES ($1, {NOW_MS}, $2, $3) ON CONFLICT (pseudonym)
                DO UPDATE SET at_ms = excluded.at_ms, name = excluded.name, body = excluded.body"
            );
            let pair = json(&(pseudonym, name))?;
            self.pool.query(&sql, &[&key(pseudonym), &key(name), &pair]).await.map(drop)
        })
    }

    fn names<'a>(
        &'a self,
        pseudonyms: &'a [String],
    ) -> BoxFuture<'a, Result<BTreeMap<String, String>>> {
        const SQL: &str = "SELECT body FROM schemarouter_names WHERE pseudonym = ANY ($1)";
        let keys: Vec<_> = pseudonyms.iter().map(|pseudonym| key(pseudonym)).collect();
        Box::pin(async move { self.pool.query(SQL, &[&keys]).await?.iter().map(body).collect() })
    }

    fn pseudonym_of<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<String>>> {
        const SQL: &str =
            "SELECT body FROM schemarouter_names WHERE name = $1 ORDER BY at_ms DESC LIMIT 1";
        Box::pin(async {
            let pair = self.pool.query(SQL, &[&key(name)]).await?.first().map(body).transpose()?;
            Ok(pair.map(|(pseudonym, _): (String, String)| pseudonym))
        })
    }

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.events.flush())
    }
}
