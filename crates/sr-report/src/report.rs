//! The page around the sections.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sr_runtime::{Event, Fingerprint, Principal, Result, Router};

use crate::catalogue::catalogue;
use crate::html::STYLE;
use crate::problems::{drift, findings};
use crate::timeline::runs;

/// What a page shows.
#[must_use]
pub struct Report<'a> {
    router: &'a Router,
    principal: Option<Principal>,
    runs: Vec<Vec<Event>>,
}

impl<'a> Report<'a> {
    /// A page about every tool of a router. It is for the operator: it lists routes that access
    /// rules conceal, and marks them.
    pub fn new(router: &'a Router) -> Self {
        Self { router, principal: None, runs: Vec::new() }
    }

    /// Shows the verdicts that this principal would get.
    pub fn principal(mut self, principal: impl Into<Option<Principal>>) -> Self {
        self.principal = principal.into();
        self
    }

    /// Adds one run's events to the end of the timeline.
    pub fn run(mut self, events: Vec<Event>) -> Self {
        self.runs.push(events);
        self
    }

    /// Renders the page. This compiles every validator, as [`Router::inspect`] does.
    pub fn to_html(&self) -> Result<String> {
        let inspection = self.router.inspect(None)?;
        let (view, waiting) = (self.router.view(self.principal.clone()), self.router.drift());
        let body = html! {
            h1 { "Report" }
            h2 #catalogue { "Catalogue" }
            (catalogue(&inspection, &view))
            h2 #findings { "Findings" }
            (findings(&inspection, &self.router.check()))
            h2 #drift { "Pending drift" }
            @if waiting.is_empty() { p.quiet { "No change waits to be accepted." } }
            @for change in &waiting { h3 { (change.tool) } (drift(change)) }
            h2 #runs { "Runs" }
            (runs(&self.runs))
        };
        Ok(page(&body).into_string())
    }
}

fn page(body: &Markup) -> Markup {
    // Text in the body cannot contain the body's own hash.
    let nonce = Fingerprint::of("report", &body.0.as_str().into());
    let policy = format!(
        "default-src 'none'; base-uri 'none'; form-action 'none'; \
         style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'"
    );
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "SchemaRouter report" }
                style nonce=(nonce) { (PreEscaped(STYLE)) }
            }
            body {
                header { div {
                    span.brand { "SchemaRouter" }
                    nav {
                        a href="#catalogue" { "Catalogue" }
                        a href="#findings" { "Findings" }
                        a href="#drift" { "Drift" }
                        a href="#runs" { "Runs" }
                    }
                } }
                main { (body) }
                script nonce=(nonce) { (PreEscaped(include_str!("page/search.js"))) }
            }
        }
    }
}
