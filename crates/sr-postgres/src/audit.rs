//! The record of policy's decisions.

use sr_model::Result;
use sr_policy::{AuditRecord, AuditSink};
use sr_ports::BoxFuture;
use sr_ports::stores::{Page, RecordQuery};

use crate::Postgres;
use crate::columns::{self, integer, json, key};
use crate::pool::Pool;

impl AuditSink for Postgres {
    fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
        const SQL: &str = "INSERT INTO schemarouter_audit (at_ms, verdict, principal, route, body)
            VALUES ($1, $2, $3, $4, $5)";
        Box::pin(async {
            let (at_ms, verdict) = (integer(record.at_ms), record.decision.verdict().as_str());
            let (principal, route) = (record.principal.as_deref().map(key), key(&record.route));
            let body = json(record)?;
            self.pool.query(SQL, &[&at_ms, &verdict, &principal, &route, &body]).await.map(drop)
        })
    }
}

/// A page is the newest of a few ranges of one index: one for each verdict and each route or source.
pub(crate) async fn page(pool: &Pool, query: &RecordQuery) -> Result<Page<AuditRecord>> {
    let (mut indexed, mut suffix) = ("verdict".to_owned(), String::new());
    let route = query.route_prefix().or(query.route.as_deref());
    let part = if query.takes_whole_sources() { "source" } else { "route" };
    for (column, value) in [("principal", query.principal.as_deref()), (part, route)] {
        if let Some(value) = value {
            indexed += &format!(r" || E'\t' || {column}");
            suffix += &format!("\t{}", key(value));
        }
    }
    let wanted: Vec<_> = query.verdicts().iter().map(|it| format!("{it}{suffix}")).collect();
    let sql = statement(&indexed, query.route_prefix().is_some());
    let (start, end, most) = (query.start_ms(), query.end(), query.rows());
    let rows = pool.query(&sql, &[&wanted, &start, &end.at_ms, &end.sequence, &most]).await?;
    columns::page(query, &rows)
}

fn statement(indexed: &str, is_prefix: bool) -> String {
    const NEWEST: &str = "ORDER BY at_ms DESC, sequence DESC";
    let first = |test: &str| {
        format!(
            "(SELECT {indexed} FROM schemarouter_audit WHERE {indexed} {test} ORDER BY 1 LIMIT 1)"
        )
    };
    // A prefix steps through the values that it starts, at one look-up for each.
    let values = match is_prefix {
        true => format!(
            "SELECT wanted, {} FROM unnest($1::text[]) AS wanted
            UNION ALL SELECT wanted, {} FROM found WHERE starts_with(value, wanted)",
            first(">= wanted"),
            first("> value"),
        ),
        false => "SELECT wanted, wanted FROM unnest($1::text[]) AS wanted".to_owned(),
    };
    let range = format!(
        "SELECT at_ms, sequence, body FROM schemarouter_audit
        WHERE {indexed} = value AND at_ms >= $2 AND (at_ms, sequence) < ($3, $4) {NEWEST}"
    );
    // Only the values whose latest records would fit on the page can have any on it.
    format!(
        "WITH RECURSIVE found (wanted, value) AS ({values}),
        latest AS (
            SELECT value FROM found, LATERAL ({range} LIMIT 1) AS head
            WHERE starts_with(value, wanted) {NEWEST} LIMIT $5)
        SELECT record.* FROM latest, LATERAL ({range} LIMIT $5) AS record {NEWEST} LIMIT $5"
    )
}
