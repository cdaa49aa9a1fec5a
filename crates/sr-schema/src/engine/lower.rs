//! Rewrites a schema into what boon evaluates exactly, plus checks for the rest.
//!
//! Only well-formed asserting keywords are copied, so boon has nothing to fail on.

use std::fmt::Write;

use serde_json::{Map, Value, json};
use sr_model::{Finding, FindingCode, Result, Schema, text::pointer_token, walk};

use super::{
    Engine, address,
    check::{Check, Members},
    complexity::check_size,
    keyword::{self, Keyword, applies_in_place},
    number,
    unit::{self, Unit},
    with_stack,
};

/// The state of compiling one piece.
pub(super) struct Lowering<'a> {
    engine: &'a Engine,
    pointer: String,
    depth: usize,
    deepest: usize,
    count: usize,
    checks: Vec<Check>,
    findings: Vec<Finding>,
    reached: Vec<usize>,
    /// The definitions that are being copied into the present value's schema.
    inlined: Vec<usize>,
}

/// One schema object in the making.
#[derive(Default)]
struct Node {
    keywords: Map<String, Value>,
    checks: Vec<Check>,
    conjuncts: Vec<Value>,
}

impl<'a> Lowering<'a> {
    pub(super) fn compile(engine: &'a Engine, schema: &Value, pointer: &str) -> Result<Unit> {
        let mut lowering = Self {
            engine,
            pointer: pointer.to_owned(),
            depth: 0,
            deepest: 0,
            count: 0,
            checks: Vec::new(),
            findings: Vec::new(),
            reached: Vec::new(),
            inlined: Vec::new(),
        };
        let mut unit = lowering.unit(schema)?;
        (unit.findings, unit.reached) = (lowering.findings, lowering.reached);
        Ok(unit)
    }

    fn unit(&mut self, schema: &Value) -> Result<Unit> {
        let outer_checks = std::mem::take(&mut self.checks);
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        let lowered = self.schema(schema, false)?;
        let depth = std::mem::replace(&mut self.deepest, outer_deepest) - self.depth;
        Unit::new(lowered, std::mem::replace(&mut self.checks, outer_checks), depth + 1)
    }

    /// `watched` says that an enclosing `unevaluated*` keyword must see what `schema` evaluates.
    fn schema(&mut self, schema: &Value, watched: bool) -> Result<Value> {
        self.count += 1;
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        check_size(&self.engine.settings, self.depth, self.count)?;
        let lowered = with_stack(1, || self.node(schema, watched));
        self.depth -= 1;
        lowered
    }

    fn node(&mut self, schema: &Value, watched: bool) -> Result<Value> {
        let mut node = Node::default();
        // Copying definitions into a closed schema inside one of them would never end.
        let own_piece =
            self.engine.inner.get(&address(schema)).filter(|_| self.depth > 1 && !watched);
        match (schema, own_piece) {
            (Value::Bool(_), _) => return Ok(schema.clone()),
            (_, Some(&piece)) => node.checks.push(self.reach(piece)),
            (Value::Object(keywords), None) => {
                let watched = watched || keyword::is_closed(schema);
                for (name, value) in keywords {
                    if let Some(keyword) = Keyword::named(name) {
                        self.at(name, |this| {
                            this.keyword(&mut node, schema, (name, value), keyword, watched)
                        })?;
                    }
                }
            }
            _ => node.checks.push(self.unenforced("schema", keyword::anything)),
        }
        Ok(self.finish(node))
    }

    fn keyword(
        &mut self,
        node: &mut Node,
        schema: &Value,
        (name, value): (&str, &Value),
        keyword: Keyword,
        watched: bool,
    ) -> Result<()> {
        let has_patterns = || schema.get("patternProperties").is_some_and(Value::is_object);
        let check = match (name, value) {
            _ if !(keyword.well_formed)(value) => None,
            ("$ref", _) => return self.reference(node, schema, watched),
            ("pattern", Value::String(text)) => self.engine.patterns.get(text).map(Check::Pattern),
            ("multipleOf", Value::Number(step)) => Some(Check::MultipleOf(step.clone())),
            ("patternProperties", Value::Object(patterns)) => {
                self.members(node, schema, patterns, watched)?.map(Check::Members)
            }
            ("additionalProperties", _) if has_patterns() => {
                node.keywords.insert(name.to_owned(), true.into());
                return Ok(());
            }
            (
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum",
                Value::Number(bound),
            ) if !number::compares_exactly_as_float(bound) => Some(Check::bound(name, bound)),
            _ => {
                let lowered = self.contents(name, value, watched && applies_in_place(name))?;
                match (name, lowered) {
                    ("allOf", Value::Array(all)) => node.conjuncts.extend(all),
                    (_, lowered) => drop(node.keywords.insert(name.to_owned(), lowered)),
                }
                return Ok(());
            }
        };
        node.checks.push(check.unwrap_or_else(|| self.unenforced(name, keyword.judges)));
        Ok(())
    }

    /// The value of a keyword that boon evaluates itself.
    fn contents(&mut self, keyword: &str, value: &Value, watched: bool) -> Result<Value> {
        let outer = (!applies_in_place(keyword)).then(|| std::mem::take(&mut self.inlined));
        let mut child = |key: &str, child| self.at(key, |this| this.schema(child, watched));
        let lowered = match (walk::holds(keyword), value) {
            (walk::Holds::Data, _) => Ok(value.clone()),
            (walk::Holds::NamedSchemas, Value::Object(members)) => {
                members.iter().map(|(name, schema)| Ok((name, child(name, schema)?))).collect()
            }
            (_, Value::Array(list)) => list
                .iter()
                .enumerate()
                .map(|(index, schema)| child(&index.to_string(), schema))
                .collect(),
            // boon would keep every error of every item, where a unit leaves one for each.
            _ if !applies_in_place(keyword) && keyword::can_fail_many_ways(value) => {
                let checks = vec![Check::Unit(Box::new(self.unit(value)?))];
                Ok(self.finish(Node { checks, ..Node::default() }))
            }
            _ => self.schema(value, watched),
        };
        if let Some(outer) = outer {
            self.inlined = outer;
        }
        lowered
    }

    /// A reference is a check, unless boon has to see what its target evaluates.
    fn reference(&mut self, node: &mut Node, schema: &Value, watched: bool) -> Result<()> {
        let definitions = &self.engine.definitions;
        let index = Schema::referenced_name(schema).and_then(|name| definitions.index_of(name));
        match index.zip(definitions.target(schema)) {
            None => node.checks.push(self.unenforced("$ref", keyword::anything)),
            Some((index, _)) if !watched => node.checks.push(self.reach(index)),
            Some((index, _)) if self.inlined.contains(&index) => {}
            Some((index, target)) => {
                self.inlined.push(index);
                node.conjuncts.push(self.schema(target, true)?);
                self.inlined.pop();
            }
        }
        Ok(())
    }

    /// `patternProperties` with the `additionalProperties` that depends on it.
    fn members(
        &mut self,
        node: &mut Node,
        schema: &Value,
        patterns: &Map<String, Value>,
        watched: bool,
    ) -> Result<Option<Members>> {
        let outer = std::mem::take(&mut self.inlined);
        let mut matched = Vec::new();
        for (source, member) in patterns {
            if let Some(pattern) = self.engine.patterns.get(source) {
                matched.push((pattern, self.at(source, |this| this.unit(member))?));
            }
        }
        let others = schema.get("additionalProperties").map(|rest| self.unit(rest)).transpose()?;
        self.inlined = outer;

        let linear: Vec<_> = matched.iter().filter_map(|(pattern, _)| pattern.linear()).collect();
        if patterns.len() > if watched { linear.len() } else { matched.len() } {
            return Ok(None);
        }
        if watched {
            let evaluated = linear.into_iter().map(|pattern| (pattern, true)).collect();
            node.keywords.insert("patternProperties".to_owned(), evaluated);
        }
        let named =
            schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys);
        Ok(Some(Members { named: named.cloned().collect(), matched, others: others.map(Box::new) }))
    }

    fn finish(&mut self, Node { mut keywords, checks, mut conjuncts }: Node) -> Value {
        for check in checks {
            match unit::formats(self.checks.len()).as_slice() {
                [only] if !keywords.contains_key("format") => {
                    keywords.insert("format".to_owned(), (*only).into());
                }
                all => conjuncts.extend(all.iter().map(|name| json!({"format": name}))),
            }
            self.checks.push(check);
        }
        if !conjuncts.is_empty() {
            keywords.insert("allOf".to_owned(), conjuncts.into());
        }
        keywords.into()
    }

    fn reach(&mut self, piece: usize) -> Check {
        self.reached.push(piece);
        Check::Piece(piece)
    }

    fn unenforced(&mut self, keyword: &str, judges: fn(&Value) -> bool) -> Check {
        let message = format!(
            "this `{keyword}` cannot be evaluated: an argument that it judges is refused unless \
             `validation.allow_unenforced` is set, and in a result it draws a warning"
        );
        self.findings.push(Finding::new(FindingCode::UNENFORCED_KEYWORD, &self.pointer, message));
        Check::Unenforced { keyword: keyword.to_owned(), judges }
    }

    fn at<T>(&mut self, key: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.pointer.len();
        let _ = write!(self.pointer, "/{}", pointer_token(key));
        let result = work(self);
        self.pointer.truncate(length);
        result
    }
}
