//! Schemas, compiled one definition at a time. A reference is never inlined.

mod compile;
pub(crate) mod complexity;
pub(crate) mod constants;
mod ecma;
pub(crate) mod keyword;
pub(crate) mod node;
pub(crate) mod number;
pub(crate) mod pattern;
pub(crate) mod properties;

use std::{fmt, sync::OnceLock};

use sr_model::{Definitions, Finding, Result, Schema};

pub use self::complexity::within;
use self::{compile::Compiler, node::Node, pattern::Patterns};
use crate::ValidationSettings;

/// What the schemas of one tool share.
pub(crate) struct Library {
    pub(crate) definitions: Definitions,
    pub(crate) settings: ValidationSettings,
    patterns: Patterns,
    /// The definitions, in their order.
    pub(crate) pieces: Vec<Piece>,
}

/// A schema that compiles on first use. It belongs to the one engine that it is given to.
pub struct Piece {
    pointer: String,
    schema: Schema,
    compiled: OnceLock<Result<Box<Compiled>>>,
}

pub(crate) struct Compiled {
    pub(crate) root: Node,
    /// Its keywords that cannot be evaluated.
    pub(crate) findings: Vec<Finding>,
    /// The definitions that it refers to.
    pub(crate) reached: Vec<usize>,
}

impl Library {
    pub(crate) fn new(definitions: &Definitions, settings: ValidationSettings) -> Self {
        let piece = |(name, schema)| Piece::new(format!("/$defs/{name}"), schema);
        let pieces = definitions.iter().map(piece).collect();
        Self { definitions: definitions.clone(), settings, patterns: Patterns::default(), pieces }
    }
}

impl Piece {
    /// The whole of `schema`, which findings locate at `pointer`.
    pub fn new(pointer: String, schema: &Schema) -> Self {
        Self { pointer, schema: schema.clone(), compiled: OnceLock::new() }
    }

    pub(crate) fn compiled(&self, library: &Library) -> Result<&Compiled> {
        let compile = || Compiler::compile(library, &self.schema, &self.pointer).map(Box::new);
        self.compiled.get_or_init(compile).as_deref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Piece({})", self.pointer)
    }
}
