//! The latest answers.

use maud::{Markup, html};
use sr_ports::stores::{Answer, ApprovalRecord};
use sr_report::html::{badge, moment, table, text};

use super::Context;
use crate::names::{Names, pseudonym};
use crate::web::Problem;

const SEARCHED: u32 = 500;
const SHOWN: usize = 20;

/// Those that concern the person: as caller, as approver or as auditor.
pub(super) async fn answered(cx: &Context) -> Result<Markup, Problem> {
    let me = Some(cx.person().subject());
    let mut records = cx.visit.toolbox.approvals().history(SEARCHED).await?;
    records.retain(|record| {
        people(record).contains(&me)
            || cx.is_auditor()
            || cx.console().rights.covers(cx.person(), &record.route)
    });
    records.truncate(SHOWN);
    let pseudonyms = records.iter().flat_map(people).flatten().map(pseudonym).collect();
    let names = Names::of(cx.console(), pseudonyms).await;
    let rows = html! { @for record in &records { (row(record, &names)) } };
    Ok(html! {
        @if !records.is_empty() {
            section #answered {
                h2 { "Recently answered" }
                (table(&["Time (UTC)", "Route", "For", "Answer", "Comment"], rows))
            }
        }
    })
}

fn people(record: &ApprovalRecord) -> [Option<&str>; 2] {
    [record.subject.as_deref(), record.signed.answered_by.as_deref()]
}

fn row(record: &ApprovalRecord, names: &Names) -> Markup {
    let [caller, approver] = people(record);
    html! {
        tr {
            td.quiet { @if let Some(at_ms) = record.signed.answered_at_ms { (moment(at_ms)) } }
            td { code { (text(&record.route)) } }
            td data-label="For" { (names.by_subject(caller)) }
            td data-label="Answer" {
                (badge(if record.signed.answer == Answer::Granted { "granted" } else { "refused" }))
                @if approver.is_some() { " by " (names.by_subject(approver)) }
            }
            td.prose { @if let Some(comment) = &record.signed.comment { (text(comment)) } }
        }
    }
}
