//! Copies one schema, keyword by keyword. It descends into subschemas, never along a `$ref`.

use serde_json::{Map, Value};
use sr_model::walk::{Holds, holds, member};
use sr_model::{Blocker, Finding, FindingCode};

use super::slips::{self, Reading};
use super::table::Reach;
use super::{SchemaCompiler, upgrade};
use crate::{Dialect, codes, keywords, pointer};

type Keywords = Map<String, Value>;

pub(super) struct Normaliser<'c, 'b> {
    compiler: &'c mut SchemaCompiler<'b>,
    /// The place that is being read.
    at: String,
    reach: Reach,
}

impl<'c, 'b> Normaliser<'c, 'b> {
    pub(super) fn new(compiler: &'c mut SchemaCompiler<'b>, at: String) -> Self {
        Self { compiler, at, reach: Reach::default() }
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
        self.reach.blocker.get_or_insert(blocker);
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
        let flaw = self.compiler.bundle.flaw_at(&self.at).map(str::to_owned);
        if let Some(reason) = flaw.or_else(|| keywords::dynamic_flaw(written)) {
            return Err(Blocker::new(codes::REFERENCE_REFUSED, reason));
        }
        let dialect = member(value, "$schema").and_then(Dialect::named).unwrap_or(dialect);
        let reference = member(value, "$ref").map(|it| self.reference(it)).transpose()?;
        let stands_alone = reference.is_some() && !dialect.applies_ref_siblings();
        let mut schema = Map::with_capacity(written.len());
        schema.extend(reference.map(|reference| ("$ref".to_owned(), reference.into())));
        for (keyword, value) in written {
            if keywords::is_structural(keyword, dialect) {
                continue;
            }
            let normalised = self.inside(keyword, |this| {
                if stands_alone && keywords::constrains(keyword) {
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
        Ok(schema)
    }

    fn reference(&mut self, reference: &Value) -> Result<String, Blocker> {
        let malformed = || Blocker::new(FindingCode::UNRESOLVED_REF, "a `$ref` is not a string");
        let reference = reference.as_str().ok_or_else(malformed)?;
        let target = self
            .compiler
            .bundle
            .resolve(&self.at, reference)
            .map_err(|why| why.blocker(reference))?;
        if target.is_rebased {
            let message = format!("the reference `{reference}` is read as `{}`", target.pointer);
            self.note(codes::SCHEMA_REPAIRED, message);
        }
        Ok(self.compiler.table.refer(target.pointer, target.value, &mut self.reach))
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
