//! An operator's saved operations as endpoints.

use apollo_compiler::ast::{self, Definition, DirectiveList, OperationDefinition};
use apollo_compiler::collections::{HashMap, HashSet};
use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::parser::SourceSpan;
use apollo_compiler::validation::{Valid, WithErrors};
use apollo_compiler::{ExecutableDocument, Name, Node};
use serde_json::Value;
use sr_model::{Blocker, EndpointSpec, OutputSpec, text::shorten};
use sr_resolve::Meter;

use super::Routes;
use super::mirror::{Fault, result_schema};
use super::types::Types;
use crate::codes::{INVALID_OPERATION, SUBSCRIPTION};
use crate::keys::DECLARATION;

pub(super) fn endpoints(
    file: &ast::Document,
    types: &mut Types<'_>,
    routes: &mut Routes,
    meter: &Meter,
) -> Vec<EndpointSpec> {
    let fragments = file.definitions.iter().filter_map(Definition::as_fragment_definition);
    let fragments: HashMap<_, _> = fragments.map(|it| (&it.name, it)).collect();
    let (mut endpoints, mut names) = (Vec::new(), HashSet::default());
    for operation in file.definitions.iter().filter_map(Definition::as_operation_definition) {
        let (kind, at) = (operation.operation_type, operation.location());
        let Some(name) = operation.name.as_ref().filter(|name| names.insert(*name)) else {
            types.report.add(INVALID_OPERATION, "", at, "an operation needs a name of its own");
            continue;
        };
        let pointer = format!("/{name}");
        if kind.is_subscription() {
            types.report.add(SUBSCRIPTION, &pointer, at, "subscriptions are not run");
            continue;
        }
        let mut endpoint = routes.endpoint(name, kind, "saved");
        endpoint.description = comment_above(file, at).unwrap_or_default();
        let alone = with_its_fragments(file, operation, &fragments, meter);
        if meter.is_exhausted() {
            break;
        }
        if let Err((why, at)) = fill(&mut endpoint, &alone, types, meter) {
            let blocker = Blocker::new(INVALID_OPERATION, shorten(&why, 300));
            types.report.block(&mut endpoint, blocker, &pointer, at.or(operation.location()));
        }
        endpoints.push(endpoint);
    }
    endpoints
}

/// A document of its own for one operation, so that a fault costs no other.
fn with_its_fragments(
    file: &ast::Document,
    operation: &Node<OperationDefinition>,
    fragments: &HashMap<&Name, &Node<ast::FragmentDefinition>>,
    meter: &Meter,
) -> ast::Document {
    let definitions = vec![Definition::OperationDefinition(operation.clone())];
    let mut alone = ast::Document { sources: file.sources.clone(), definitions };
    let (mut pending, mut seen) = (Vec::from_iter(&operation.selection_set), HashSet::default());
    while let Some(selection) = pending.pop().filter(|_| meter.spend(1)) {
        match selection {
            ast::Selection::Field(field) => pending.extend(&field.selection_set),
            ast::Selection::InlineFragment(inline) => pending.extend(&inline.selection_set),
            ast::Selection::FragmentSpread(spread) => {
                let fragment = fragments.get(&spread.fragment_name);
                if let Some(&fragment) = fragment.filter(|it| seen.insert(&it.name)) {
                    alone.definitions.push(Definition::FragmentDefinition(fragment.clone()));
                    pending.extend(&fragment.selection_set);
                }
            }
        }
    }
    alone
}

fn fill(
    endpoint: &mut EndpointSpec,
    alone: &ast::Document,
    types: &mut Types<'_>,
    meter: &Meter,
) -> Result<(), Fault> {
    let schema = Valid::assume_valid_ref(types.schema);
    // In two steps, since an unknown field is dropped and would be reported as an empty selection.
    let built = alone.to_executable(schema).map_err(first_fault)?;
    let document = built.validate(schema).map_err(first_fault)?;
    for operation in document.operations.iter() {
        for variable in &operation.variables {
            let as_input = ast::InputValueDefinition {
                description: None,
                name: variable.name.clone(),
                ty: variable.ty.clone(),
                default_value: variable.default_value.clone(),
                directives: DirectiveList::new(),
            };
            let mut parameter = types.parameter("", &as_input);
            let declaration = variable.serialize().no_indent().to_string();
            parameter.wire.insert(DECLARATION.to_owned(), declaration.into());
            endpoint.parameters.push(parameter);
        }
        let result = result_schema(&document, operation, types, meter)?;
        endpoint.outputs.push(OutputSpec::new(Value::from(result)));
    }
    Ok(())
}

fn first_fault(failure: WithErrors<ExecutableDocument>) -> Fault {
    let first = failure.errors.iter().next();
    first.map(|it| (it.error.to_string(), it.error.location())).unwrap_or_default()
}

/// The `#` lines that stand right above an operation.
fn comment_above(file: &ast::Document, at: Option<SourceSpan>) -> Option<String> {
    let before = file.sources.get(&at?.file_id())?.source_text().get(..at?.offset())?;
    let lines = before.trim_end_matches([' ', '\t']).lines().rev();
    let mut lines: Vec<_> =
        lines.map_while(|it| Some(it.trim().strip_prefix('#')?.trim())).collect();
    lines.reverse();
    Some(lines.join(" "))
}
