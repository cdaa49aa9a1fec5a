//! The calls that wait for an answer.

use std::sync::Arc;

use bytes::Bytes;
use http::StatusCode;
use maud::{Markup, html};
use sr_ports::stores::ParkedCall;
use sr_report::html::empty;

use super::card::{Card, Size, answer_fields};
use super::{Context, answer, history};
use crate::access::rights::Standing;
use crate::layout::{counted, heading, notice};
use crate::names::{Names, pseudonym};
use crate::web::{Problem, Response, aside, response};

const PAGE_CALLS: usize = 50;

impl Context {
    /// Some of the unanswered calls that the person sees, oldest first. `choose` picks them
    /// while it is this request's turn to hold all of them.
    pub(super) async fn waiting<T>(
        &self,
        choose: impl FnOnce(Vec<(ParkedCall, Standing)>) -> T,
    ) -> Result<T, Problem> {
        let _turn = self.console().listings.acquire().await;
        let calls = self.visit.toolbox.approvals().list().await?.into_iter();
        let seen = calls.filter(|call| call.answer.is_none()).filter_map(|call| {
            let standing = self.console().rights.standing(self.person(), &call);
            (standing != Standing::Stranger).then_some((call, standing))
        });
        Ok(choose(seen.collect()))
    }
}

pub(crate) async fn list(cx: &Arc<Context>) -> Result<Response, Problem> {
    let from = cx.visit.query.number("from");
    let page = |all: Vec<_>| (all.len(), all.into_iter().skip(from).take(PAGE_CALLS).collect());
    let (total, calls): (usize, Vec<_>) = cx.waiting(page).await?;

    // The page's script asks again and again, and names the version that it has.
    let ids: String = calls.iter().map(|(call, _)| call.id.as_str()).collect();
    let version = blake3::hash(format!("{total} {ids}").as_bytes()).to_string();
    if cx.visit.query.get("known") == version {
        return Ok(response(StatusCode::NO_CONTENT, "text/plain", Bytes::new()));
    }
    let (is_empty, later) =
        (calls.is_empty(), total.saturating_sub(from).saturating_sub(PAGE_CALLS));
    let cards = cards(cx, calls, Size::InList).await?;
    let answered = history::answered(cx).await?;
    let content = html! {
        (heading("Approvals", "Calls that a rule has parked. A granted call runs once, when its caller repeats it."))
        (notice(&answer::outcome(&cx.visit.query)))
        p #live .notice.trouble role="status" hidden {}
        div #nothing hidden[!is_empty] { (nothing_waits(cx)) }
        div #waiting data-version=(version) data-count=(total) { (cards) }
        form #several method="post" action="/console/approvals" {
            (answer_fields(cx, " selected"))
        }
        div #after {
            p.pages {
                @if from > 0 { a href="/console/approvals" { "Oldest calls" } }
                @if later > 0 { a href={ "?from=" (from + PAGE_CALLS) } { (counted(later, "later call")) } }
            }
            (answered)
        }
        script src="/console/live.js" {}
    };
    Ok(cx.page("Approvals", &content))
}

/// One call, whatever its size.
pub(crate) async fn one(cx: &Arc<Context>, id: &str) -> Result<Response, Problem> {
    let calls: Vec<_> =
        cx.waiting(|all| all.into_iter().filter(|(call, _)| call.id == id).collect()).await?;
    if calls.is_empty() {
        let why = "It was answered, has expired, or is somebody else's to answer.";
        return Err(Problem::not_found("This call is not waiting for you", why));
    }
    let card = cards(cx, calls, Size::Whole).await?;
    let content = html! {
        (heading("Approval", "A granted call runs once, when its caller repeats it."))
        (card)
    };
    Ok(cx.page("Approvals", &content))
}

async fn cards(
    cx: &Arc<Context>,
    calls: Vec<(ParkedCall, Standing)>,
    size: Size,
) -> Result<Markup, Problem> {
    let callers = calls.iter().filter_map(|(call, _)| call.subject.as_deref()).map(pseudonym);
    let names = Names::of(cx.console(), callers.collect()).await;
    let (_turn, cx) = (cx.console().listings.acquire().await, Arc::clone(cx));
    aside(move || {
        html! {
            @for (call, standing) in &calls {
                (Card { cx: &cx, names: &names, call, standing: *standing, size })
            }
        }
    })
    .await
}

fn nothing_waits(cx: &Context) -> Markup {
    let advice = match cx.console().rights.is_approver(cx.person()) {
        true => {
            html! { "A call appears here as soon as an " code { "ask" } " rule parks it." }
        }
        false => html! {
            "Your own calls appear here while they wait. To answer those of others, you must be among "
            code { "console.approvers" } "."
        },
    };
    empty("Nothing is waiting", advice)
}
