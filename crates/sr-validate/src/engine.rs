//! The way in: one tool's schemas, and the reading of one value.

use std::fmt;

use indexmap::IndexSet;
use serde_json::Value;
use sr_model::{Definitions, ErrorCode, Finding, Result};

use crate::run::Run;
use crate::schema::{Library, complexity::Complexity, node::ANYTHING};
use crate::{Deadline, Parsed, Piece, Report, ValidationSettings, Violation};

/// How deeply a text may nest: as deeply as `serde_json` reads.
const DEEPEST_TEXT: usize = 127;

/// The compiled form of one tool's definitions. Each compiles when a value first reaches it.
pub struct Engine {
    library: Library,
    complexity: Complexity,
}

/// How one value is validated.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Options<'a> {
    /// When to give up.
    pub deadline: &'a Deadline,
    /// Whether `null` is accepted wherever it stands.
    pub forgives_null: bool,
    /// Whether the value is an array of values that the schema describes one by one.
    pub is_sequence: bool,
    /// Sorts violations into up to four groups. Only the first few of each group are kept.
    pub group: &'a dyn Fn(&Violation) -> usize,
}

impl<'a> Options<'a> {
    /// The schema as it is written.
    pub fn new(deadline: &'a Deadline) -> Self {
        Self { deadline, forgives_null: false, is_sequence: false, group: &|_| 0 }
    }
}

impl Engine {
    /// Measures the definitions, and compiles nothing.
    pub fn new(definitions: &Definitions, settings: ValidationSettings) -> Self {
        let complexity = Complexity::new(definitions, &settings);
        Self { library: Library::new(definitions, settings), complexity }
    }

    /// Refuses schemas that are, or that reach a definition that is, past a complexity bound.
    pub fn admit<'a>(&self, schemas: impl Iterator<Item = &'a Value>) -> Result<()> {
        self.complexity.admit(&self.library.definitions, &self.library.settings, schemas)
    }

    /// Validates the text of a value that `serde_json` wrote.
    ///
    /// # Errors
    /// A bound that was passed, which says nothing about the value.
    pub fn check(&self, piece: &Piece, json: &str, options: &Options<'_>) -> Result<Report> {
        let root = &piece.compiled(&self.library)?.root;
        let deepest = self.library.settings.max_depth.max(DEEPEST_TEXT).saturating_add(2);
        Ok(Run::read(Some(&self.library), root, json, deepest, options)?.0)
    }

    /// Reads and validates foreign text. It takes `text`, unless that is not JSON.
    ///
    /// # Errors
    /// `invalid_response` for text that is not JSON, and `timeout`. In place of the report, a bound
    /// that validation passed.
    pub fn read(
        &self,
        piece: &Piece,
        text: &mut String,
        options: &Options<'_>,
    ) -> Result<(Parsed, Result<Report>)> {
        let read = piece.compiled(&self.library).and_then(|compiled| {
            Run::read(Some(&self.library), &compiled.root, trim(text), DEEPEST_TEXT, options)
        });
        let (report, layout) = match read {
            Err(bound) if bound.code() == ErrorCode::LimitExceeded => {
                return Ok((Parsed::read(text, options.deadline)?, Err(bound)));
            }
            other => other?,
        };
        let parsed = layout.finish(std::mem::take(text), options.deadline)?;
        // A value that a later one replaced was validated too, and must not count.
        let again = || self.check(piece, parsed.text.as_str(), options);
        let report = if parsed.had_repeated_keys { again() } else { Ok(report) };
        Ok((parsed, report))
    }

    /// Compiles `roots` and all that they reach, and returns what cannot be enforced in them.
    pub fn compile<'a>(&'a self, roots: impl Iterator<Item = &'a Piece>) -> Result<Vec<Finding>> {
        let mut pending: Vec<_> = roots.collect();
        let mut seen = vec![false; self.library.pieces.len()];
        let mut findings = Vec::new();
        while let Some(piece) = pending.pop() {
            let compiled = piece.compiled(&self.library)?;
            findings.extend_from_slice(&compiled.findings);
            for &index in &compiled.reached {
                if seen.get_mut(index).is_some_and(|seen| !std::mem::replace(seen, true)) {
                    pending.extend(self.library.pieces.get(index));
                }
            }
        }
        let mut pointers = IndexSet::new();
        findings.retain(|finding| pointers.insert(finding.pointer.clone()));
        Ok(findings)
    }
}

impl Parsed {
    /// [`Engine::read`] without a schema.
    pub fn read(text: &mut String, deadline: &Deadline) -> Result<Self> {
        let options = Options::new(deadline);
        let (_, layout) = Run::read(None, &ANYTHING, trim(text), DEEPEST_TEXT, &options)?;
        layout.finish(std::mem::take(text), deadline)
    }
}

/// Many servers end their JSON with a line break, which is no reason to copy it.
fn trim(text: &mut String) -> &str {
    let end = text.trim_end_matches([' ', '\n', '\r', '\t']);
    if end.ends_with(['}', ']']) {
        text.truncate(end.len());
    }
    text
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options").finish_non_exhaustive()
    }
}
