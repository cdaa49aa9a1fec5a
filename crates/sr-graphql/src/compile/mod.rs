//! A schema to a contract: root fields and saved operations are endpoints, and types definitions.

mod groups;
mod inputs;
mod mirror;
mod report;
mod roots;
mod saved;
mod types;

use std::collections::HashSet;

use apollo_compiler::ast::{self, Definition, OperationType};
use apollo_compiler::diagnostic::ToCliReport;
use apollo_compiler::{Schema, name};
use sr_model::{Compiled, Effect, EndpointSpec, Error, ErrorCode, Limits, Result};
use sr_model::{ToolDraft, ToolSpec};
use sr_resolve::Meter;

use self::report::Report;
use self::types::Types;
use crate::{KIND, SchemaDocument, codes, keys};

pub(crate) fn compile(name: &str, document: &SchemaDocument, limits: &Limits) -> Result<Compiled> {
    let mut report = Report::new(name, document);
    let schema = assemble(&document.schema, &mut report);
    let mut draft = ToolDraft::new(name, KIND);
    draft.description = schema.schema_definition.description.as_deref().unwrap_or_default().into();

    let (mut types, mut routes) = (Types::new(&schema, report), Routes::default());
    draft.endpoints = roots::endpoints(&mut types, &mut routes);
    if draft.endpoints.is_empty() {
        let message = format!("{}: the schema has no queries and no mutations", document.name);
        return Err(Error::new(ErrorCode::InvalidDocument, message).with_help(
            "a source needs the service's schema; a file of operations goes in `operations_file`",
        ));
    }
    if let Some((_, operations)) = &document.operations {
        let meter = Meter::new(limits.max_compile_steps);
        draft.endpoints.extend(saved::endpoints(operations, &mut types, &mut routes, &meter));
        meter.check()?;
    }
    draft.definitions = types.definitions();
    Ok(Compiled::new(ToolSpec::new(draft)?, types.report.into_findings()))
}

/// Joins definitions and extensions. Published schemas often break rules that no query depends on,
/// so the schema is not validated: what cannot be used is reported where it is met.
fn assemble(document: &ast::Document, report: &mut Report<'_>) -> Schema {
    let builder = Schema::builder().adopt_orphan_extensions().ignore_builtin_redefinitions();
    let mut schema = builder.add_ast(document).build().unwrap_or_else(|failure| {
        for fault in failure.errors.iter() {
            let message = format!("{}; this is ignored", fault.error);
            report.add(codes::INVALID_SCHEMA, "", fault.error.location(), message);
        }
        failure.partial
    });
    // `extend schema` alone adds to the roots that go by their usual names.
    if !document.definitions.iter().any(|it| matches!(it, Definition::SchemaDefinition(_))) {
        let usual = [name!("Query"), name!("Mutation"), name!("Subscription")];
        let usual = usual.map(|name| schema.get_object(&name).is_some().then(|| name.into()));
        let roots = schema.schema_definition.make_mut();
        let slots = [&mut roots.query, &mut roots.mutation, &mut roots.subscription];
        for (root, usual) in slots.into_iter().zip(usual) {
            *root = root.take().or(usual);
        }
    }
    schema
}

/// The names that endpoints have taken.
#[derive(Default)]
struct Routes(HashSet<String>);

impl Routes {
    /// An endpoint under its own name or, if that is taken, with `suffix`.
    fn endpoint(&mut self, name: &str, kind: OperationType, suffix: &str) -> EndpointSpec {
        let effect = if kind.is_query() { Effect::ReadOnly } else { Effect::Mutating };
        let mut endpoint = EndpointSpec::new(name, effect);
        // No GraphQL name has a dash, so this takes no name that comes later.
        if !self.0.insert(name.to_owned()) {
            endpoint.name = format!("{name}-{suffix}");
        }
        endpoint.sends_selection = true;
        endpoint.wire.insert(keys::OPERATION.to_owned(), kind.name().into());
        endpoint
    }
}
