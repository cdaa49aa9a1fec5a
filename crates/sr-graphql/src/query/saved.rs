//! The query for a saved operation: what its operator wrote, less what is hidden from the caller.

use std::collections::HashSet;

use apollo_compiler::ast;
use serde_json::Value;
use sr_model::{Error, ErrorCode, Result, names};
use sr_schema::{Selection, ValidCall};

use super::{Item, Kind, Query, checked, damaged, is_mutation, types};
use crate::keys::{DECLARATION, SAVED};

pub(super) fn query<'a>(
    call: &'a ValidCall,
    selection: &'a Selection,
    result: &'a Value,
) -> Result<Query<'a>> {
    let endpoint = selection.endpoint();
    let hidden = selection.hidden().declarations(endpoint);
    let mut writer = Writer { call, selection, hidden, used: HashSet::new() };
    let mut items = writer.selections(result, "")?;
    items.extend(items.is_empty().then(Item::typename));
    let directives = writer.take_text(result)?;

    // A server refuses a variable that is declared and not used.
    let mut used: Vec<_> =
        endpoint.parameters.iter().filter(|it| writer.used.contains(it.name.as_str())).collect();
    used.sort_by_key(|it| &it.name);
    let declarations = used.iter().map(|it| Some(it.wire.get(DECLARATION)?.as_str()?.to_owned()));
    let declarations = declarations.collect::<Option<Vec<_>>>().ok_or_else(damaged)?;
    let given = used.iter().filter_map(|it| call.arguments().get_key_value(&it.name));
    let query = Query {
        head: super::head(endpoint, checked(&endpoint.source_name)?, &declarations) + &directives,
        items,
        variables: given.map(|(name, value)| (name.clone(), value.clone())).collect(),
        root: None,
        connections: Vec::new(),
        has_aliases: false,
    };
    // Its text may come from a lock file, and must not hold a second operation.
    let parsed = ast::Document::parse(query.text(), "");
    parsed.is_ok_and(|it| it.definitions.len() == 1).then_some(query).ok_or_else(damaged)
}

struct Writer<'a> {
    call: &'a ValidCall,
    selection: &'a Selection,
    hidden: Vec<&'a Value>,
    /// The variables that the text so far uses.
    used: HashSet<&'a str>,
}

impl<'a> Writer<'a> {
    /// The selections of `object`, whose fields' ids start with `at`.
    fn selections(&mut self, object: &'a Value, at: &str) -> Result<Vec<Item<'a>>> {
        let mut items = Vec::new();
        for part in object.get("allOf").and_then(Value::as_array).into_iter().flatten() {
            match part.get("properties").and_then(|it| it.as_object()?.iter().next()) {
                Some((key, field)) => items.extend(self.field(key, field, at)?),
                None => {
                    let inside = self.selections(part, at)?;
                    if !inside.is_empty() {
                        let text = self.take_text(part)?;
                        items.push(Item { kind: Kind::Fragment(None), text, inside });
                    }
                }
            }
        }
        Ok(items)
    }

    fn field(&mut self, name: &'a str, field: &'a Value, at: &str) -> Result<Option<Item<'a>>> {
        let id = format!("{at}{name}");
        if self.selection.hidden().hides(&id)
            || self.hidden.iter().any(|it| std::ptr::eq(*it, field))
        {
            return match at.is_empty() && is_mutation(self.call.endpoint()) {
                true => Err(self.unsupported("cannot run whole, since a part of it is hidden")),
                false => Ok(None),
            };
        }
        self.check_pins(field)?;
        let object = types::lists(field).last().filter(|it| it.get("allOf").is_some());
        let inside = object.map(|object| self.selections(object, &format!("{id}."))).transpose()?;
        let mut inside = inside.unwrap_or_default();
        inside.extend((object.is_some() && inside.is_empty()).then(Item::typename));
        let kind = Kind::Field { name, key: name.to_owned() };
        Ok(Some(Item { kind, text: self.take_text(field)?, inside }))
    }

    /// A pin sets variables. So an argument with its name must be passed the variable of that name.
    fn check_pins(&self, field: &Value) -> Result<()> {
        let passes = field.get(SAVED).and_then(|it| it.get("passes")?.as_object());
        for (name, passed) in passes.into_iter().flatten() {
            let is_its_pin = |it: &Value| it.as_str().is_some_and(|it| names::same(it, name));
            let is_set =
                passed.as_array().is_some_and(|all| !all.is_empty() && all.iter().all(is_its_pin));
            if !is_set && self.call.pins_field_argument(name) {
                let message = format!("takes `{name}` where its pin cannot set it");
                let help = format!("the saved operation must pass `{name}: ${name}`");
                return Err(self.unsupported(&message).with_help(help));
            }
        }
        Ok(())
    }

    fn take_text(&mut self, schema: &'a Value) -> Result<String> {
        let part = |key| schema.get(SAVED)?.get(key);
        let variables = part("variables").and_then(Value::as_array).into_iter().flatten();
        self.used.extend(variables.filter_map(Value::as_str));
        part("text").and_then(Value::as_str).map(str::to_owned).ok_or_else(damaged)
    }

    fn unsupported(&self, why: &str) -> Error {
        Error::new(ErrorCode::Unsupported, format!("`{}` {why}", self.call.endpoint().route()))
    }
}
