//! Evaluates schemas with boon, one definition at a time.
//!
//! boon compiles everything that a schema reaches, in quadratic time, and follows references
//! without a bound. So it never sees a `$ref`: each definition is a [`Unit`] of its own, compiled
//! when a value first reaches it, and a reference is a [`check`] that boon calls back. The
//! keywords that boon evaluates inexactly take the same way.

mod check;
mod complexity;
mod ecma;
mod explain;
pub(crate) mod keyword;
mod lower;
pub(crate) mod number;
mod pattern;
mod quick;
mod run;
mod unit;

use std::sync::OnceLock;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde_json::Value;
use sr_model::{Definitions, Finding, Result, Schema, walk};

use self::{complexity::Complexity, lower::Lowering, pattern::Patterns, unit::Unit};
pub(crate) use self::{complexity::within, keyword::applies_in_place};
use crate::{ValidationSettings, violation::Report};

/// The compiled form of one tool's definitions.
pub(crate) struct Engine {
    definitions: Definitions,
    settings: ValidationSettings,
    complexity: Complexity,
    patterns: Patterns,
    /// The definitions in their order, then their subschemas that must be units of their own.
    pieces: Vec<Piece>,
    /// The position in `pieces` of each such subschema, by address.
    inner: FxHashMap<usize, usize>,
}

/// A schema that compiles on first use.
pub(crate) struct Piece {
    pointer: String,
    holder: Schema,
    /// The address of the subschema of `holder` that is meant.
    address: usize,
    unit: OnceLock<Result<Unit>>,
}

impl Piece {
    /// The whole of `schema`, which findings locate at `pointer`.
    pub(crate) fn new(pointer: String, schema: &Schema) -> Self {
        Self { pointer, holder: schema.clone(), address: address(schema), unit: OnceLock::new() }
    }

    fn unit(&self, engine: &Engine) -> Result<&Unit> {
        let compile = || {
            let meant = walk::descendants(&self.holder).find(|s| address(s) == self.address);
            Lowering::compile(engine, meant.unwrap_or(&self.holder), &self.pointer)
        };
        self.unit.get_or_init(compile).as_ref().map_err(Clone::clone)
    }
}

impl Engine {
    pub(crate) fn new(definitions: &Definitions, settings: ValidationSettings) -> Self {
        let whole = |name: &str, schema: &Schema| Piece::new(format!("/$defs/{name}"), schema);
        let mut pieces: Vec<_> = definitions.iter().map(|(n, schema)| whole(n, schema)).collect();
        let mut inner = FxHashMap::default();
        for (name, schema) in definitions.iter() {
            for closed in walk::descendants(schema).skip(1).filter(|s| keyword::is_closed(s)) {
                inner.insert(address(closed), pieces.len());
                pieces.push(Piece { address: address(closed), ..whole(name, schema) });
            }
        }
        Self {
            definitions: definitions.clone(),
            settings,
            complexity: Complexity::new(definitions, &settings),
            patterns: Patterns::default(),
            pieces,
            inner,
        }
    }

    /// Refuses schemas that are, or that reach a definition that is, past a complexity bound.
    pub(crate) fn admit<'a>(&self, schemas: impl Iterator<Item = &'a Value>) -> Result<()> {
        self.complexity.admit(&self.definitions, &self.settings, schemas)
    }

    /// Validates `value`. The error is a bound that was passed, and says nothing about the value.
    pub(crate) fn evaluate(&self, piece: &Piece, value: &Value) -> Result<Report> {
        run::evaluate(self, piece.unit(self)?, value)
    }

    /// Compiles `roots` and all that they reach, and returns what cannot be enforced in them.
    pub(crate) fn compile<'a>(
        &'a self,
        roots: impl Iterator<Item = &'a Piece>,
    ) -> Result<Vec<Finding>> {
        let mut pending: Vec<_> = roots.collect();
        let mut seen = vec![false; self.pieces.len()];
        let mut findings = Vec::new();
        while let Some(piece) = pending.pop() {
            let unit = piece.unit(self)?;
            findings.extend_from_slice(&unit.findings);
            for &index in &unit.reached {
                if seen.get_mut(index).is_some_and(|seen| !std::mem::replace(seen, true)) {
                    pending.extend(self.pieces.get(index));
                }
            }
        }
        let mut pointers = IndexSet::new();
        findings.retain(|finding| pointers.insert(finding.pointer.clone()));
        Ok(findings)
    }
}

/// Tells a value from every other that is alive, however equal they are.
pub(crate) fn address(value: &Value) -> usize {
    std::ptr::from_ref(value).addr()
}

/// Runs `work`, which recurses through `levels` nested schemas, on a stack that is large enough.
fn with_stack<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    const BYTES_PER_LEVEL: usize = if cfg!(debug_assertions) { 32 << 10 } else { 8 << 10 };
    const SPARE_LEVELS: usize = 16;
    let needed = (levels + SPARE_LEVELS) * BYTES_PER_LEVEL;
    stacker::maybe_grow(needed, needed * 4, work)
}
