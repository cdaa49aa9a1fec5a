//! From a schema to a [`Node`]. A keyword that is malformed becomes a finding and a rule of its own.

use std::{fmt::Write, ops::RangeInclusive};

use serde_json::{Map, Value};
use sr_model::{Finding, FindingCode, Result, Schema, text::pointer_token, walk::member};

use super::keyword::{Keyword, kinds_named};
use super::node::{ANY, ARRAY, Items, Kinds, Node, OBJECT, Rule};
use super::{Compiled, Library, complexity::check_size, constants::Constants};
use super::{number::Bound, properties::Properties};
use crate::with_stack;

/// The state of compiling one piece.
pub(super) struct Compiler<'a> {
    library: &'a Library,
    pointer: String,
    depth: usize,
    count: usize,
    findings: Vec<Finding>,
    reached: Vec<usize>,
}

impl<'a> Compiler<'a> {
    pub(super) fn compile(library: &'a Library, schema: &Value, pointer: &str) -> Result<Compiled> {
        let (pointer, findings, reached) = (pointer.to_owned(), Vec::new(), Vec::new());
        let mut compiler = Self { library, pointer, depth: 0, count: 0, findings, reached };
        let root = compiler.schema(schema)?;
        Ok(Compiled { root, findings: compiler.findings, reached: compiler.reached })
    }

    fn schema(&mut self, schema: &Value) -> Result<Node> {
        self.count += 1;
        self.depth += 1;
        check_size(&self.library.settings, self.depth, self.count)?;
        let node = with_stack(|| self.node(schema));
        self.depth -= 1;
        node
    }

    fn node(&mut self, schema: &Value) -> Result<Node> {
        let mut node = Node::of(if *schema == false { 0 } else { ANY });
        if !schema.is_object() && !schema.is_boolean() {
            node.rules.push((ANY, self.unenforced("schema")));
        }
        for (name, value) in schema.as_object().into_iter().flatten() {
            let Some(Keyword { well_formed, judges }) = Keyword::named(name) else { continue };
            self.at(name, |this| {
                if !well_formed(value) || !this.keyword(&mut node, schema, name, value, judges)? {
                    node.rules.push((judges, this.unenforced(name)));
                }
                Ok(())
            })?;
        }
        // What can take over the reading of a value comes first, and what is slow comes last.
        node.rules.sort_by_key(|(_, rule)| match rule {
            Rule::Reference(_) | Rule::All(_) => 0,
            Rule::AnyOf(_) | Rule::OneOf(_) => 1,
            Rule::Pattern(_) | Rule::Unevaluated(_) => 3,
            _ => 2,
        });
        let judged = node.rules.iter().fold(0, |all, (judges, _)| all | judges);
        node.unruled = node.admits & !judged;
        node.passes = if node.constants.is_empty() { node.unruled } else { 0 };
        Ok(node)
    }

    /// Adds a well-formed keyword of `schema` to `node`, and says whether it can be evaluated.
    fn keyword(
        &mut self,
        node: &mut Node,
        schema: &Value,
        name: &str,
        value: &Value,
        judges: Kinds,
    ) -> Result<bool> {
        let list = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let mut add = |rule| node.rules.push((judges, rule));
        match (name, value) {
            ("type", _) => node.admits = kinds_named(list),
            ("const", _) => {
                node.constants.push(Constants::new("const", std::slice::from_ref(value)));
            }
            ("enum", _) => node.constants.push(Constants::new("enum", list)),
            ("$ref", _) => {
                let target = Schema::referenced_name(schema);
                let index = target.and_then(|name| self.library.definitions.index_of(name));
                let Some(index) = index else { return Ok(false) };
                self.reached.push(index);
                add(Rule::Reference(index));
            }
            ("allOf", _) => self.list(list)?.into_iter().map(Rule::All).for_each(add),
            ("anyOf", _) => add(Rule::AnyOf(self.list(list)?)),
            ("oneOf", _) => add(Rule::OneOf(self.list(list)?)),
            ("not", _) => add(Rule::Not(self.schema(value)?)),
            ("if", _) => {
                let condition = self.schema(value)?;
                let (then, otherwise) =
                    (self.beside(schema, "then")?, self.beside(schema, "else")?);
                add(Rule::Conditional(Box::new([condition, then, otherwise])));
            }
            ("multipleOf", Value::Number(step)) => add(Rule::MultipleOf(step.clone())),
            // The string is base64, which these would judge in place of the bytes that are meant.
            ("pattern" | "minLength" | "maxLength", _)
                if member(schema, "format").is_some_and(|format| format == "binary") => {}
            ("pattern", Value::String(source)) => match self.library.patterns.get(source) {
                Some(pattern) => add(Rule::Pattern(pattern)),
                None => return Ok(false),
            },
            ("minLength", _) => add(Rule::Length(count(value)..=usize::MAX)),
            ("maxLength", _) => add(Rule::Length(0..=count(value))),
            ("contains", _) => {
                add(Rule::Contains(self.schema(value)?, counts(schema, "Contains", 1)));
            }
            ("uniqueItems", Value::Bool(true)) => add(Rule::UniqueItems),
            ("propertyNames", _) => add(Rule::PropertyNames(self.schema(value)?)),
            ("dependentRequired", Value::Object(members)) => {
                for (name, needed) in members {
                    add(Rule::DependentRequired(
                        name.clone(),
                        names(needed).map(Into::into).collect(),
                    ));
                }
            }
            ("dependentSchemas", Value::Object(members)) => {
                for (name, schema) in members {
                    add(Rule::DependentSchema(name.clone(), self.child(name, schema)?));
                }
            }
            ("unevaluatedItems" | "unevaluatedProperties", _) => {
                let is_for_undeclared = judges == OBJECT;
                add(Rule::Unevaluated(Node { is_for_undeclared, ..self.schema(value)? }));
            }
            _ if judges == ARRAY => self.items(node, schema, name, value)?,
            _ if judges == OBJECT => return self.properties(node, schema, name, value),
            (_, Value::Number(limit)) => {
                node.rules
                    .extend(Bound::named(name).map(|it| (judges, Rule::Bound(it, limit.clone()))));
            }
            // `then` and `else` are read with their `if`.
            _ => {}
        }
        Ok(true)
    }

    fn items(&mut self, node: &mut Node, schema: &Value, name: &str, value: &Value) -> Result<()> {
        let count = counts(schema, "Items", 0);
        let new = || Box::new(Items { leading: Vec::new(), others: None, count });
        let items = node.items.get_or_insert_with(new);
        match (name, value) {
            ("prefixItems", Value::Array(list)) => items.leading = self.list(list)?,
            ("items", _) => items.others = Some(self.schema(value)?),
            _ => {}
        }
        Ok(())
    }

    fn properties(
        &mut self,
        node: &mut Node,
        schema: &Value,
        name: &str,
        value: &Value,
    ) -> Result<bool> {
        let all = node.properties.get_or_insert_with(|| Box::new(Properties::new()));
        let patterns = member(schema, "patternProperties").and_then(Value::as_object);
        let is_known = |source: &String| self.library.patterns.get(source).is_some();
        match (name, value) {
            ("properties", Value::Object(members)) => {
                for (name, schema) in members {
                    all.name(name).schema = Some(self.child(name, schema)?);
                }
            }
            ("required", _) => {
                names(value).for_each(|name| all.name(name).is_required = true);
                all.required = all.named.values().filter(|it| it.is_required).count();
            }
            // Without one of the patterns, nobody can tell which members are additional.
            ("patternProperties" | "additionalProperties", _)
                if !patterns.into_iter().flat_map(Map::keys).all(is_known) =>
            {
                all.others = Some(Node::of(ANY));
                return Ok(name == "additionalProperties");
            }
            ("patternProperties", Value::Object(members)) => {
                for (source, schema) in members {
                    let node = self.child(source, schema)?;
                    all.matched.extend(self.library.patterns.get(source).map(|it| (it, node)));
                }
            }
            ("additionalProperties", _) => {
                all.others = Some(Node { is_for_undeclared: true, ..self.schema(value)? });
            }
            _ => all.count = counts(schema, "Properties", 0),
        }
        Ok(true)
    }

    fn list(&mut self, schemas: &[Value]) -> Result<Vec<Node>> {
        schemas.iter().enumerate().map(|(index, it)| self.child(&index.to_string(), it)).collect()
    }

    fn child(&mut self, key: &str, schema: &Value) -> Result<Node> {
        self.at(key, |this| this.schema(schema))
    }

    /// The subschema under `keyword`, which stands beside the one that is being compiled.
    fn beside(&mut self, schema: &Value, keyword: &str) -> Result<Node> {
        let found = member(schema, keyword).filter(|it| it.is_object() || it.is_boolean());
        let parent = self.pointer.rsplit_once('/').unwrap_or_default().0.to_owned();
        let own = std::mem::replace(&mut self.pointer, parent);
        let node = self.child(keyword, found.unwrap_or(&Value::Bool(true)));
        self.pointer = own;
        node
    }

    fn unenforced(&mut self, keyword: &str) -> Rule {
        let message = format!(
            "this `{keyword}` cannot be evaluated: an argument that it judges is refused unless \
             `validation.allow_unenforced` is set, and in a result it draws a warning"
        );
        self.findings.push(Finding::new(FindingCode::UNENFORCED_KEYWORD, &self.pointer, message));
        Rule::Unenforced(keyword.to_owned())
    }

    fn at<T>(&mut self, key: &str, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let length = self.pointer.len();
        let _ = write!(self.pointer, "/{}", pointer_token(key));
        let result = work(self);
        self.pointer.truncate(length);
        result
    }
}

fn names(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn count(value: &Value) -> usize {
    value.as_f64().unwrap_or_default() as usize
}

/// From `minTHINGS` to `maxTHINGS`, where they are well-formed.
fn counts(schema: &Value, things: &str, least: usize) -> RangeInclusive<usize> {
    let bound = |end: &str| {
        let keyword = format!("{end}{things}");
        member(schema, &keyword).filter(|it| crate::is_well_formed(&keyword, it)).map(count)
    };
    bound("min").unwrap_or(least)..=bound("max").unwrap_or(usize::MAX)
}
