//! The page around the sections.

use sr_runtime::{Event, Fingerprint, Principal, Result, Router};

use crate::{catalogue, html::Html, problems, timeline};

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
        let mut body = Html::default();
        catalogue::render(&mut body, &inspection, &self.router.view(self.principal.clone()));
        problems::findings(&mut body, &inspection, &self.router.check());
        problems::drift(&mut body, &self.router.drift());
        timeline::render(&mut body, &self.runs);

        // Text in the body cannot contain the body's own hash.
        let nonce = Fingerprint::of("report", &body.as_str().into());
        let mut page = Html::default();
        page.markup("<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n")
            .markup("<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; ")
            .markup("base-uri 'none'; form-action 'none'; style-src 'unsafe-inline'; script-src 'nonce-")
            .text(nonce)
            .markup(concat!("'\">\n", include_str!("page/head.html")))
            .append(&body)
            .markup("</main><script nonce=\"")
            .text(nonce)
            .markup(concat!("\">\n", include_str!("page/search.js"), "</script></body></html>\n"));
        Ok(page.as_str().to_owned())
    }
}
