//! How the sources and the stores stand.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures::future::join_all;
use maud::{Markup, html};
use sr_model::Error;
use sr_report::html::{badge, drift, empty};
use sr_runtime::Router;

use super::Context;
use crate::layout::{counted, heading, sentence};
use crate::web::{Problem, Response, aside, explained};

/// Only auditors see every source, and the reasons: those may name what access rules conceal.
pub(crate) async fn list(cx: &Arc<Context>) -> Result<Response, Problem> {
    let (visible, is_auditor) = (cx.visible_sources().await?, cx.is_auditor());
    let router = cx.visit.toolbox.router().clone();
    let mut names: BTreeSet<_> = visible.keys().cloned().collect();
    let mut stores = Vec::new();
    if is_auditor {
        let backend = &cx.console().backend;
        names.extend(backend.sources.iter().cloned());
        names.extend(router.tools().iter().map(|tool| tool.name().to_owned()));
        let checks = join_all(backend.checks.iter().map(|(_, store)| store.check())).await;
        stores.extend(backend.checks.iter().map(|(name, _)| *name).zip(checks));
    }
    let is_empty = names.is_empty();
    let cards = aside(move || {
        html! {
            @for name in &names {
                (card(&router, name, visible.get(name).copied().filter(|_| !is_auditor)))
            }
        }
    });
    let cards = cards.await?;
    let content = html! {
        (heading("Sources", "The services behind this gateway, and changes to them that wait to be accepted."))
        @if is_empty && is_auditor {
            (empty("There are no sources", html! { code { "schemarouter add NAME URL" } " adds one." }))
        } @else if is_empty {
            (empty("No source is open to you", html! { "None is working, or no access rule shows one to you." }))
        }
        (cards)
        @if !stores.is_empty() { h2 { "Stores" } }
        @for (name, check) in &stores {
            article.card {
                header { h2 { (name) } (badge(if check.is_ok() { "healthy" } else { "failed" })) }
                @if let Err(error) = check { (reason(error)) }
            }
        }
    };
    Ok(cx.page("Sources", &content))
}

/// `visible` is the number of its routes that somebody sees who is not an auditor.
fn card(router: &Router, name: &str, visible: Option<usize>) -> Markup {
    let own = |errors: Vec<(String, Error)>| errors.into_iter().find(|(it, _)| it == name);
    let (tool, failure, unread) =
        (router.tool(name).ok(), own(router.failures()), own(router.unread()));
    let change = router.drift().into_iter().find(|it| it.tool == name);
    let (state, meaning) = match (&tool, &failure, &unread, &change) {
        (None, Some(_), ..) => {
            ("failed", "Its calls fail until it can be imported. The gateway keeps trying.")
        }
        (None, None, ..) => ("importing", ""),
        (_, _, Some(_), _) => {
            ("unreadable", "Its document cannot be read, so it runs from its known contract.")
        }
        (_, _, _, Some(_)) => (
            "changed",
            "Its document has changed. The earlier contract stays in force until the change is accepted.",
        ),
        _ => ("healthy", ""),
    };
    html! {
        article.card id={ "source-" (name) } {
            header {
                h2 { (name) }
                (badge(state))
                @if let Some(tool) = &tool {
                    small.end { (tool.kind()) ", " (counted(visible.unwrap_or(tool.endpoints().len()), "route")) }
                }
            }
            @if !meaning.is_empty() { p.quiet { (meaning) } }
            @if visible.is_none() {
                @if let Some((_, error)) = failure.as_ref().or(unread.as_ref()) { (reason(error)) }
                @if let Some(change) = &change { (drift(change)) }
            }
        }
    }
}

fn reason(error: &Error) -> Markup {
    html! { p { (sentence(&explained(error))) " " small { code { (error.code()) } } } }
}
