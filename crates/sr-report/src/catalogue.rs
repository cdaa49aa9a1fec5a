//! Every route, with what it does and what policy says.

use sr_model::text::shorten;
use sr_runtime::{EndpointReport, Inspection, View};

use crate::html::Html;

const LONGEST_SUMMARY: usize = 240;

pub(crate) fn render(html: &mut Html, inspection: &Inspection, view: &View) {
    html.markup("<h2 id=\"catalogue\">Catalogue</h2>\n");
    if let Some(principal) = view.principal() {
        html.element("p", format_args!("Verdicts are for {}.", principal.subject()));
    }
    html.markup("<p><input type=\"search\" aria-label=\"Search the catalogue\" ").markup(
        "placeholder=\"Search routes, paths, effects and verdicts\"> <output></output></p>\n",
    );
    for tool in &inspection.tools {
        html.markup("<h3>").text(&tool.name).markup(" ");
        html.element("small", format_args!("{}, fingerprint {:.12}", tool.kind, tool.fingerprint));
        html.markup("</h3>").table(&["Route", "Effect", "Verdict", "State", "Summary"], |html| {
            tool.endpoints.iter().for_each(|endpoint| row(html, endpoint, view));
        });
    }
}

fn row(html: &mut Html, endpoint: &EndpointReport, view: &View) {
    html.markup("<tr class=\"route\"><td>").element("code", &endpoint.route);
    if let (Some(method), Some(path)) = (&endpoint.method, &endpoint.path) {
        html.markup("<br> ").element("small", format_args!("{method} {path}"));
    }
    html.markup("</td>").badge(endpoint.effect);
    let Ok(route) = view.route(&endpoint.route) else {
        html.badge("concealed").markup("<td></td><td></td></tr>\n");
        return;
    };
    let state = if route.is_suspended() { "suspended" } else { endpoint.state() };
    let spec = route.endpoint();
    let about = if spec.summary.is_empty() { &spec.description } else { &spec.summary };
    html.badge(route.decision().verdict().as_str()).element("td", state);
    html.element("td", shorten(about, LONGEST_SUMMARY)).markup("</tr>\n");
}
