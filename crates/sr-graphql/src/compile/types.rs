//! GraphQL types as JSON Schemas.
//!
//! A definition says what a type's members or values are. Each use says whether it may be null or
//! is a list, so that a query can spell the type again. No output field is `required`, since a
//! result has only what was asked for.

use apollo_compiler::ast::{DirectiveList, FieldDefinition, Type};
use apollo_compiler::collections::{HashMap, IndexMap, IndexSet};
use apollo_compiler::schema::{Component, ExtendedType, Implementers};
use apollo_compiler::{Name, Node, Schema};
use serde_json::{Map, Value, json};
use sr_model::Definitions;

use super::groups;
use super::report::Report;
use crate::codes;
use crate::keys::{ID_FORMAT, TYPENAME};

pub(super) type Keywords = Map<String, Value>;
pub(super) type FieldMap = IndexMap<Name, Component<FieldDefinition>>;

pub(super) struct Types<'a> {
    pub(super) schema: &'a Schema,
    pub(super) report: Report<'a>,
    implementers: HashMap<Name, Implementers>,
    /// The types that have been referred to.
    used: IndexSet<Name>,
}

impl<'a> Types<'a> {
    pub(super) fn new(schema: &'a Schema, report: Report<'a>) -> Self {
        Self { schema, report, implementers: schema.implementers_map(), used: IndexSet::default() }
    }

    /// The schema of an output, unless its type is undefined or an input's.
    pub(super) fn output(&mut self, ty: &Type) -> Option<Keywords> {
        self.schema.is_output_type(ty).then(|| self.use_of(ty, false))
    }

    /// The schema of an input, unless its type is undefined or an output's.
    pub(super) fn input(&mut self, ty: &Type) -> Option<Keywords> {
        self.schema.is_input_type(ty).then(|| self.use_of(ty, true))
    }

    fn use_of(&mut self, ty: &Type, is_input: bool) -> Keywords {
        in_lists(ty, |ty| {
            let name = ty.inner_named_type();
            let scalar = |kind| keywords([("type", json_type(ty, &[kind]))]);
            match name.as_str() {
                "Boolean" => scalar("boolean"),
                "Float" => scalar("number"),
                "String" => scalar("string"),
                "Int" if is_input => keywords([
                    ("type", json_type(ty, &["integer"])),
                    ("minimum", i32::MIN.into()),
                    ("maximum", i32::MAX.into()),
                ]),
                "Int" => scalar("integer"),
                "ID" => {
                    let kinds: &[_] = if is_input { &["string", "integer"] } else { &["string"] };
                    keywords([("type", json_type(ty, kinds)), ("format", ID_FORMAT.into())])
                }
                _ => self.reference(ty),
            }
        })
    }

    fn reference(&mut self, ty: &Type) -> Keywords {
        let name = ty.inner_named_type();
        let target = ("$ref", self.pointer_to(name));
        match (self.schema.types.get(name), ty.is_non_null()) {
            (Some(ExtendedType::Scalar(_)), false) => keywords([target]),
            (Some(ExtendedType::Scalar(_)), true) => {
                keywords([target, ("not", json!({"type": "null"}))])
            }
            (Some(ExtendedType::Enum(_)), false) => {
                keywords([("anyOf", json!([keywords([target]), {"type": "null"}]))])
            }
            (Some(ExtendedType::Enum(_)), true) => keywords([target, ("type", "string".into())]),
            _ => keywords([target, ("type", json_type(ty, &["object"]))]),
        }
    }

    fn pointer_to(&mut self, name: &Name) -> Value {
        self.used.insert(name.clone());
        [sr_model::Schema::REF_PREFIX, name].concat().into()
    }

    /// The types that have been used, and all that those use.
    pub(super) fn definitions(&mut self) -> Definitions {
        let (schema, mut definitions) = (self.schema, Definitions::default());
        let groups = groups::find(self);
        while let Some(name) = self.used.get_index(definitions.len()).cloned() {
            let definition = schema.types.get(&name).map(|it| self.definition(it));
            let mut definition = definition.unwrap_or_default();
            if groups.contains(&name) {
                definition.insert(sr_model::Schema::ACTIONS.to_owned(), true.into());
            }
            definitions.insert(name.as_str(), Value::from(definition));
        }
        definitions
    }

    fn definition(&mut self, ty: &'a ExtendedType) -> Keywords {
        let mut definition = match ty {
            ExtendedType::Scalar(_) => Keywords::new(),
            ExtendedType::Enum(it) => {
                let values = it.values.keys().map(Name::as_str).collect();
                keywords([("type", "string".into()), ("enum", values)])
            }
            ExtendedType::InputObject(it) => self.input_object(it),
            ExtendedType::Object(it) => {
                keywords([("properties", self.fields(&it.name, &it.fields).into())])
            }
            ExtendedType::Interface(it) => self.alternatives(&it.name, Some(&it.fields)),
            ExtendedType::Union(it) => self.alternatives(&it.name, None),
        };
        describe(&mut definition, ty.description(), &DirectiveList::new());
        definition
    }

    fn fields(&mut self, owner: &Name, fields: &FieldMap) -> Keywords {
        let mut properties = Keywords::with_capacity(fields.len());
        for (name, field) in fields.iter().filter(|(name, _)| !name.starts_with("__")) {
            let (target, pointer) = (field.ty.inner_named_type(), || format!("/{owner}/{name}"));
            if self.is_root(target) {
                let message =
                    format!("`{owner}.{name}` leads to `{target}`, and cannot be selected");
                self.report.add(codes::LEADS_TO_ROOT, &pointer(), name.location(), message);
            } else if let Some(mut schema) = self.output(&field.ty) {
                describe(&mut schema, field.description.as_ref(), &field.directives);
                if !field.arguments.is_empty() {
                    let arguments = self.input_values(&pointer(), field.arguments.iter(), false);
                    schema
                        .insert("$defs".into(), keywords([("arguments", arguments.into())]).into());
                }
                properties.insert(name.to_string(), schema.into());
            } else {
                let message = format!("`{owner}.{name}` is left out: `{target}` is no output type");
                self.report.add(codes::INVALID_SCHEMA, &pointer(), name.location(), message);
            }
        }
        properties
    }

    /// An interface or a union: any of its object types, told apart by `__typename`.
    fn alternatives(&mut self, name: &Name, own: Option<&FieldMap>) -> Keywords {
        let mut members = self.possible_types(name);
        let mut properties = own.map(|own| self.fields(name, own)).unwrap_or_default();
        if members.iter().any(|member| self.is_root(member)) {
            // Asked of the interface, a field would be asked of the root type too.
            properties.retain(|name, _| name == "id");
            members.retain(|member| !self.is_root(member));
        }
        properties.insert(TYPENAME.to_owned(), json!({"type": "string"}));
        let branch = |member: &Name| {
            let tag = json!({TYPENAME: {"const": member.as_str()}});
            Value::from(keywords([("properties", tag), ("$ref", self.pointer_to(member))]))
        };
        let branches: Vec<_> = members.iter().map(branch).collect();
        let mut definition = keywords([("properties", properties.into())]);
        definition.extend((!branches.is_empty()).then(|| ("anyOf".to_owned(), branches.into())));
        definition
    }

    /// The object types of an interface or a union, sorted, since their order says nothing.
    pub(super) fn possible_types(&self, name: &Name) -> Vec<Name> {
        let mut members: Vec<_> = match self.schema.get_union(name) {
            Some(union) => union.members.iter().map(|member| member.name.clone()).collect(),
            None => {
                self.implementers.get(name).iter().flat_map(|it| &it.objects).cloned().collect()
            }
        };
        members.retain(|member| self.schema.get_object(member).is_some());
        members.sort();
        members
    }

    pub(super) fn is_root(&self, name: &Name) -> bool {
        self.schema.schema_definition.iter_root_operations().any(|(_, root)| root.name == *name)
    }
}

/// The fields of an object type or an interface.
pub(super) fn fields_of(ty: &ExtendedType) -> Option<&FieldMap> {
    ty.as_object().map(|it| &it.fields).or_else(|| ty.as_interface().map(|it| &it.fields))
}

/// The schema of `ty`, given that of the named type inside its lists.
pub(super) fn in_lists(ty: &Type, named: impl FnOnce(&Type) -> Keywords) -> Keywords {
    if ty.is_named() {
        return named(ty);
    }
    let items = in_lists(ty.item_type(), named);
    keywords([("type", json_type(ty, &["array"])), ("items", items.into())])
}

pub(super) fn json_type(ty: &Type, kinds: &[&str]) -> Value {
    match (kinds, ty.is_non_null()) {
        ([only], true) => (*only).into(),
        _ => kinds.iter().copied().chain((!ty.is_non_null()).then_some("null")).collect(),
    }
}

pub(super) fn keywords<const N: usize>(entries: [(&str, Value); N]) -> Keywords {
    entries.into_iter().map(|(keyword, value)| (keyword.to_owned(), value)).collect()
}

/// Adds `description` and `deprecated`.
pub(super) fn describe(schema: &mut Keywords, said: Option<&Node<str>>, marks: &DirectiveList) {
    let text = description(said, marks);
    schema.extend((!text.is_empty()).then(|| ("description".to_owned(), text.into())));
    schema.extend(marks.has("deprecated").then(|| ("deprecated".to_owned(), true.into())));
}

/// What is said about something, and why it is deprecated.
pub(super) fn description(said: Option<&Node<str>>, marks: &DirectiveList) -> String {
    let said = said.map_or("", |said| said.trim());
    let Some(mark) = marks.get("deprecated") else { return said.to_owned() };
    let reason = mark.specified_argument_by_name("reason").and_then(|it| it.as_str());
    // The second is the specification's default, which introspection spells out.
    match reason.filter(|reason| !["", "No longer supported"].contains(reason)) {
        Some(reason) => format!("{said} Deprecated: {}", reason.trim()).trim_start().to_owned(),
        None => said.to_owned(),
    }
}
