//! The time that a page of activity takes, with a million audit records in each store.

use std::time::{Instant, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use sr_policy::Verdict;
use sr_ports::stores::{HealthCheck, RecordQuery, RecordStore};
use sr_postgres::{Postgres, PostgresSettings};
use sr_store::{Store, StoreSettings};

use super::report::{cell, row, table};
use crate::install::{Manager, Programs};
use crate::postgres::PostgresServer;

const RECORDS: u64 = 1_000_000;
const PAGE: u32 = 50;
const LONGEST_MS: f64 = 100.0;

/// One record a second, from 200 principals to 1,000 routes. Half are one principal's, and a quarter
/// go to a route that it never calls. Only the oldest has the rare principal and route, and a denial.
fn records(first_ms: u64) -> String {
    format!(
        r#"WITH RECURSIVE numbers (n) AS (
            SELECT CAST(0 AS bigint) UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {RECORDS}),
        calls AS (
            SELECT n, {first_ms} + n * 1000 AS at_ms,
                CASE WHEN n = 0 THEN 'deny' WHEN n % 47 = 0 THEN 'ask' ELSE 'allow' END AS verdict,
                CASE WHEN n = 0 THEN 'rare' WHEN n % 2 = 0 THEN 'busy' ELSE 'p' || (n % 199) END AS principal,
                CASE WHEN n = 0 THEN 'mail.rare' WHEN n % 4 = 1 THEN 'shop.busy' ELSE 'shop.r' || (n % 997) END AS route
            FROM numbers)
        SELECT at_ms, verdict, principal, route,
            '{{"at_ms":' || at_ms || ',"run":"{run}' || (1000000 + n) || '","route":"' || route
            || '","effect":"read_only","fingerprint":"{fingerprint}","principal":"' || principal
            || '","verdict":"' || verdict || '","basis":"default","refusal":null}}' AS body
        FROM calls"#,
        run = "a".repeat(25),
        fingerprint = "b".repeat(64),
    )
}

pub(super) fn measure(programs: &Programs) -> Result<()> {
    programs.install(Manager::Conda)?;
    let now_ms = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() * 1000;
    let first_ms = now_ms - RECORDS * 1000;
    let (records, queries) = (records(first_ms), queries(first_ms));
    let (folder, server) = (tempfile::tempdir()?, PostgresServer::start(programs)?);
    let (path, url) = (folder.path().join("records.db"), server.database()?);

    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let sqlite = Store::new(&StoreSettings::at(&path))?;
        sqlite.check().await?;
        rusqlite::Connection::open(&path)?.execute_batch(&format!(
            "PRAGMA cache_size = -400000; INSERT INTO audit SELECT at_ms, body FROM ({records})"
        ))?;
        let postgres = Postgres::new(&PostgresSettings::new(&*url))?;
        postgres.check().await?;
        let columns = "schemarouter_audit (at_ms, verdict, principal, route, body)";
        server.sql(&url, &format!("INSERT INTO {columns} {records}"))?;

        let title =
            format!("A page of {PAGE} of {RECORDS} audit records, {} filters", queries.len());
        table(&title, &["median", "slowest", "slowest filter"]);
        let slowest = time("SQLite", &sqlite, &queries).await?;
        let slowest = slowest.max(time("PostgreSQL", &postgres, &queries).await?);
        ensure!(slowest < LONGEST_MS, "a page took more than {LONGEST_MS} ms");
        Ok(())
    })
}

/// Every combination of filters: unset, common, rare and absent values.
fn queries(first_ms: u64) -> Vec<RecordQuery> {
    let hour = 3_600_000;
    let middle = (Some(first_ms + 100 * hour), Some(first_ms + 124 * hour));
    let mut all = Vec::new();
    for principal in [None, Some("busy"), Some("p7"), Some("rare"), Some("absent")] {
        for route in
            ["", "shop.busy", "shop.r7", "mail.rare", "absent", "shop.*", "shop.r7*", "mail.*", "*"]
        {
            for verdict in [None, Some(Verdict::Allow), Some(Verdict::Ask), Some(Verdict::Deny)] {
                for times in [(None, None), middle, (None, Some(first_ms + hour))] {
                    let mut query = RecordQuery::latest(PAGE);
                    query.principal = principal.map(String::from);
                    query.route = Some(route.to_owned()).filter(|it| !it.is_empty());
                    (query.verdict, (query.since_ms, query.until_ms)) = (verdict, times);
                    all.push(query);
                }
            }
        }
    }
    all
}

/// Prints a store's row, and returns its slowest filter's time. Each is the median of three.
async fn time(name: &str, store: &dyn RecordStore, queries: &[RecordQuery]) -> Result<f64> {
    let (mut all, mut full_pages) = (Vec::new(), 0);
    for query in queries {
        let mut times = [0.0; 3];
        for time in &mut times {
            let started = Instant::now();
            full_pages += usize::from(store.audit(query).await?.next.is_some());
            *time = started.elapsed().as_secs_f64() * 1000.0;
        }
        times.sort_by(f64::total_cmp);
        all.push((times[1], query));
    }
    all.sort_by(|one, other| one.0.total_cmp(&other.0));
    ensure!(full_pages > 0, "{name} found no records");
    let Some(((median, _), (slowest, query))) = all.get(all.len() / 2).zip(all.last()) else {
        return Ok(0.0);
    };
    let verdict = query.verdict.map(Verdict::as_str);
    let filter = [
        query.principal.as_deref(),
        query.route.as_deref(),
        verdict,
        query.until_ms.and(Some("time")),
    ];
    let filter = filter.into_iter().flatten().collect::<Vec<_>>().join(", ");
    row(name, [cell(*median, "ms", None), cell(*slowest, "ms", None), filter]);
    Ok(*slowest)
}
