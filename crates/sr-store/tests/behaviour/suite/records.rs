//! Audit records, events and names.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::json;
use sr_model::{ErrorCode, Outcome};
use sr_policy::{AuditRecord, Verdict};
use sr_ports::events::{Event, EventKind};
use sr_ports::stores::RecordQuery;

use super::{Store, equal, odd_texts};

fn record(
    run: &str,
    principal: Option<&str>,
    route: &str,
    verdict: Verdict,
) -> Result<AuditRecord> {
    let mut record = AuditRecord::unknown_route(run, None, ErrorCode::PolicyDenied);
    record.decision = serde_json::from_value(json!({"verdict": verdict, "basis": "rule"}))?;
    (record.principal, record.route) = (principal.map(String::from), route.to_owned());
    Ok(record)
}

fn started(run: &str, principal: Option<&str>) -> Event {
    Event::new(run, 1, EventKind::RunStarted { principal: principal.map(String::from) })
}

fn about(principal: Option<&str>, route: Option<&str>) -> RecordQuery {
    let mut query = RecordQuery::latest(4);
    (query.principal, query.route) = (principal.map(String::from), route.map(String::from));
    query
}

/// Follows cursors as text, the way a link carries them.
async fn all_pages(store: &impl Store, mut query: RecordQuery) -> Result<Vec<AuditRecord>> {
    let mut records = Vec::new();
    loop {
        let page = store.audit(&query).await?;
        equal(page.items.is_empty() && query.before.is_some(), false)?;
        records.extend(page.items);
        let Some(next) = page.next else { return Ok(records) };
        query.before = Some(next.to_string().parse()?);
    }
}

pub(super) async fn every_set_of_filters_pages_through_exactly_its_records(
    one: &impl Store,
    other: &impl Store,
) -> Result<()> {
    let principals = [Some("p"), Some("pq"), None, Some("p")].into_iter().cycle();
    let routes = ["a.get", "a.getAll", "a.put", "a.x", "a.y.z", "ab", "b.get"].into_iter().cycle();
    let verdicts = [Verdict::Allow, Verdict::Ask, Verdict::Deny].into_iter().cycle();
    let (now, mut kept) = (started("", None).at_ms, Vec::new());
    for (n, (principal, (route, verdict))) in (0..100).zip(principals.zip(routes.zip(verdicts))) {
        let mut record = record(&n.to_string(), principal, route, verdict)?;
        // Records arrive out of order, and many share a millisecond.
        record.at_ms = now + n * 7 % 11;
        one.record(&record).await?;
        kept.push(record);
    }
    kept.sort_by_key(|record| record.at_ms);
    kept.reverse();

    let passes = |query: &RecordQuery, record: &AuditRecord| {
        query.principal.as_ref().is_none_or(|it| record.principal.as_ref() == Some(it))
            && query.verdict.is_none_or(|it| record.decision.verdict() == it)
            && (query.since_ms.unwrap_or(0)..query.until_ms.unwrap_or(u64::MAX))
                .contains(&record.at_ms)
            && match query.route_prefix() {
                Some(prefix) => record.route.starts_with(prefix),
                None => query.route.as_ref().is_none_or(|it| record.route == *it),
            }
    };
    for principal in [None, Some("p"), Some("nobody")] {
        for route in
            [None, Some("a.get"), Some("a.*"), Some("a*"), Some("a.g*"), Some("*"), Some("a")]
        {
            for verdict in [None, Some(Verdict::Ask)] {
                for times in [(None, None), (Some(now + 3), Some(now + 8))] {
                    let mut query = about(principal, route);
                    (query.verdict, (query.since_ms, query.until_ms)) = (verdict, times);
                    let found = all_pages(other, query.clone()).await?;
                    let expected: Vec<_> = kept.iter().filter(|it| passes(&query, it)).collect();
                    equal(found.iter().collect(), expected).context(format!("{query:?}"))?;
                }
            }
        }
    }
    Ok(())
}

pub(super) async fn runs_are_summarised_filtered_and_found_by_prefix(
    one: &impl Store,
    other: &impl Store,
) -> Result<()> {
    let first = started("ab", Some("p"));
    let decisions = [
        record("ab", Some("p"), "shop.get", Verdict::Allow)?,
        record("ab", Some("p"), "shop.pay", Verdict::Deny)?,
    ];
    for record in decisions.iter().chain([&record("c", Some("p"), "mail.get", Verdict::Ask)?]) {
        one.record(record).await?;
    }
    let (code, outcome) = (ErrorCode::PolicyDenied, Outcome::NotSent);
    let mut failed = Event::new("ab", 2, EventKind::Error { code, outcome, duration_ms: 0.5 });
    failed.route = Some("shop.pay".to_owned());
    let events = [first, failed, started("abc", None)];
    events.iter().for_each(|event| one.emit(event));
    equal(one.events("a").await?, events.to_vec())?;
    equal(other.events("%").await?, Vec::new())?;

    let mut query = RecordQuery::latest(1);
    let newest = other.runs(&query).await?;
    equal(newest.items.iter().map(|run| &*run.id).collect(), vec!["abc"])?;
    query.before = newest.next;
    let older = other.runs(&query).await?;
    let [began, failed, _] = events;
    let summary = json!({"id": "ab", "started_at_ms": began.at_ms, "principal": "p",
        "routes": ["shop.pay"], "errors": [code]});
    equal((json!(older.items), older.next), (json!([summary]), None))?;
    equal(other.runs(&about(Some("p"), Some("shop.*"))).await?.items, older.items)?;
    equal(other.runs(&about(Some("q"), None)).await?.items, Vec::new())?;
    equal(other.audit_of_run(&[began, failed]).await?, decisions.to_vec())
}

pub(super) async fn odd_text_in_records_stays_itself(
    one: &impl Store,
    other: &impl Store,
) -> Result<()> {
    let mut kept = Vec::new();
    for (n, text) in odd_texts().into_iter().enumerate() {
        let mut record = record(&format!("{n:02}"), Some(&text), &text, Verdict::Ask)?;
        let mut event = started(&record.run, Some(&text));
        (record.comment, event.payload) = (Some(text.clone()), Some(json!({&text: u64::MAX})));
        one.record(&record).await?;
        one.emit(&event);
        one.remember_name(&record.run, "an earlier name").await?;
        one.remember_name(&record.run, &text).await?;
        kept.push((text, record, event));
    }
    one.flush().await?;
    for (text, record, event) in &kept {
        for query in [about(Some(text), None), about(None, Some(text))] {
            equal(all_pages(other, query).await?, vec![record.clone()])?;
        }
        equal(other.events(&record.run).await?, vec![event.clone()])?;
        let names = other.names(&[record.run.clone(), "unknown\0".to_owned()]).await?;
        equal(names, BTreeMap::from([(record.run.clone(), text.clone())]))?;
        equal(other.pseudonym_of(text).await?, Some(record.run.clone()))?;
    }
    for (pattern, count) in [("*", kept.len()), ("a\0*", 2), ("a%*", 1), ("a\\*", 1)] {
        equal(all_pages(other, about(None, Some(pattern))).await?.len(), count)?;
    }
    Ok(())
}

pub(super) async fn old_records_are_deleted(one: &impl Store, other: &impl Store) -> Result<()> {
    // A handle deletes when it first writes, and then not for a while.
    one.emit(&started("first", None));
    one.flush().await?;
    for (run, days) in [("old", 31), ("recent", 29)] {
        let (mut event, mut record) = (started(run, None), record(run, None, "a", Verdict::Deny)?);
        event.at_ms -= days * 86_400_000;
        record.at_ms = event.at_ms;
        one.emit(&event);
        one.record(&record).await?;
    }
    let all = RecordQuery::latest(9);
    equal(one.run_ids(&all).await?.items.join(" "), "first recent old".to_owned())?;

    other.emit(&started("last", None));
    other.check().await?;
    equal(other.run_ids(&all).await?.items.join(" "), "last first recent".to_owned())?;
    equal(other.audit(&all).await?.items.iter().map(|it| &*it.run).collect(), vec!["recent"])
}
