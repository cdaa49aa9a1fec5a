//! What was called, by whom, and what policy said.

use jiff::civil::DateTime;
use jiff::tz::Offset;
use maud::{Markup, html};
use sr_ports::stores::{Cursor, RecordQuery, RecordStore};
use sr_report::html::{badge, empty, moment, table, text};
use sr_runtime::{AuditRecord, ErrorCode, Verdict};

use super::Context;
use crate::layout::heading;
use crate::names::{Names, pseudonym};
use crate::web::{Problem, Response, link};

const PATH: &str = "/console/activity";
const FILTERS: [&str; 5] = ["person", "route", "verdict", "since", "until"];
const VERDICTS: [Verdict; 3] = [Verdict::Allow, Verdict::Ask, Verdict::Deny];
const PAGE_RECORDS: u32 = 50;

pub(crate) async fn list(cx: &Context) -> Result<Response, Problem> {
    let whose = if cx.is_auditor() { "Every call" } else { "Each of your calls" };
    let heading = heading(
        "Activity",
        &format!("{whose}, with what policy said. Arguments and results are not shown."),
    );
    let Some(records) = &cx.console().backend.records else {
        let advice =
            html! { "Add " code { "store: {}" } " to the configuration, and restart the gateway." };
        return Ok(cx.page("Activity", &html! { (heading) (empty("No activity is kept", advice)) }));
    };
    let (items, next) = page(cx, &**records, query(cx, &**records).await?).await?;
    let filters = FILTERS.map(|name| (name, cx.visit.query.get(name)));
    let is_filtered = filters.iter().any(|(_, value)| !value.is_empty());
    let older =
        next.map(|next| link(PATH, filters.into_iter().chain([("before", &*next.to_string())])));
    let decisions = decisions(cx, &items).await;
    let content = html! {
        (heading)
        (form(cx, is_filtered))
        @if !items.is_empty() {
            (decisions)
        } @else if is_filtered {
            (empty("No call matches", html! { "A route must be given whole, or end in " code { "*" } "." }))
        } @else {
            (empty("No calls yet", html! { "They appear here once an agent reads or writes through the gateway." }))
        }
        p.pages {
            @if !cx.visit.query.get("before").is_empty() { a href=(link(PATH, filters)) { "Latest" } }
            @if let Some(older) = older { a href=(older) rel="next" { "Older" } }
        }
    };
    Ok(cx.page("Activity", &content))
}

/// A page of what the person may see, and where the next begins. A short page, or a link to one
/// that is empty, would tell them that a route which they had guessed at exists.
async fn page(
    cx: &Context,
    records: &dyn RecordStore,
    mut query: RecordQuery,
) -> Result<(Vec<AuditRecord>, Option<Cursor>), Problem> {
    if cx.is_auditor() {
        let page = records.audit(&query).await?;
        return Ok((page.items, page.next));
    }
    query.limit = 4 * PAGE_RECORDS;
    // `to_last` finds the records up to the last one that is shown.
    let (mut shown, mut to_last) = (Vec::new(), query.clone());
    loop {
        let batch = records.audit(&query).await?;
        for (record, count) in batch.items.into_iter().zip(1..) {
            if !may_show(cx, record.refusal) {
                continue;
            }
            if shown.len() == PAGE_RECORDS as usize {
                return Ok((shown, records.audit(&to_last).await?.next));
            }
            shown.push(record);
            (to_last.before, to_last.limit) = (query.before, count);
        }
        if batch.next.is_none() {
            return Ok((shown, None));
        }
        query.before = batch.next;
    }
}

async fn query(cx: &Context, records: &dyn RecordStore) -> Result<RecordQuery, Problem> {
    let given = |name| Some(cx.visit.query.get(name)).filter(|value| !value.is_empty());
    let mut query = RecordQuery::latest(PAGE_RECORDS);
    query.principal = match given("person") {
        _ if !cx.is_auditor() => Some(cx.person().pseudonym()),
        Some(typed) if typed.len() == 16 && typed.bytes().all(|it| it.is_ascii_hexdigit()) => {
            Some(typed.to_owned())
        }
        Some(typed) => Some(records.pseudonym_of(typed).await?.unwrap_or_else(|| pseudonym(typed))),
        None => None,
    };
    query.route = given("route").map(str::to_owned);
    query.verdict = given("verdict").map(verdict).transpose()?;
    query.since_ms = given("since").map(milliseconds).transpose()?;
    query.until_ms = given("until").map(milliseconds).transpose()?;
    query.before = given("before").map(str::parse).transpose()?;
    Ok(query)
}

fn verdict(typed: &str) -> Result<Verdict, Problem> {
    let found = VERDICTS.into_iter().find(|verdict| verdict.as_str() == typed);
    found.ok_or_else(|| Problem::invalid("That is no verdict", "Choose allow, ask or deny."))
}

fn milliseconds(typed: &str) -> Result<u64, Problem> {
    let time = typed.parse::<DateTime>().and_then(|time| Offset::UTC.to_timestamp(time));
    let time =
        time.map_err(|_| Problem::invalid("That is no time", "Write it as 2030-01-31T09:00."))?;
    Ok(time.as_millisecond().try_into().unwrap_or(0))
}

fn form(cx: &Context, is_filtered: bool) -> Markup {
    let value = |name| cx.visit.query.get(name);
    html! {
        form.filters action=(PATH) role="search" {
            @if cx.is_auditor() {
                label { "Person" input name="person" value=(value("person")) placeholder="Anybody"; }
            }
            label { "Route" input name="route" value=(value("route")) placeholder="source.*"; }
            label { "Verdict" select name="verdict" {
                option value="" { "any" }
                @for name in VERDICTS.map(Verdict::as_str) {
                    option selected[value("verdict") == name] { (name) }
                }
            } }
            label.wide { "From (UTC)" input type="datetime-local" name="since" value=(value("since")); }
            label.wide { "Before (UTC)" input type="datetime-local" name="until" value=(value("until")); }
            div { button { "Filter" } @if is_filtered { a href=(PATH) { "Clear" } } }
        }
    }
}

/// Records tell a concealed route from one that does not exist, which its caller must not learn.
pub(super) fn may_show(cx: &Context, failure: Option<ErrorCode>) -> bool {
    failure != Some(ErrorCode::UnknownRoute) || cx.is_auditor()
}

/// A table of audit records.
pub(super) async fn decisions(cx: &Context, records: &[AuditRecord]) -> Markup {
    let people = records.iter().flat_map(|it| [it.principal.clone(), it.approver.clone()]);
    let names = Names::of(cx.console(), people.flatten().collect()).await;
    let rows = html! { @for record in records { (row(cx, record, &names)) } };
    table(&["Time (UTC)", "Person", "Route", "Verdict", "Decision"], rows)
}

fn row(cx: &Context, record: &AuditRecord, names: &Names) -> Markup {
    html! {
        tr {
            td { a href={ "/console/runs/" (record.run) } { (moment(record.at_ms)) } }
            td data-label="Person" {
                @match record.principal.as_deref() {
                    Some(who) if cx.is_auditor() => a.plain href=(link(PATH, [("person", who)])) { (names.by_pseudonym(who)) },
                    Some(who) => (names.by_pseudonym(who)),
                    None => span.quiet { "unnamed" },
                }
            }
            td data-label="Route" { code { (text(&record.route)) } }
            td data-label="Verdict" { (badge(record.decision.verdict().as_str())) }
            td.prose data-label="Decision" {
                @match (record.refusal, record.answered_at_ms) {
                    (None, None) => "Let through",
                    (None, Some(_)) => "Granted",
                    (Some(ErrorCode::ApprovalRequired), _) => "Held for approval",
                    (Some(ErrorCode::ApprovalDenied), _) => "Refused",
                    (Some(code), _) => { "Stopped with " code { (code) } }
                }
                @if let Some(approver) = &record.approver {
                    @if record.refusal.is_some_and(|it| it != ErrorCode::ApprovalDenied) { ", after an answer" }
                    " by " (names.by_pseudonym(approver))
                }
                @if let Some(comment) = &record.comment { ": " q { (text(comment)) } }
                @if record.decision.verdict() != Verdict::Allow {
                    br; small { (text(&record.decision.to_string())) }
                }
            }
        }
    }
}
