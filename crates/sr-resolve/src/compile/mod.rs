//! Schemas of any dialect to JSON Schema 2020-12 over one shared table of definitions.

mod lenient;
mod normalise;
mod roots;
mod slips;
mod table;
mod upgrade;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use serde_json::Value;
use sr_model::{Blocker, Definitions, Finding, Schema, Slip, Slips};

use self::lenient::Families;
use self::normalise::Normaliser;
pub use self::roots::RootCompiler;
use self::table::{Table, View};
use crate::meter::weight;
use crate::{Bundle, Dialect, Node, codes};

/// A definition inside another is copied with each. All together may weigh this many times as much
/// as their documents, or else the least allowance.
const MAX_COPIES: usize = 4;
const LEAST_ALLOWANCE: usize = 500_000;

/// Compiles the schemas of one bundle. Each definition is normalised once, when first reached.
#[derive(Debug)]
pub struct SchemaCompiler<'b> {
    bundle: &'b Bundle,
    dialect: Dialect,
    table: Table<'b>,
    findings: Vec<Finding>,
    /// By the address of what was written, so that operations share a shared parameter's schema.
    compiled: HashMap<usize, CompiledSchema>,
    /// The weight of all definitions so far, and the most that it may be.
    copied: usize,
    allowance: OnceCell<usize>,
    /// How many schemas the lenient rules have looked at. The same allowance bounds that.
    looked_at: usize,
    families: OnceCell<Families>,
}

/// A normalised schema.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompiledSchema {
    /// JSON Schema 2020-12, with references as `#/$defs/NAME`. What is unresolvable accepts nothing.
    pub schema: Schema,
    /// Why it cannot be used: something unresolvable in it, or in a definition that it reaches.
    pub blocker: Option<Blocker>,
    /// What a lenient reading would rewrite in it, or in a definition that it reaches.
    pub slips: Slips,
    blocks_replies: bool,
}

impl CompiledSchema {
    /// The schema as that of a request, where even a lenient reading needs every reference.
    #[must_use]
    pub fn for_request(self) -> Self {
        Self { slips: self.slips.without(Slip::DanglingReference), ..self }
    }

    /// The schema as that of a reply, where a lenient reading does without dangling references.
    /// Only the slips that block it are kept, since no other can be why a call is refused.
    #[must_use]
    pub fn for_reply(self) -> Self {
        let mut slips = Slips::default();
        let blocking = [Slip::DanglingReference, Slip::DynamicReference].into_iter();
        blocking.filter(|slip| self.slips.contains(*slip)).for_each(|slip| slips |= slip);
        Self { blocker: self.blocker.filter(|_| self.blocks_replies), slips, ..self }
    }
}

impl<'b> SchemaCompiler<'b> {
    /// A compiler that reads schemas as `dialect`, unless their `$schema` says otherwise.
    #[must_use]
    pub fn new(bundle: &'b Bundle, dialect: Dialect) -> Self {
        Self::in_namespace(bundle, dialect, None)
    }

    fn in_namespace(bundle: &'b Bundle, dialect: Dialect, namespace: Option<&str>) -> Self {
        let table = Table::new(bundle.schema_folder(), namespace);
        Self {
            bundle,
            dialect,
            table,
            findings: bundle.findings(),
            compiled: HashMap::new(),
            copied: 0,
            allowance: OnceCell::new(),
            looked_at: 0,
            families: OnceCell::new(),
        }
    }

    /// Normalises a schema, and every definition that it reaches.
    pub fn compile(&mut self, node: &Node<'b>) -> CompiledSchema {
        let address = std::ptr::from_ref(node.value()).addr();
        if let Some(known) = self.compiled.get(&address) {
            return known.clone();
        }
        let compiled = self.compile_value(node.pointer(), node.value());
        self.compiled.insert(address, compiled.clone());
        compiled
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
        // A place is read again for each reference into it, and for each use of a Swagger parameter.
        let mut seen = HashSet::new();
        self.findings.retain(|found| {
            seen.insert((found.document.clone(), found.pointer.clone(), found.message.clone()))
        });
        (self.table.into_definitions(), self.findings)
    }

    fn compile_value(&mut self, at: &str, value: &Value) -> CompiledSchema {
        let (schema, reach) = self.normalise(at.to_owned(), View::Whole, value);
        while let Some((at, view, definition)) = self.table.next_pending() {
            let (schema, reach) = if self.may_copy(definition) {
                self.normalise(at, view, definition)
            } else {
                self.refuse_copy(at)
            };
            self.table.define_pending(schema, reach);
        }
        let table::Faults { blocker, blocks_replies, slips } = self.table.faults_of(reach);
        CompiledSchema { schema: schema.into(), blocker, slips, blocks_replies }
    }

    fn may_copy(&mut self, definition: &Value) -> bool {
        if self.allows(self.copied) {
            self.copied += weight(definition);
        }
        self.allows(self.copied)
    }

    fn may_look_at(&mut self, schemas: usize) -> bool {
        self.looked_at = self.looked_at.saturating_add(schemas);
        self.allows(self.looked_at)
    }

    fn allows(&self, amount: usize) -> bool {
        amount <= LEAST_ALLOWANCE
            || amount <= *self.allowance.get_or_init(|| self.bundle.weight() * MAX_COPIES)
    }

    fn refuse_copy(&mut self, at: String) -> (Value, table::Reach) {
        let message = format!(
            "references into one another's targets repeat the document over {MAX_COPIES} times"
        );
        let mut normaliser = Normaliser::new(self, at, View::Whole);
        (normaliser.block(Blocker::new(codes::SCHEMA_TOO_LARGE, message)), normaliser.into_reach())
    }

    fn normalise(&mut self, at: String, view: View, value: &Value) -> (Value, table::Reach) {
        let dialect = self.bundle.dialect_at(&at).unwrap_or(self.dialect);
        let mut normaliser = Normaliser::new(self, at, view);
        (normaliser.root(value, dialect), normaliser.into_reach())
    }
}
