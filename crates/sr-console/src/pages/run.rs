//! One run, event by event.

use std::collections::HashSet;

use maud::html;
use sr_report::html::timeline;
use sr_runtime::EventKind;

use super::Context;
use super::activity::{decisions, may_show};
use crate::web::{Problem, Response};

const MOST_ROWS: usize = 2000;

pub(crate) async fn one(cx: &Context, id: &str) -> Result<Response, Problem> {
    let missing = || {
        Problem::not_found("There is no such run", "It may have expired, or be somebody else's.")
    };
    // The store also finds runs by the start of their id, which could be all of them.
    let records = cx.console().backend.records.as_ref().filter(|_| id.len() == 32);
    let records = records.ok_or_else(missing)?;
    let mut events = records.events(id).await?;
    events.retain(|event| event.run == id);
    let me = Some(cx.person().pseudonym());
    let is_mine =
        |kind: &EventKind| matches!(kind, EventKind::RunStarted { principal } if *principal == me);
    if !events.first().is_some_and(|first| cx.is_auditor() || is_mine(&first.kind)) {
        return Err(missing());
    }
    let is_hidden = |kind: &EventKind| matches!(kind, EventKind::Error { code, .. } if !may_show(cx, Some(*code)));
    let hidden: HashSet<_> =
        events.iter().filter(|it| is_hidden(&it.kind)).filter_map(|it| it.call).collect();
    events.retain(|event| event.call.is_none_or(|call| !hidden.contains(&call)));
    let left_out = events.len().saturating_sub(MOST_ROWS);
    events.truncate(MOST_ROWS);
    let mut audit = records.audit_of_run(&events).await?;
    audit.retain(|record| may_show(cx, record.refusal));
    let decisions = decisions(cx, &audit).await;
    let content = html! {
        h1 { "Run" }
        p.purpose { code { (id) } }
        @if !audit.is_empty() { (decisions) }
        h2 { "Timeline" }
        (timeline(&events))
        @if left_out > 0 { p { code { "schemarouter trace" } " shows " (left_out) " more events." } }
    };
    Ok(cx.page("Activity", &content))
}
