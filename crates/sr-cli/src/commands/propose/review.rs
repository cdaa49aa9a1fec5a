//! A proposal, laid out for the person who will approve it.

use std::iter::once;

use schemarouter::proposals::{DraftEndpoint, Proposal};

use crate::console;

pub(super) fn text(proposal: &Proposal, file: &str) -> String {
    let mut parts = Vec::new();
    if !proposal.endpoints().is_empty() {
        let rows = proposal.endpoints().iter().flat_map(rows);
        parts.push(console::table(["item", "read as", "the page says"], rows));
    }
    if !proposal.rejected().is_empty() {
        let rows = proposal.rejected().iter().map(|r| [r.item.clone(), r.reason.to_string()]);
        parts.push(console::table(["left out", "because"], rows));
    }
    parts.push(format!("{}. {}", proposal.grounding(), next_step(proposal, file)));
    parts.join("\n\n")
}

fn rows(endpoint: &DraftEndpoint) -> impl Iterator<Item = [String; 3]> {
    let typed = |role: String, json_type: &Option<String>| match json_type {
        Some(json_type) => format!("{role}, {json_type}"),
        None => role,
    };
    let parameters = endpoint.parameters.iter().map(move |p| {
        let role = format!("{}{}", if p.required { "required " } else { "" }, p.place);
        [format!("- {}", p.name), typed(role, &p.json_type), p.quote.clone()]
    });
    let fields = endpoint.fields.iter().map(move |f| {
        [format!("- {}", f.name), typed("field".to_owned(), &f.json_type), f.quote.clone()]
    });
    let effect = if endpoint.writes() { "WRITES" } else { "reads" };
    once([endpoint.to_string(), effect.to_owned(), endpoint.quote.clone()])
        .chain(parameters)
        .chain(fields)
}

fn next_step(proposal: &Proposal, file: &str) -> String {
    if !proposal.grounding().is_enough() {
        return format!("That is too little to approve. The draft is in {file}.");
    }
    let writes = proposal.endpoints().iter().any(DraftEndpoint::writes);
    format!(
        "Nothing can run until you approve it:\n  \
         schemarouter propose --approve {file} --base-url URL{}",
        if writes { " [--with-writes | --without-writes]" } else { "" }
    )
}
