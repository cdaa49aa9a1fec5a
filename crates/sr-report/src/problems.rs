//! What needs the operator's attention.

use maud::{Markup, html};
use sr_model::Finding;
use sr_runtime::{Change, Drift, Inspection};

use crate::html::{badge, table, text};

const MOST_CHANGES: usize = 500;
const MOST_ROUTES: usize = 3;

pub(crate) fn findings(inspection: &Inspection, of_configuration: &[Finding]) -> Markup {
    let of_tools =
        inspection.tools.iter().map(|tool| (tool.name.as_str(), tool.findings.as_slice()));
    let mut groups: Vec<_> =
        [("Configuration", of_configuration)].into_iter().chain(of_tools).collect();
    groups.retain(|(_, findings)| !findings.is_empty());
    html! {
        @if groups.is_empty() { p.quiet { "There are none." } }
        @for (name, findings) in groups {
            details {
                summary { (name) " (" (findings.len()) ")" }
                (table(&["Code", "Place", "Message"], html! {
                    @for finding in findings {
                        tr {
                            td { code { (finding.code) } }
                            td { (text(&finding.place().to_string())) }
                            td { (text(&finding.message)) }
                        }
                    }
                }))
            }
        }
    }
}

/// A change that waits, gravest first, and the command that accepts it.
pub fn drift(drift: &Drift) -> Markup {
    let changes = drift.diff.changes();
    html! {
        (table(&["Severity", "Change", "Affects"], html! {
            @for change in changes.iter().take(MOST_CHANGES) { (row(change)) }
        }))
        @if changes.len() > MOST_CHANGES {
            p { code { "schemarouter diff" } " lists " (changes.len() - MOST_CHANGES) " more." }
        }
        @if !drift.suspended.is_empty() {
            p { "Refused until then: " (text(&drift.suspended.join(", "))) "." }
        }
        p.quiet { "To accept all of it, run this where the lock file is:" }
        pre { "schemarouter accept " (drift.tool) " " (drift.candidate) }
    }
}

fn row(change: &Change) -> Markup {
    let steps = change.path.split('/').skip(1).map(|it| it.replace("~1", "/").replace("~0", "~"));
    html! {
        tr {
            td { (badge(change.severity)) }
            td {
                code { (text(&steps.collect::<Vec<_>>().join(" › "))) }
                br;
                (text(&change.message))
            }
            td data-label="Affects" {
                @for route in change.routes.iter().take(MOST_ROUTES) { code { (text(route)) } br; }
                @if change.routes.len() > MOST_ROUTES {
                    small { "and " (change.routes.len() - MOST_ROUTES) " more" }
                }
            }
        }
    }
}
