//! Reads operations as their publisher meant them. [`sr_resolve`] does the same for schemas.
//!
//! Two rules have no function here, since they only leave a step out: a reply that is a dangling
//! reference blocks nothing, and a `readOnly` property is not refused.

use serde_json::{Value, json};
use sr_model::{Finding, Location, Slip, Style};
use sr_resolve::Node;

use super::draft::{Body, Operation, Parameter};
use super::reader::Reader;
use super::shapes::Shapes;
use crate::codes;

/// Azure's table for the operations that share a path and differ in their query.
pub(super) fn more_paths<'b>(reader: &mut Reader<'b>) -> Option<Node<'b>> {
    let table = reader.root.get("x-ms-paths").filter(|table| table.entries().next().is_some())?;
    let (code, message) = match reader.is_lenient {
        true => (sr_resolve::codes::LENIENT_READING, "`x-ms-paths` is read as part of `paths`"),
        false => (codes::SKIPPED, "the operations of `x-ms-paths` need `lenient: true`"),
    };
    reader.findings.push(Finding::new(code, table.pointer(), message));
    reader.is_lenient.then_some(table)
}

/// Reads `{id:[0-9]+}` and `{name=shelves/*}`, as routers write them, as `{id}` and `{name}`.
pub(super) fn without_patterns(path: &str, operation: &mut Operation) -> String {
    let (mut template, mut rest) = (String::new(), path);
    while let Some((before, opened)) = rest.split_once('{')
        && let Some((variable, after)) = up_to_closing_brace(opened)
    {
        let is_declared = operation.parameters.iter().any(|it| it.spec.name == variable);
        let patterned = variable.split_once([':', '=']).filter(|_| !is_declared);
        let patterned = patterned.filter(|(name, _)| !name.trim().is_empty());
        let name = match patterned.map(|(name, pattern)| (name.trim(), pattern.trim())) {
            Some((name, pattern))
                if operation.mends(
                    Slip::PathPattern,
                    format!("`{{{variable}}}` is read as `{{{name}}}`"),
                ) =>
            {
                let spans = matches!(pattern, ".*" | ".+" | "**" | "path")
                    || (pattern.contains('/') && !pattern.contains('['));
                let named = operation.parameters.iter_mut().filter(|it| it.spec.name == name);
                named.for_each(|parameter| parameter.spans_segments |= spans);
                name
            }
            _ => variable,
        };
        template.extend([before, "{", name, "}"]);
        rest = after;
    }
    template + rest
}

/// A pattern can hold braces of its own, as in `[0-9]{4}`.
fn up_to_closing_brace(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    text.split_once(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })
}

/// The rules that need to know what an operation's schemas describe.
pub(super) fn reread(operation: &mut Operation, shapes: Shapes<'_>, brackets: bool) {
    let mut parameters = std::mem::take(&mut operation.parameters);
    for parameter in parameters.iter_mut().filter(|it| !brackets && may_hold_lists(it, shapes)) {
        let message = format!("a list in `{}` is sent as repeated pairs", parameter.spec.name);
        parameter.layout.repeats_lists = operation.mends(Slip::ListInObject, message);
    }
    operation.parameters = parameters;

    let is_patch = operation.spec.http.as_ref().is_some_and(|route| route.method == "PATCH");
    let mut bodies = std::mem::take(&mut operation.bodies);
    for body in &mut bodies {
        if let Some(step) = json_patch_step(body, is_patch, shapes)
            && operation.mends(Slip::JsonPatch, "a JSON Patch is read as a list of operations")
        {
            body.schema = Some(json!({"type": "array", "items": step}).into());
        }
    }
    operation.bodies = bodies;
}

fn may_hold_lists(Parameter { spec, layout, .. }: &Parameter, shapes: Shapes<'_>) -> bool {
    let is_exploded = layout.style == Some(Style::Form) && layout.explode;
    if spec.location != Location::Query || !is_exploded || !shapes.kinds(&spec.schema).object {
        return false;
    }
    let members = shapes.possible_properties(&spec.schema);
    members.is_empty() || members.into_iter().any(|(_, member)| shapes.kinds(member).array)
}

/// The schema of one operation of a JSON Patch (RFC 6902) whose body is declared as an object.
fn json_patch_step(body: &Body, is_patch: bool, shapes: Shapes<'_>) -> Option<Value> {
    body.content.media.as_ref().filter(|media| media.essence() == "application/json-patch+json")?;
    let declared = body.schema.as_deref()?;
    let kinds = shapes.kinds(declared);
    if kinds.array || !kinds.object {
        return None;
    }
    let properties = shapes.properties(declared);
    if ["op", "path"].iter().all(|wanted| properties.iter().any(|(name, _)| name == wanted)) {
        return Some(declared.clone());
    }
    // ASP.NET lists this media type for every body, also where nothing is patched.
    is_patch.then(|| {
        json!({
            "type": "object",
            "required": ["op", "path"],
            "properties": {
                "op": {"enum": ["add", "remove", "replace", "move", "copy", "test"]},
                "path": {"type": "string"},
                "from": {"type": "string"},
                "value": {},
            },
        })
    })
}
