//! Schemas that are each a document of their own.

use serde_json::Value;
use sr_model::{Definitions, Finding};

use super::{CompiledSchema, SchemaCompiler};
use crate::{Bundle, Dialect, Document};

/// Compiles schemas in which `#` means the schema itself, such as those of MCP tools, into one table.
#[derive(Debug)]
pub struct RootCompiler {
    dialect: Dialect,
    lenient: bool,
    definitions: Definitions,
    findings: Vec<Finding>,
}

impl RootCompiler {
    /// A compiler that reads schemas as `dialect`, unless their `$schema` says otherwise.
    #[must_use]
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, lenient: false, definitions: Definitions::default(), findings: Vec::new() }
    }

    /// Reads schemas as [`Bundle::lenient`] says.
    #[must_use]
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient, ..self }
    }

    /// Normalises one schema.
    ///
    /// `namespace` keeps its definitions apart from all others. It enters their names and so the
    /// fingerprint: use a tool's name, not its position. `pointer` is put before those of findings.
    pub fn compile(&mut self, namespace: &str, pointer: &str, schema: Value) -> CompiledSchema {
        let bundle = Bundle::local(Document::from_value("", schema)).lenient(self.lenient);
        let mut compiler = SchemaCompiler::in_namespace(&bundle, self.dialect, Some(namespace));
        let compiled = compiler.compile(&bundle.root());
        let (definitions, findings) = compiler.finish();
        for (name, definition) in definitions.iter() {
            self.definitions.insert(name, definition.clone());
        }
        for mut finding in findings {
            finding.pointer.insert_str(0, pointer);
            self.findings.push(finding);
        }
        compiled
    }

    /// The definitions that the schemas compiled so far reach.
    #[must_use]
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// The definitions and the findings.
    #[must_use]
    pub fn finish(self) -> (Definitions, Vec<Finding>) {
        (self.definitions, self.findings)
    }
}
