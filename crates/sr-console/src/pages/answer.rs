//! Granting and refusing.

use std::collections::BTreeSet;

use sr_ports::stores::{Answer, ParkedCall, SignedAnswer};

use super::Context;
use crate::access::rights::Standing;
use crate::layout::counted;
use crate::names::remember_subject;
use crate::web::{Fields, Problem, Response, link, see_other};

pub(crate) async fn answer(cx: &Context) -> Result<Response, Problem> {
    let form = &cx.visit.form;
    let (answer, done) = match form.get("answer") {
        "grant" => (Answer::Granted, "granted"),
        "refuse" => (Answer::Refused, "refused"),
        _ => return Err(Problem::invalid("Nothing was answered", "Choose Grant or Refuse.")),
    };
    let ids: BTreeSet<_> = form.all("id").collect();
    let is_named = |(call, _): &(ParkedCall, Standing)| ids.contains(call.id.as_str());
    let calls: Vec<_> = cx.waiting(|all| all.into_iter().filter(is_named).collect()).await?;
    if calls.iter().any(|(_, standing)| *standing != Standing::Approver) {
        let why = "You cannot approve your own call.";
        return Err(Problem::forbidden("Nothing was answered", why));
    }

    let signed = SignedAnswer::new(answer, Some(cx.person().subject().to_owned()));
    let signed = signed.with_comment(form.get("comment"));
    let mut count = 0;
    for (call, _) in &calls {
        if cx.visit.toolbox.approvals().sign(&call.id, signed.clone()).await? {
            let approver = cx.person().pseudonym();
            tracing::info!(approval_id = call.id, approver, answer = done, "call answered");
            count += 1;
        }
    }
    let callers: BTreeSet<_> = calls.iter().filter_map(|(it, _)| it.subject.as_deref()).collect();
    for subject in callers {
        remember_subject(cx.console(), subject).await;
    }
    let (count, missed) = (count.to_string(), ids.len().saturating_sub(count).to_string());
    Ok(see_other(&link("/console/approvals", [(done, &*count), ("missed", &*missed)]), []))
}

/// What [`answer`] did, from the numbers in the address that it leads to.
pub(super) fn outcome(query: &Fields) -> String {
    let sentences = [
        ("granted", "Granted ", "."),
        ("refused", "Refused ", "."),
        (
            "missed",
            "Skipped ",
            " that had expired, was answered already, or is not yours to answer.",
        ),
    ];
    let told = sentences.into_iter().filter(|(field, ..)| query.number(field) > 0);
    let told = told
        .map(|(field, start, end)| [start, &counted(query.number(field), "call"), end].concat());
    told.collect::<Vec<_>>().join(" ")
}
