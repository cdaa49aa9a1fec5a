//! The fields of the root types as endpoints.

use apollo_compiler::Name;
use apollo_compiler::ast::{FieldDefinition, OperationType};
use apollo_compiler::collections::{HashMap, HashSet};
use serde_json::{Value, json};
use sr_model::{Blocker, EndpointSpec, Location, OutputSpec, ParameterSpec};

use super::Routes;
use super::types::{Types, description, fields_of, in_lists, json_type, keywords};
use crate::codes;
use crate::keys::TYPENAME;

const FIELD_ARGUMENTS: &str = "field_arguments";

pub(super) fn endpoints(types: &mut Types<'_>, routes: &mut Routes) -> Vec<EndpointSpec> {
    let (schema, with_arguments) = (types.schema, leading_to_arguments(types));
    let mut endpoints = Vec::new();
    for kind in [OperationType::Query, OperationType::Mutation, OperationType::Subscription] {
        let root = schema.root_operation(kind).and_then(|name| schema.get_object(name));
        let Some(root) = root else { continue };
        for (name, field) in root.fields.iter().filter(|(name, _)| !name.starts_with("__")) {
            let pointer = format!("/{}/{name}", root.name);
            if kind.is_subscription() {
                let message = format!("`{name}` is a subscription; those are not run");
                types.report.add(codes::SUBSCRIPTION, &pointer, name.location(), message);
                continue;
            }
            let mut endpoint = routes.endpoint(name, kind, "mutation");
            fill(&mut endpoint, field, &pointer, types);
            if with_arguments.contains(field.ty.inner_named_type()) {
                add_field_arguments(&mut endpoint);
            }
            endpoints.push(endpoint);
        }
    }
    endpoints
}

fn fill(
    endpoint: &mut EndpointSpec,
    field: &FieldDefinition,
    pointer: &str,
    types: &mut Types<'_>,
) {
    endpoint.description = description(field.description.as_ref(), &field.directives);
    endpoint.deprecated = field.directives.has("deprecated");
    let mut names = HashSet::default();
    let arguments = field.arguments.iter().filter(|argument| names.insert(&argument.name));
    endpoint.parameters = arguments.map(|argument| types.parameter(pointer, argument)).collect();

    let (target, at) = (field.ty.inner_named_type(), field.name.location());
    let output = if types.is_root(target) {
        let message = format!("`{}` leads to `{target}`, so it has no fields", field.name);
        types.report.add(codes::LEADS_TO_ROOT, pointer, at, message);
        let only_its_name = json!({TYPENAME: {"type": "string"}});
        Some(in_lists(&field.ty, |ty| {
            keywords([("type", json_type(ty, &["object"])), ("properties", only_its_name)])
        }))
    } else {
        types.output(&field.ty)
    };
    match output {
        Some(schema) => endpoint.outputs.push(OutputSpec::new(Value::from(schema))),
        None => {
            let message = format!("it returns `{target}`, which is no output type");
            types.report.block(endpoint, Blocker::new(codes::INVALID_SCHEMA, message), pointer, at);
        }
    }
}

fn add_field_arguments(endpoint: &mut EndpointSpec) {
    for clashing in endpoint.parameters.iter_mut().filter(|it| it.name == FIELD_ARGUMENTS) {
        clashing.name = format!("argument-{FIELD_ARGUMENTS}");
    }
    let schema = json!({"type": "object", "additionalProperties": {"type": "object"}});
    let mut parameter = ParameterSpec::new(FIELD_ARGUMENTS, Location::FieldArguments, schema);
    parameter.description =
        r#"The arguments of output fields, by field id: {"FIELD": {"first": 10}}"#.to_owned();
    endpoint.parameters.push(parameter);
}

/// The types from which a field that takes arguments can be reached.
fn leading_to_arguments(types: &Types<'_>) -> HashSet<Name> {
    let (mut holders, mut pending) = (HashMap::<Name, Vec<&Name>>::default(), Vec::new());
    for (name, ty) in types.schema.types.iter().filter(|(name, _)| !types.is_root(name)) {
        let fields = || fields_of(ty).into_iter().flat_map(|fields| fields.values());
        pending.extend(fields().any(|field| !field.arguments.is_empty()).then_some(name));
        let targets = fields().map(|field| field.ty.inner_named_type().clone());
        for target in targets.chain(types.possible_types(name)) {
            holders.entry(target).or_default().push(name);
        }
    }
    let mut found = HashSet::default();
    while let Some(name) = pending.pop() {
        if found.insert(name.clone()) {
            pending.extend(holders.get(name).into_iter().flatten());
        }
    }
    found
}
