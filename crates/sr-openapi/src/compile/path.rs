//! Makes a path template and its parameters agree, mending the slips that real documents have.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::json;
use sr_model::{Blocker, Location, ParameterSpec, Style};

use super::draft::{Operation, Parameter};
use crate::codes;
use crate::layout::Layout;
use crate::template::{Piece, is_dot_segment, pieces};

/// `template` is the `written` path after the lenient reading. With `may_span`, the variables that
/// the document marks keep the slashes of their values.
pub(super) fn reconcile(written: &str, template: &str, may_span: bool, operation: &mut Operation) {
    let (mut repairs, mut marked) = (Vec::new(), HashSet::new());
    let template = mend(template, &names_in(operation, Location::Path), &mut repairs, &mut marked);
    let (path, query) = template.split_once('?').unwrap_or((&template, ""));
    let query = literal_query(query, operation, &mut repairs);
    let target = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
    match_variables(&target, operation, &mut repairs);

    if may_span {
        let in_path = operation.parameters.iter().filter(|it| it.spec.location == Location::Path);
        let spanning = in_path.filter(|it| it.spans_segments || marked.contains(&*it.spec.name));
        operation.spec.spanning_variables = spanning.map(|it| it.spec.name.clone()).collect();
        operation.spec.spanning_variables.sort();
    }

    let pointer = operation.pointer.clone();
    for repair in repairs {
        operation.note(codes::DOCUMENT_REPAIRED, &pointer, repair);
    }
    if path.split(['/', '\\']).any(is_dot_segment) {
        let message = "the path has a `.` or `..` segment, which could leave the base URL's path";
        operation.block(&pointer, Blocker::new(codes::INVALID_OPERATION, message));
    }
    operation.layout.target = Some(target).filter(|target| target != written);
}

fn names_in(operation: &Operation, location: Location) -> HashSet<String> {
    let there = operation.parameters.iter().filter(|parameter| parameter.spec.location == location);
    there.map(|parameter| parameter.spec.name.clone()).collect()
}

/// The template with a leading slash, and without a fragment or the operators of RFC 6570.
/// The variables that an operator marks as spanning segments go into `marked`.
fn mend<'t>(
    written: &'t str,
    declared: &HashSet<String>,
    repairs: &mut Vec<String>,
    marked: &mut HashSet<&'t str>,
) -> String {
    let mut template = String::with_capacity(written.len());
    if !written.starts_with('/') {
        repairs.push("the path does not start with `/`, and is read as if it did".to_owned());
        template.push('/');
    }
    for piece in pieces(written) {
        match piece {
            Piece::Literal(literal) => template.push_str(literal),
            Piece::Variable(name) if name.starts_with(['?', '&']) => {
                repairs.push(format!("`{{{name}}}` is left to the declared query parameters"));
            }
            Piece::Variable(name) => {
                let bare = name.trim_matches(['+', '*', ' ']);
                let is_decorated = !declared.contains(name) && declared.contains(bare);
                if is_decorated {
                    repairs.push(format!(
                        "`{{{name}}}` is read as `{{{bare}}}`, which spans segments only with \
                         `allow_reserved: true`"
                    ));
                }
                let kept = if is_decorated { bare } else { name };
                marked.extend((bare != name.trim()).then_some(kept));
                template.extend(["{", kept, "}"]);
            }
        }
    }
    if let Some(fragment) = template.find('#') {
        repairs.push("the path's `#fragment` is not sent".to_owned());
        template.truncate(fragment);
    }
    template
}

/// The pairs of a path's own query. `name={name}` yields to a declared query parameter; any other
/// pair is fixed, so that no argument can repeat its name with another value.
fn literal_query(query: &str, operation: &mut Operation, repairs: &mut Vec<String>) -> String {
    if query.is_empty() {
        return String::new();
    }
    repairs.push("the path has a `?query` of its own, which every call sends".to_owned());
    let declared = names_in(operation, Location::Query);
    let (mut kept, mut fixed) = (Vec::new(), IndexSet::new());
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let name = form_urlencoded::parse(pair.as_bytes()).next().unwrap_or_default().0;
        if !(declared.contains(&*name) && pair.ends_with('}')) {
            kept.push(pair);
            fixed.insert(name.into_owned());
        }
    }
    operation.parameters.retain(|Parameter { spec, .. }| {
        let is_fixed = spec.location == Location::Query && fixed.contains(&spec.name);
        repairs
            .extend(is_fixed.then(|| format!("the path fixes `{}`; it is no argument", spec.name)));
        !is_fixed
    });
    operation.layout.reserved.extend(fixed);
    kept.join("&")
}

fn match_variables(target: &str, operation: &mut Operation, repairs: &mut Vec<String>) {
    let variables = pieces(target).filter_map(|piece| match piece {
        Piece::Variable(name) => Some(name),
        Piece::Literal(_) => None,
    });
    let variables: IndexSet<_> = variables.collect();
    operation.parameters.retain(|Parameter { spec, .. }| {
        let is_unused = spec.location == Location::Path && !variables.contains(&*spec.name);
        repairs.extend(
            is_unused.then(|| format!("`{}` is not in the path; it is no argument", spec.name)),
        );
        !is_unused
    });
    let declared = names_in(operation, Location::Path);
    for name in variables.into_iter().filter(|name| !declared.contains(*name)) {
        repairs.push(format!("`{{{name}}}` is not declared, and is taken as a required string"));
        operation.parameters.push(Parameter {
            spec: ParameterSpec::new(name, Location::Path, json!({"type": "string"})).required(),
            pointer: operation.pointer.clone(),
            layout: Layout::styled(Style::Simple, false),
            content: None,
            spans_segments: false,
        });
    }
}
