//! Reads GraphQL's types back from the schemas that they were compiled to.

use serde_json::{Map, Value};
use sr_model::{Definitions, Result, Schema};

use super::{checked, damaged};
use crate::keys::ID_FORMAT;

/// An object type, an interface or a union.
#[derive(Clone, Copy)]
pub(super) struct Composite<'a> {
    pub(super) name: &'a str,
    pub(super) fields: &'a Map<String, Value>,
    definition: &'a Value,
}

impl<'a> Composite<'a> {
    /// The type of a field, inside any lists, unless it is a scalar or an enum.
    pub(super) fn of(field: &'a Value, definitions: &'a Definitions) -> Option<Self> {
        let named = lists(field).last()?;
        let definition = definitions.target(named).map_or(named, |target| &**target);
        let name = Schema::referenced_name(named).unwrap_or_default();
        Some(Self { name, fields: definition.get("properties")?.as_object()?, definition })
    }

    /// The object types of an interface or a union.
    pub(super) fn members(&self, definitions: &'a Definitions) -> Vec<Self> {
        let branches = self.definition.get("anyOf").and_then(Value::as_array).into_iter().flatten();
        branches.filter_map(|branch| Self::of(branch, definitions)).collect()
    }

    /// Whether its fields, or those of one of its object types, may be mutations themselves.
    pub(super) fn groups_mutations(&self, definitions: &'a Definitions) -> bool {
        self.members(definitions)
            .iter()
            .chain([self])
            .any(|it| it.definition.get(Schema::ACTIONS).is_some())
    }

    pub(super) fn has(&self, field: &str) -> bool {
        self.fields.contains_key(field)
    }
}

/// A schema, then that of its items, and so on.
pub(super) fn lists(schema: &Value) -> impl Iterator<Item = &Value> {
    std::iter::successors(Some(schema), |schema| schema.get("items"))
}

/// The arguments that a field declares, each with its schema and whether it is required.
pub(super) fn arguments(field: &Value) -> impl Iterator<Item = (&str, &Value, bool)> {
    let part = |keyword| Schema::arguments(field)?.get(keyword);
    let required = part("required").and_then(Value::as_array);
    let declared = part("properties").and_then(Value::as_object).into_iter().flatten();
    declared.map(move |(name, schema)| {
        (name.as_str(), schema, required.is_some_and(|all| all.iter().any(|it| it == name)))
    })
}

/// A type as GraphQL writes it, such as `[ID!]`.
pub(super) fn spell(schema: &Value) -> Result<String> {
    let declared = schema.get("type");
    let has = |kind: &str| match declared {
        Some(Value::Array(kinds)) => kinds.iter().any(|it| it == kind),
        other => other.is_some_and(|it| it == kind),
    };
    let referring = schema.pointer("/anyOf/0").unwrap_or(schema);
    let inner = match (schema.get("items"), Schema::referenced_name(referring)) {
        (Some(items), _) => format!("[{}]", spell(items)?),
        (None, Some(name)) => checked(name)?.to_owned(),
        _ if schema.get("format").is_some_and(|it| it == ID_FORMAT) => "ID".to_owned(),
        _ => {
            let scalars = [
                ("string", "String"),
                ("integer", "Int"),
                ("number", "Float"),
                ("boolean", "Boolean"),
            ];
            scalars.iter().find(|(kind, _)| has(kind)).ok_or_else(damaged)?.1.to_owned()
        }
    };
    let is_non_null = (declared.is_some() && !has("null")) || schema.get("not").is_some();
    Ok(if is_non_null { inner + "!" } else { inner })
}
