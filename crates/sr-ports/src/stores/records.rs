//! Audit records and traces that can be read back.

use std::collections::{BTreeMap, HashSet};

use futures::future::BoxFuture;
use serde::{Deserialize, Serialize};
use sr_model::{ErrorCode, Result};
use sr_policy::{AuditRecord, AuditSink};

use super::{HealthCheck, Page, RecordQuery};
use crate::events::{Event, EventKind, EventSink};

/// Keeps audit records and events, and reads them back.
///
/// A read sees every event that this handle was given before it.
pub trait RecordStore: AuditSink + EventSink + HealthCheck {
    /// A page of audit records. Its cost does not grow with the number that are kept.
    fn audit<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<AuditRecord>>>;

    /// A page of the ids of runs, by when they began. Only the query's times count.
    fn run_ids<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<String>>>;

    /// The events of each run whose id starts with `prefix`, in order.
    fn events<'a>(&'a self, prefix: &'a str) -> BoxFuture<'a, Result<Vec<Event>>>;

    /// Notes whom a pseudonym stands for. The name is kept as long as records are, from now on.
    fn remember_name<'a>(&'a self, pseudonym: &'a str, name: &'a str) -> BoxFuture<'a, Result<()>>;

    /// The names that were remembered for any of these pseudonyms.
    fn names<'a>(
        &'a self,
        pseudonyms: &'a [String],
    ) -> BoxFuture<'a, Result<BTreeMap<String, String>>>;

    /// The pseudonym for which exactly this name was last remembered.
    fn pseudonym_of<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Option<String>>>;

    /// Returns once every event so far is kept, or fails if any was lost since the last flush.
    fn flush(&self) -> BoxFuture<'_, Result<()>>;

    /// A page of runs. With a principal, route or verdict, they are the runs of that page of the
    /// [`audit`](Self::audit), so a page may be short, and a run of several calls may be on two.
    fn runs<'a>(&'a self, query: &'a RecordQuery) -> BoxFuture<'a, Result<Page<RunSummary>>> {
        Box::pin(async move {
            let Page { items: mut ids, next } = match query {
                RecordQuery { principal: None, route: None, verdict: None, .. } => {
                    self.run_ids(query).await?
                }
                _ => {
                    let Page { items, next } = self.audit(query).await?;
                    Page { items: items.into_iter().map(|record| record.run).collect(), next }
                }
            };
            let mut seen = HashSet::new();
            ids.retain(|id| seen.insert(id.clone()));
            let mut items = Vec::new();
            for id in ids {
                let mut events = self.events(&id).await?;
                events.retain(|event| event.run == id);
                items.extend(RunSummary::of(&events));
            }
            Ok(Page { items, next })
        })
    }

    /// The audit records of the run that has these [`events`](Self::events), oldest first.
    fn audit_of_run<'a>(&'a self, events: &'a [Event]) -> BoxFuture<'a, Result<Vec<AuditRecord>>> {
        Box::pin(async move {
            let Some(run) = RunSummary::of(events) else { return Ok(Vec::new()) };
            let mut query = RecordQuery::latest(1000);
            (query.principal, query.since_ms) = (run.principal, Some(run.started_at_ms));
            query.until_ms = events.iter().map(|event| event.at_ms.saturating_add(1)).max();
            let mut records = Vec::new();
            loop {
                let page = self.audit(&query).await?;
                records.extend(page.items.into_iter().filter(|record| record.run == run.id));
                if page.next.is_none() {
                    records.reverse();
                    return Ok(records);
                }
                query.before = page.next;
            }
        })
    }
}

/// One run in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunSummary {
    /// The run's id.
    pub id: String,
    /// When it began, in milliseconds since the Unix epoch.
    pub started_at_ms: u64,
    /// The pseudonym of its principal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub principal: Option<String>,
    /// The routes that it called or tried to.
    pub routes: Vec<String>,
    /// Why calls of it failed.
    pub errors: Vec<ErrorCode>,
}

impl RunSummary {
    fn of(events: &[Event]) -> Option<Self> {
        let Event { run, at_ms, .. } = events.first()?;
        let (mut principal, mut errors, mut seen) = (None, Vec::new(), HashSet::new());
        for event in events {
            match &event.kind {
                EventKind::RunStarted { principal: pseudonym } => principal.clone_from(pseudonym),
                EventKind::Error { code, .. } => errors.push(*code),
                _ => {}
            }
        }
        let routes = events.iter().filter_map(|event| event.route.as_ref());
        let routes = routes.filter(|route| seen.insert(*route)).cloned().collect();
        Some(Self { id: run.clone(), started_at_ms: *at_ms, principal, routes, errors })
    }
}
