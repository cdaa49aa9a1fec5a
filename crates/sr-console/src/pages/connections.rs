//! A person's own accounts at the sources.

use std::sync::Arc;

use futures::future::join_all;
use maud::{Markup, html};
use sr_login::{Login, Status};
use sr_model::Result;
use sr_report::html::{badge, empty, text};

use super::Context;
use crate::layout::{heading, notice, sentence};
use crate::web::{Problem, Response};

const PURPOSE: &str = "Calls to these sources are made with your own account.";

/// A source that access rules conceal is listed only while the person has a connection to it.
pub(crate) async fn list(cx: &Arc<Context>) -> Result<Response, Problem> {
    let visible = cx.visible_sources().await?;
    let logins: Vec<_> = cx.console().logins(cx.person().subject()).map(|(it, _)| it).collect();
    let statuses = join_all(logins.iter().map(Login::status)).await;
    let listed = logins.iter().zip(statuses).filter(|(login, status)| {
        cx.is_auditor() || visible.contains_key(login.source()) || matches!(status, Ok(Some(_)))
    });
    let cards: Vec<_> = listed.map(|(login, status)| card(cx, login, &status)).collect();
    let done = match cx.visit.query.get("done") {
        "connected" => "Your account is connected. Your agent can go on.",
        "disconnected" => "Your account is disconnected.",
        "forgotten" => {
            "The token is forgotten here, but the service has not revoked it. You can do that in its settings."
        }
        _ => "",
    };
    let content = html! {
        (heading("Connections", PURPOSE))
        (notice(done))
        @if cards.is_empty() {
            (empty("No source needs your account", html! {
                "A source appears here when its configuration has " code { "auth.login" } "."
            }))
        }
        @for card in cards { (card) }
    };
    Ok(cx.page("Connections", &content))
}

/// Where the link in a failed call leads.
pub(crate) async fn one(cx: &Context, source: &str) -> Result<Response, Problem> {
    let (login, _) = cx.linked_login(source, cx.visit.query.get("for"))?;
    let status = login.status().await;
    let content = html! {
        (heading("Connect your account", "Your agent needs it to make calls to this source as you."))
        (card(cx, &login, &status))
    };
    Ok(cx.page("Connections", &content))
}

fn card(cx: &Context, login: &Login, status: &Result<Option<Status>>) -> Markup {
    let source = login.source();
    let mark = cx.console().links.mark(source, cx.person());
    let form = |action: &str, button: Markup| {
        html! {
            form method="post" action={ "/console/" (action) "/" (source) } {
                (cx.form_token())
                input type="hidden" name="for" value=(mark);
                (button)
            }
        }
    };
    // The client is registered with that redirect, on which only the command listens.
    let needs_command = cx.console().is_local() && login.redirect_url().is_some();
    html! {
        article.card.row id={ "source-" (source) } {
            div {
                header {
                    h2 { (source) }
                    (badge(match status {
                        Ok(Some(_)) => "connected",
                        Ok(None) => "not connected",
                        Err(_) => "unreadable",
                    }))
                }
                p.quiet {
                    @match status {
                        Ok(Some(status)) => (connected(status)),
                        Ok(None) => "Calls to it fail until you connect an account.",
                        Err(error) => (sentence(error.message())),
                    }
                    @if needs_command { " To connect, run " code { "schemarouter login " (source) } "." }
                }
            }
            @match status {
                Ok(Some(_)) => {
                    @if !needs_command { (form("connect", html! { button { "Reconnect" } })) }
                    (form("disconnect", html! { button { "Disconnect" } }))
                }
                _ if needs_command => {}
                _ => (form("connect", html! { button.primary value=(source) { "Connect" } })),
            }
        }
    }
}

fn connected(status: &Status) -> Markup {
    html! {
        "Connected"
        @if let Some(account) = &status.account { " as " strong { (text(account)) } }
        " through " (text(&status.issuer))
        @if !status.scopes.is_empty() { ", for " (text(&status.scopes.join(", "))) }
        "."
    }
}
