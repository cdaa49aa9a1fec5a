//! What is around every page.

use http::{Method, StatusCode};
use maud::{DOCTYPE, Markup, html};
use sr_report::html::text;

use crate::access::session::FORM_TOKEN;
use crate::pages::Context;
use crate::web::{self, Problem, Response, Visit, link};

const SECTIONS: [&str; 4] = ["Approvals", "Connections", "Activity", "Sources"];

impl Context {
    /// A page in one of the menu's sections.
    pub(crate) fn page(&self, section: &str, content: &Markup) -> Response {
        web::html(StatusCode::OK, document(Some(self), section, content))
    }

    /// The field without which no form is accepted.
    pub(crate) fn form_token(&self) -> Markup {
        html! { input type="hidden" name=(FORM_TOKEN) value=(self.session.form_token); }
    }
}

pub(crate) fn problem(cx: Option<&Context>, problem: &Problem) -> Response {
    let content = html! {
        div.lone {
            h1 { (problem.title) }
            p { (sentence(&problem.detail)) }
            p { a.button href="/console/" { "Back to the console" } }
        }
    };
    web::html(problem.status, document(cx, problem.title, &content))
}

pub(crate) fn signed_out(visit: &Visit) -> Response {
    let here = visit.head.uri.path_and_query().filter(|_| visit.head.method == Method::GET);
    let sign_in = link("/console/sign-in", here.map(|here| ("next", here.as_str())));
    let content = html! {
        div.lone {
            @if visit.console.is_local() {
                h1 { "This console is locked" }
                p { "Its link works once. Run " code { "schemarouter console" } " again for a new one." }
            } @else {
                h1 { "Sign in to the console" }
                p { "Approve calls, connect your accounts, and see what agents have done for you." }
                p { a #sign-in .button.primary href=(sign_in) { "Sign in" } }
            }
        }
    };
    web::html(StatusCode::UNAUTHORIZED, document(None, "Sign in", &content))
}

/// A page's title, and what it is for.
pub(crate) fn heading(title: &str, purpose: &str) -> Markup {
    html! { h1 { (title) } p.purpose { (purpose) } }
}

/// Says what the last form did.
pub(crate) fn notice(words: &str) -> Markup {
    html! { @if !words.is_empty() { p.notice role="status" { (words) } } }
}

/// A message in the style of errors, as a sentence. What it has in backticks is shown as code.
pub(crate) fn sentence(message: &str) -> Markup {
    let mut message = format!("{}.", message.trim_end_matches('.'));
    let starts_with_word =
        message.split(' ').next().is_some_and(|it| it.chars().all(char::is_alphabetic));
    if let Some(first) = message.get_mut(..1).filter(|_| starts_with_word) {
        first.make_ascii_uppercase();
    }
    html! {
        @for (index, piece) in message.split('`').enumerate() {
            @if index % 2 == 1 { code { (text(piece)) } } @else { (text(piece)) }
        }
    }
}

/// As in `1 call` and `2 calls`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn document(cx: Option<&Context>, title: &str, content: &Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · SchemaRouter" }
                link rel="icon" href="/console/icon.svg";
                link rel="stylesheet" href="/console/style.css";
            }
            body {
                a.skip href="#content" { "Skip to the content" }
                header { div {
                    span.brand { "SchemaRouter" }
                    @if let Some(cx) = cx { (menu(cx, title)) }
                } }
                main #content { (content) }
            }
        }
    }
}

fn menu(cx: &Context, current: &str) -> Markup {
    html! {
        nav aria-label="Sections" {
            @for section in SECTIONS {
                a href={ "/console/" (section.to_lowercase()) }
                    aria-current=[(section == current).then_some("page")] { (section) }
            }
        }
        form.account method="post" action="/console/sign-out" {
            span { (text(&cx.session.name)) }
            @if !cx.console().is_local() { (cx.form_token()) button { "Sign out" } }
        }
    }
}
