//! Copies one schema, keyword by keyword. It descends into subschemas, never along a `$ref`.

use serde_json::{Map, Value};
use sr_model::walk::{Holds, holds, member};
use sr_model::{Blocker, Finding, FindingCode, Slip};

use super::lenient::{self, Dynamic, Families};
use super::slips::{self, Reading};
use super::table::{Reach, View};
use super::{SchemaCompiler, upgrade};
use crate::bundle::Unresolved;
use crate::{Bundle, Dialect, Node, codes, keywords, pointer};

type Keywords = Map<String, Value>;

pub(super) struct Normaliser<'c, 'b> {
    compiler: &'c mut SchemaCompiler<'b>,
    /// The place that is being read.
    at: String,
    reach: Reach,
    /// The view that is wanted of the schema, and the length of that schema's pointer.
    view: (View, usize),
}

impl<'c, 'b> Normaliser<'c, 'b> {
    pub(super) fn new(compiler: &'c mut SchemaCompiler<'b>, at: String, view: View) -> Self {
        Self { compiler, view: (view, at.len()), at, reach: Reach::default() }
    }

    /// Normalises a value that has no parent keyword under which it could be left unenforced.
    pub(super) fn root(&mut self, value: &Value, dialect: Dialect) -> Value {
        match value {
            Value::Object(_) | Value::Bool(_) | Value::Null => self.schema(value, dialect),
            malformed => Value::from_iter([("allOf", vec![malformed.clone()])]),
        }
    }

    pub(super) fn into_reach(self) -> Reach {
        self.reach
    }

    /// Notes why the schema here cannot be used, and gives one that accepts nothing.
    pub(super) fn block(&mut self, blocker: Blocker) -> Value {
        self.compiler.findings.push(blocker.to_finding(&self.at));
        self.reach.faults.blocker.get_or_insert(blocker);
        self.reach.faults.blocks_replies = true;
        Value::Bool(false)
    }

    fn schema(&mut self, value: &Value, dialect: Dialect) -> Value {
        match value {
            Value::Object(written) => self
                .object(value, written, dialect)
                .map_or_else(|blocker| self.block(blocker), Value::Object),
            Value::Null => {
                self.note(codes::SCHEMA_REPAIRED, "an empty schema is read as `{}`".to_owned());
                Value::Object(Map::new())
            }
            other => other.clone(),
        }
    }

    fn object(
        &mut self,
        value: &Value,
        written: &Keywords,
        dialect: Dialect,
    ) -> Result<Keywords, Blocker> {
        if self.at.len() > pointer::MAX_BYTES {
            let message = format!("a schema's pointer is longer than {} bytes", pointer::MAX_BYTES);
            return Err(Blocker::new(codes::SCHEMA_TOO_LARGE, message));
        }
        if let Some(reason) = self.bundle().flaw_at(&self.at) {
            return Err(Blocker::new(codes::REFERENCE_REFUSED, reason));
        }
        let dynamic = keywords::dynamic_flaw(written).map(|why| self.dynamic(written, why));
        let dynamic = dynamic.transpose()?.flatten();
        let dialect = member(value, "$schema").and_then(Dialect::named).unwrap_or(dialect);
        let reference = member(value, "$ref").map(|it| self.reference(it)).transpose()?;
        let reference = reference.flatten();
        let stands_alone = reference.is_some() && !dialect.applies_ref_siblings();
        let mut schema = Map::with_capacity(written.len());
        schema.extend(reference.map(|reference| ("$ref".to_owned(), reference.into())));
        for (keyword, value) in written {
            if keywords::is_structural(keyword, dialect) || keywords::is_dynamic(keyword) {
                continue;
            }
            let normalised = self.inside(keyword, |this| {
                if stands_alone && keywords::constrains(keyword) {
                    if this.is_lenient() && keyword.ends_with("nullable") {
                        return None;
                    }
                    let message =
                        format!("`{keyword}` beside `$ref` has no effect in this dialect");
                    this.note(codes::REF_SIBLING_IGNORED, message);
                    return None;
                }
                this.keyword(keyword, value, dialect)
            });
            if let Some(normalised) = normalised {
                schema.insert(keyword.clone(), normalised);
            }
        }
        for repair in upgrade::upgrade(&mut schema, written, dialect) {
            self.note(codes::SCHEMA_REPAIRED, repair);
        }
        if let Some(target) = dynamic {
            upgrade::conjoin(&mut schema, "$ref", target.into());
        }
        lenient::reread(self, value, &mut schema);
        Ok(schema)
    }

    /// The `$ref` that a schema's dynamic keywords come to, if they are more than an anchor.
    fn dynamic(&mut self, written: &Keywords, flaw: String) -> Result<Option<String>, Blocker> {
        let message = "a dynamic reference with one possible target is read as a plain one";
        match lenient::dynamic_target(self, &self.at.clone(), written) {
            Some(Dynamic::Anchor) if self.is_lenient() => return Ok(None),
            Some(Dynamic::Anchor) => self.reach.faults.slips |= Slip::DynamicReference,
            Some(Dynamic::Reference(at)) if self.mends(Slip::DynamicReference, message) => {
                return Ok(self.refer_to(&at, View::Whole));
            }
            Some(Dynamic::Reference(_)) | None => {}
        }
        Err(Blocker::new(codes::REFERENCE_REFUSED, flaw))
    }

    /// Nothing for a dangling reference in a lenient bundle, which only a request cannot do without.
    fn reference(&mut self, reference: &Value) -> Result<Option<String>, Blocker> {
        let malformed = || Blocker::new(FindingCode::UNRESOLVED_REF, "a `$ref` is not a string");
        let reference = reference.as_str().ok_or_else(malformed)?;
        let target = match self.bundle().resolve(&self.at, reference) {
            Ok(target) => target,
            Err(why @ Unresolved::OtherDocument(_)) => return Err(why.blocker(reference)),
            Err(why) => {
                let blocker = why.blocker(reference);
                let message = format!("{}; a reply may hold anything there", blocker.message);
                if !self.mends(Slip::DanglingReference, &message) {
                    return Err(blocker);
                }
                self.reach.faults.blocker.get_or_insert(blocker);
                return Ok(None);
            }
        };
        if target.is_rebased {
            let message = format!("the reference `{reference}` is read as `{}`", target.pointer);
            self.note(codes::SCHEMA_REPAIRED, message);
        }
        let table = &mut self.compiler.table;
        Ok(Some(table.refer(target.pointer, View::Whole, target.value, &mut self.reach)))
    }

    /// The value that a keyword gets, unless it says nothing.
    fn keyword(&mut self, keyword: &str, value: &Value, dialect: Dialect) -> Option<Value> {
        match slips::read(keyword, value, dialect) {
            Reading::AsWritten => Some(self.subschemas(holds(keyword), value, dialect)),
            Reading::Instead(meant) => {
                if !(keyword == "type" && value == "file" && dialect == Dialect::Swagger2) {
                    self.note(codes::SCHEMA_REPAIRED, slips::describe(keyword, value, &meant));
                }
                Some(meant)
            }
            Reading::Void => {
                self.note(
                    codes::SCHEMA_REPAIRED,
                    format!("`{keyword}` has no usable value and is left out"),
                );
                None
            }
        }
    }

    fn subschemas(&mut self, holds: Holds, value: &Value, dialect: Dialect) -> Value {
        match (holds, value) {
            (Holds::Schemas, Value::Array(list)) => (list.iter().enumerate())
                .map(|(index, item)| {
                    self.inside(&index.to_string(), |this| this.schema(item, dialect))
                })
                .collect(),
            (Holds::Schemas, one) => self.schema(one, dialect),
            (Holds::NamedSchemas, Value::Object(named)) => {
                let mut schemas = Map::with_capacity(named.len());
                for (name, member) in named {
                    schemas.insert(
                        name.clone(),
                        self.inside(name, |this| this.schema(member, dialect)),
                    );
                }
                Value::Object(schemas)
            }
            (Holds::NamedSchemas | Holds::Data, data) => data.clone(),
        }
    }

    fn inside<T>(&mut self, segment: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.at.len();
        pointer::push(&mut self.at, segment);
        let result = read(self);
        self.at.truncate(length);
        result
    }

    fn note(&mut self, code: FindingCode, message: String) {
        self.compiler.findings.push(Finding::new(code, &self.at, message));
    }
}

/// What the rules of the lenient reading work with.
impl<'b> Normaliser<'_, 'b> {
    pub(super) fn bundle(&self) -> &'b Bundle {
        self.compiler.bundle
    }

    pub(super) fn is_lenient(&self) -> bool {
        self.bundle().is_lenient()
    }

    /// Whether to rewrite the schema here. A rewrite is reported; a slip that stays is recorded.
    pub(super) fn mends(&mut self, slip: Slip, message: &str) -> bool {
        match self.is_lenient() {
            true => self.note(codes::LENIENT_READING, message.to_owned()),
            false => self.reach.faults.slips |= slip,
        }
        self.is_lenient()
    }

    /// Pays for looking at other schemas. Once that has cost too much, the rest is read literally.
    pub(super) fn may_look_at(&mut self, schemas: usize) -> bool {
        self.compiler.may_look_at(schemas)
    }

    pub(super) fn view(&self) -> View {
        if self.at.len() == self.view.1 { self.view.0 } else { View::Whole }
    }

    pub(super) fn families(&self) -> &Families {
        self.compiler.families.get_or_init(|| Families::of(self.bundle()))
    }

    /// The schema that is being read, with its place.
    pub(super) fn node<'v>(&self, written: &'v Value) -> Node<'v>
    where
        'b: 'v,
    {
        Node::new(self.bundle(), self.at.clone(), written)
    }

    pub(super) fn node_at(&self, at: &str) -> Option<Node<'b>> {
        Some(Node::new(self.bundle(), at.to_owned(), self.bundle().value_at(at)?))
    }

    /// The `$ref` for one view of the schema at a pointer.
    pub(super) fn refer_to(&mut self, at: &str, view: View) -> Option<String> {
        let source = self.bundle().value_at(at)?;
        Some(self.compiler.table.refer(at.to_owned(), view, source, &mut self.reach))
    }

    /// Takes back a `$ref` that a rewrite has replaced.
    pub(super) fn forget(&mut self, reference: &str) {
        self.compiler.table.forget(reference, &mut self.reach);
    }
}
