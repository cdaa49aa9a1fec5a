//! Arguments, input objects and their defaults.

use apollo_compiler::Node;
use apollo_compiler::ast::{self, InputValueDefinition};
use apollo_compiler::schema::InputObjectType;
use serde_json::Value;
use sr_model::{Blocker, Location, ParameterSpec};

use super::types::{Keywords, Types, describe, keywords};
use crate::codes;

impl Types<'_> {
    pub(super) fn input_object(&mut self, input: &InputObjectType) -> Keywords {
        let (fields, is_one_of) =
            (input.fields.values().map(|it| &it.node), input.directives.has("oneOf"));
        let mut definition = self.input_values(&format!("/{}", input.name), fields, is_one_of);
        // Each use says whether it may be null.
        definition.shift_remove("type");
        if is_one_of {
            definition.extend(keywords([("minProperties", 1.into()), ("maxProperties", 1.into())]));
        }
        definition
    }

    /// The schema of an object that has these members and no others.
    pub(super) fn input_values<'v>(
        &mut self,
        pointer: &str,
        values: impl Iterator<Item = &'v Node<InputValueDefinition>>,
        forbids_null: bool,
    ) -> Keywords {
        let (mut properties, mut required) = (Keywords::new(), Vec::new());
        for value in values {
            if !properties.contains_key(value.name.as_str()) {
                let schema = self.input_value(pointer, value, forbids_null);
                properties.insert(value.name.to_string(), schema.map_or(false.into(), Value::from));
                required.extend(value.is_required().then_some(value.name.as_str()));
            }
        }
        required.sort_unstable();
        let mut schema = keywords([
            ("type", "object".into()),
            ("properties", properties.into()),
            ("additionalProperties", false.into()),
        ]);
        schema.extend((!required.is_empty()).then(|| ("required".to_owned(), required.into())));
        schema
    }

    /// An argument of a root field, or a variable of a saved operation.
    pub(super) fn parameter(
        &mut self,
        pointer: &str,
        value: &InputValueDefinition,
    ) -> ParameterSpec {
        let compiled = self.input_value(pointer, value, false);
        let blocked = compiled.as_ref().err().cloned();
        let mut schema = compiled.unwrap_or_default();
        let description = schema.shift_remove("description");
        let mut parameter =
            ParameterSpec::new(value.name.as_str(), Location::Variable, Value::from(schema));
        parameter.description = description.as_ref().and_then(Value::as_str).unwrap_or("").into();
        (parameter.required, parameter.blocked) = (value.is_required(), blocked);
        parameter
    }

    fn input_value(
        &mut self,
        pointer: &str,
        value: &InputValueDefinition,
        forbids_null: bool,
    ) -> Result<Keywords, Blocker> {
        let InputValueDefinition { name, ty, .. } = value;
        let non_null = forbids_null.then(|| ast::Type::clone(ty).non_null());
        let Some(mut schema) = self.input(non_null.as_ref().unwrap_or(ty)) else {
            let message =
                format!("`{name}` cannot be given: `{}` is no input type", ty.inner_named_type());
            let pointer = format!("{pointer}/{name}");
            self.report.add(codes::INVALID_SCHEMA, &pointer, name.location(), &message);
            return Err(Blocker::new(codes::INVALID_SCHEMA, message));
        };
        describe(&mut schema, value.description.as_ref(), &value.directives);
        let default = value.default_value.as_deref().map(to_json).filter(|it| !it.is_null());
        schema.extend(default.map(|default| ("default".to_owned(), default)));
        Ok(schema)
    }
}

/// The parser has bounded the depth.
fn to_json(literal: &ast::Value) -> Value {
    let number = |text: &str| text.parse().map(Value::Number).unwrap_or_default();
    match literal {
        ast::Value::Null | ast::Value::Variable(_) => Value::Null,
        ast::Value::Enum(name) => name.as_str().into(),
        ast::Value::String(text) => text.as_str().into(),
        ast::Value::Float(it) => number(it.as_str()),
        ast::Value::Int(it) => number(it.as_str()),
        ast::Value::Boolean(flag) => (*flag).into(),
        ast::Value::List(items) => items.iter().map(|item| to_json(item)).collect(),
        ast::Value::Object(members) => {
            members.iter().map(|(name, member)| (name.as_str(), to_json(member))).collect()
        }
    }
}
