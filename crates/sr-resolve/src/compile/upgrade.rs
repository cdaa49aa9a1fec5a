//! Rewrites the keywords of one schema object that 2020-12 spells differently, or that belong together.

use serde_json::{Map, Value};
use sr_model::walk::member;

use super::slips;
use crate::Dialect;

/// Brings `schema`, whose subschemas are done, to 2020-12. Returns what it had to repair.
pub(super) fn upgrade(
    schema: &mut Map<String, Value>,
    written: &Map<String, Value>,
    dialect: Dialect,
) -> Vec<String> {
    let mut upgrade = Upgrade { schema, dialect, repairs: Vec::new() };
    // Most schemas have none of these keywords; one look at each key beats a search for each.
    for (keyword, value) in written {
        match (keyword.as_str(), value) {
            ("type", Value::String(name)) if name.eq_ignore_ascii_case("file") => upgrade.file(),
            ("enum", _) => upgrade.enum_quoting(),
            ("exclusiveMinimum", _) => upgrade.exclusive_flag(keyword, "minimum"),
            ("exclusiveMaximum", _) => upgrade.exclusive_flag(keyword, "maximum"),
            ("items", Value::Array(_)) => upgrade.tuple(),
            ("dependencies", Value::Object(_)) => upgrade.dependencies(),
            ("allOf" | "anyOf" | "oneOf", _) => upgrade.branches(keyword),
            ("required", Value::Bool(_) | Value::String(_)) => upgrade.drop_required_flag(),
            _ => {}
        }
    }
    for (keyword, value) in written {
        match (keyword.as_str(), value) {
            ("nullable" | "x-nullable", _) if dialect.is_openapi() => upgrade.nullable(keyword),
            ("properties", Value::Object(properties)) => upgrade.required_properties(properties),
            // Beside anything but a tuple it has no effect in any dialect.
            ("additionalItems", _) => drop(upgrade.schema.shift_remove(keyword)),
            _ => {}
        }
    }
    upgrade.repairs
}

struct Upgrade<'s> {
    schema: &'s mut Map<String, Value>,
    dialect: Dialect,
    repairs: Vec<String>,
}

impl Upgrade<'_> {
    fn file(&mut self) {
        if self.schema.contains_key("type") {
            self.schema.insert("format".to_owned(), "binary".into());
        }
    }

    /// OpenAPI 3.0.3, Schema Object: `nullable` widens the `type` beside it, and nothing else.
    fn nullable(&mut self, keyword: &str) {
        let Some(is_nullable) = self.schema.get(keyword).and_then(slips::flag) else { return };
        self.schema.shift_remove(keyword);
        match self.schema.get_mut("type").filter(|_| is_nullable) {
            Some(Value::Array(names)) if !names.iter().any(|name| name == "null") => {
                names.push("null".into())
            }
            Some(name @ Value::String(_)) if name != "null" => {
                *name = vec![name.take(), "null".into()].into()
            }
            _ => {}
        }
    }

    fn exclusive_flag(&mut self, keyword: &str, bound: &str) {
        let Some(is_exclusive) = self.schema.get(keyword).and_then(slips::flag) else { return };
        self.schema.shift_remove(keyword);
        if is_exclusive && let Some(limit) = self.schema.shift_remove(bound) {
            self.schema.insert(keyword.to_owned(), limit);
        }
        if !self.dialect.has_exclusive_flags() {
            self.repairs.push(format!("a boolean `{keyword}` is read as in draft-04"));
        }
    }

    fn tuple(&mut self) {
        if self.schema.contains_key("prefixItems") {
            return;
        }
        let Some(Value::Array(positions)) = self.schema.shift_remove("items") else { return };
        if !positions.is_empty() {
            self.schema.insert("prefixItems".to_owned(), positions.into());
        }
        if let Some(rest) = self.schema.shift_remove("additionalItems") {
            self.schema.insert("items".to_owned(), rest);
        }
        if !self.dialect.has_tuple_items() {
            self.repairs.push("a list in `items` is read as `prefixItems`".to_owned());
        }
    }

    fn dependencies(&mut self) {
        let Some(Value::Object(dependencies)) = self.schema.shift_remove("dependencies") else {
            return;
        };
        let (names, schemas): (Map<_, _>, Map<_, _>) =
            dependencies.into_iter().partition(|(_, dependency)| dependency.is_array());
        for (keyword, table) in [("dependentRequired", names), ("dependentSchemas", schemas)] {
            if !table.is_empty() {
                conjoin(self.schema, keyword, table.into());
            }
        }
    }

    fn branches(&mut self, keyword: &str) {
        match self.schema.get_mut(keyword) {
            Some(one @ Value::Object(_)) => {
                *one = vec![one.take()].into();
                self.repairs
                    .push(format!("the single schema in `{keyword}` is read as a list of one"));
            }
            Some(Value::Array(none)) if none.is_empty() && keyword == "allOf" => {
                self.schema.shift_remove(keyword);
                self.repairs.push("an empty `allOf` is left out".to_owned());
            }
            _ => {}
        }
    }

    /// In OpenAPI's dialects, where schemas describe parameters and are mostly written in YAML.
    fn enum_quoting(&mut self) {
        let declared =
            self.schema.get("type").and_then(Value::as_str).filter(|_| self.dialect.is_openapi());
        let values = self.schema.get("enum").and_then(Value::as_array);
        if let Some(meant) =
            declared.zip(values).and_then(|(declared, values)| slips::requote(declared, values))
        {
            self.schema.insert("enum".to_owned(), meant.into());
            self.repairs.push(
                "the entries of `enum` are read as values of the `type` beside it".to_owned(),
            );
        }
    }

    fn drop_required_flag(&mut self) {
        if self.schema.get("required").and_then(slips::flag).is_some() {
            self.schema.shift_remove("required");
            self.repairs
                .push("a boolean `required` says whether this property must be present".to_owned());
        }
    }

    /// Moves the `required: true` of properties, as draft-03 had it, into this object's list.
    fn required_properties(&mut self, properties: &Map<String, Value>) {
        let is_flagged =
            |property: &Value| member(property, "required").and_then(slips::flag) == Some(true);
        let mut flagged = properties.iter().filter(|(_, property)| is_flagged(property)).peekable();
        if flagged.peek().is_none() || !self.schema.contains_key("properties") {
            return;
        }
        let listed = self.schema.shift_remove("required").map_or_else(Vec::new, into_list);
        let names = listed.into_iter().chain(flagged.map(|(name, _)| name.as_str().into()));
        let distinct: indexmap::IndexSet<Value> = names.collect();
        self.schema.insert("required".to_owned(), distinct.into_iter().collect());
    }
}

/// Adds a keyword. If the schema has it already, both apply.
pub(super) fn conjoin(schema: &mut Map<String, Value>, keyword: &str, value: Value) {
    if !schema.contains_key(keyword) {
        schema.insert(keyword.to_owned(), value);
        return;
    }
    let mut all = schema.shift_remove("allOf").map_or_else(Vec::new, into_list);
    all.push(Value::from_iter([(keyword, value)]));
    schema.insert("allOf".to_owned(), all.into());
}

fn into_list(value: Value) -> Vec<Value> {
    if let Value::Array(list) = value { list } else { vec![value] }
}
