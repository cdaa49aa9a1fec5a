//! Schemas of any dialect to JSON Schema 2020-12 over one shared table of definitions.

mod normalise;
mod roots;
mod slips;
mod table;
mod upgrade;

use std::collections::HashSet;

use serde_json::Value;
use sr_model::{Blocker, Definitions, Finding, Schema};

use self::normalise::Normaliser;
pub use self::roots::RootCompiler;
use self::table::Table;
use crate::{Bundle, Dialect, Node};

/// Compiles the schemas of one bundle. Each definition is normalised once, when first reached.
#[derive(Debug)]
pub struct SchemaCompiler<'b> {
    bundle: &'b Bundle,
    dialect: Dialect,
    table: Table<'b>,
    findings: Vec<Finding>,
}

/// A normalised schema.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompiledSchema {
    /// JSON Schema 2020-12, with references as `#/$defs/NAME`. What is unresolvable accepts nothing.
    pub schema: Schema,
    /// Why it cannot be used: something unresolvable in it, or in a definition that it reaches.
    pub blocker: Option<Blocker>,
}

impl<'b> SchemaCompiler<'b> {
    /// A compiler that reads schemas as `dialect`, unless their `$schema` says otherwise.
    #[must_use]
    pub fn new(bundle: &'b Bundle, dialect: Dialect) -> Self {
        Self::in_namespace(bundle, dialect, None)
    }

    fn in_namespace(bundle: &'b Bundle, dialect: Dialect, namespace: Option<&str>) -> Self {
        let table = Table::new(bundle.schema_folder(), namespace);
        Self { bundle, dialect, table, findings: bundle.findings() }
    }

    /// Normalises a schema, and every definition that it reaches.
    pub fn compile(&mut self, node: &Node<'b>) -> CompiledSchema {
        self.compile_value(node.pointer(), node.value())
    }

    /// Like [`SchemaCompiler::compile`], for an object that mixes a schema's keywords with
    /// `others` of its own, as a Swagger parameter does.
    pub fn compile_without(&mut self, node: &Node<'b>, others: &[&str]) -> CompiledSchema {
        let members = node.value().as_object().into_iter().flatten();
        let keywords = members.filter(|(key, _)| !others.contains(&key.as_str()));
        let schema = keywords.map(|(key, value)| (key.clone(), value.clone())).collect();
        self.compile_value(node.pointer(), &Value::Object(schema))
    }

    /// The definitions that the schemas compiled so far reach.
    #[must_use]
    pub fn definitions(&self) -> &Definitions {
        self.table.definitions()
    }

    /// The definitions, and the findings of parsing and compiling, for [`Bundle::locate`].
    #[must_use]
    pub fn finish(mut self) -> (Definitions, Vec<Finding>) {
        // A shared parameter or response is compiled for each operation that uses it.
        let mut seen = HashSet::new();
        self.findings.retain(|found| {
            seen.insert((found.document.clone(), found.pointer.clone(), found.message.clone()))
        });
        (self.table.into_definitions(), self.findings)
    }

    fn compile_value(&mut self, at: &str, value: &Value) -> CompiledSchema {
        let (schema, reach) = self.normalise(at.to_owned(), value);
        while let Some((at, definition)) = self.table.next_pending() {
            let (schema, reach) = self.normalise(at, definition);
            self.table.define_pending(schema, reach);
        }
        CompiledSchema { schema: schema.into(), blocker: self.table.blocker_of(reach) }
    }

    fn normalise(&mut self, at: String, value: &Value) -> (Value, table::Reach) {
        let dialect = self.bundle.dialect_at(&at).unwrap_or(self.dialect);
        let mut normaliser = Normaliser::new(self, at);
        (normaliser.root(value, dialect), normaliser.into_reach())
    }
}
