//! Every route, with what it does and what policy says.

use maud::{Markup, html};
use sr_model::text::shorten;
use sr_runtime::{EndpointReport, Inspection, View};

use crate::html::{badge, table, text};

const LONGEST_SUMMARY: usize = 240;

pub(crate) fn catalogue(inspection: &Inspection, view: &View) -> Markup {
    html! {
        @if let Some(principal) = view.principal() {
            p { "Verdicts are for " (text(principal.subject())) "." }
        }
        p.search {
            input type="search" aria-label="Search the catalogue"
                placeholder="Search routes, paths, effects and verdicts";
            output {}
        }
        @for tool in &inspection.tools {
            h3 {
                (tool.name) " "
                small { (format!("{}, fingerprint {:.12}", tool.kind, tool.fingerprint)) }
            }
            (table(&["Route", "Effect", "Verdict", "State", "Summary"], html! {
                @for endpoint in &tool.endpoints { (row(endpoint, view)) }
            }))
        }
    }
}

fn row(endpoint: &EndpointReport, view: &View) -> Markup {
    html! {
        tr.route {
            td {
                code { (text(&endpoint.route)) }
                @if let (Some(method), Some(path)) = (&endpoint.method, &endpoint.path) {
                    br; " " small { (text(&format!("{method} {path}"))) }
                }
            }
            td data-label="Effect" { (badge(endpoint.effect)) }
            @if let Ok(route) = view.route(&endpoint.route) {
                @let spec = route.endpoint();
                @let about = if spec.summary.is_empty() { &spec.description } else { &spec.summary };
                td data-label="Verdict" { (badge(route.decision().verdict().as_str())) }
                td data-label="State" {
                    @if route.is_suspended() { "suspended" } @else { (endpoint.state()) }
                }
                td { (text(&shorten(about, LONGEST_SUMMARY))) }
            } @else {
                td data-label="Verdict" { (badge("concealed")) }
                td {}
                td {}
            }
        }
    }
}
