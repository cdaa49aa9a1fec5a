//! What needs the operator's attention.

use sr_model::Finding;
use sr_runtime::{Drift, Inspection};

use crate::html::Html;

pub(crate) fn findings(html: &mut Html, inspection: &Inspection, of_configuration: &[Finding]) {
    html.markup("<h2 id=\"findings\">Findings</h2>\n");
    let of_tools =
        inspection.tools.iter().map(|tool| (tool.name.as_str(), tool.findings.as_slice()));
    let mut groups: Vec<_> =
        [("Configuration", of_configuration)].into_iter().chain(of_tools).collect();
    groups.retain(|(_, findings)| !findings.is_empty());
    if groups.is_empty() {
        html.element("p", "There are none.");
    }
    for (name, findings) in groups {
        html.markup("<details>").element("summary", format_args!("{name} ({})", findings.len()));
        html.table(&["Code", "Place", "Message"], |html| {
            for finding in findings {
                html.markup("<tr>").element("td", &finding.code).element("td", finding.place());
                html.element("td", &finding.message).markup("</tr>\n");
            }
        });
        html.markup("</details>\n");
    }
}

pub(crate) fn drift(html: &mut Html, pending: &[Drift]) {
    html.markup("<h2 id=\"drift\">Pending drift</h2>\n");
    if pending.is_empty() {
        html.element("p", "No change waits to be accepted.");
    }
    for drift in pending {
        html.element("h3", &drift.tool).markup("<p>");
        html.element(
            "code",
            format_args!("schemarouter accept {} {}", drift.tool, drift.candidate),
        );
        html.markup("</p>").table(&["Severity", "Path", "Change"], |html| {
            for change in drift.diff.changes() {
                html.markup("<tr>").badge(change.severity).element("td", &change.path);
                html.element("td", &change.message).markup("</tr>\n");
            }
        });
    }
}
