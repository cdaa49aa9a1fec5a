//! `pattern`, matched in linear time where possible and by bounded backtracking elsewhere.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::ecma::{Repeats, translate};

const MAX_PATTERN_BYTES: usize = 64 << 10;
const MAX_AUTOMATON_BYTES: usize = 1 << 20;
/// Backtracking steps that any one string may take.
const QUICK_STEPS: usize = 2_000;
/// Backtracking steps that a few strings of each value may take.
const PATIENT_STEPS: usize = 1_000_000;
/// How many those few are, so that many slow strings cannot add up.
pub(crate) const PATIENT_MATCHES: u32 = 64;

/// A compiled regular expression of a schema.
pub(crate) struct Pattern {
    source: String,
    matcher: Matcher,
}

enum Matcher {
    Linear(regex::Regex),
    Backtracking { quick: fancy_regex::Regex, patient: OnceLock<Option<fancy_regex::Regex>> },
}

impl Pattern {
    fn new(source: &str) -> Option<Self> {
        if source.len() > MAX_PATTERN_BYTES {
            return None;
        }
        let unrolled = translate(source, Repeats::Unrolled)?;
        let matcher =
            match regex::RegexBuilder::new(&unrolled).size_limit(MAX_AUTOMATON_BYTES).build() {
                Ok(linear) => Matcher::Linear(linear),
                Err(_) => {
                    let counted =
                        || backtracking(&translate(source, Repeats::Counted)?, QUICK_STEPS);
                    let quick = backtracking(&unrolled, QUICK_STEPS).or_else(counted)?;
                    Matcher::Backtracking { quick, patient: OnceLock::new() }
                }
            };
        Some(Self { source: source.to_owned(), matcher })
    }

    /// The pattern as the schema wrote it.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// The pattern in the syntax of `regex`, if it needs no backtracking.
    pub(crate) fn linear(&self) -> Option<&str> {
        match &self.matcher {
            Matcher::Linear(regex) => Some(regex.as_str()),
            Matcher::Backtracking { .. } => None,
        }
    }

    /// Whether `text` matches, or `None` if deciding would take more than the `patience` left.
    pub(crate) fn matches(&self, text: &str, patience: &Cell<u32>) -> Option<bool> {
        match &self.matcher {
            Matcher::Linear(regex) => Some(regex.is_match(text)),
            Matcher::Backtracking { quick, patient } => quick.is_match(text).ok().or_else(|| {
                patience.set(patience.get().checked_sub(1)?);
                let patient = patient.get_or_init(|| backtracking(quick.as_str(), PATIENT_STEPS));
                patient.as_ref()?.is_match(text).ok()
            }),
        }
    }
}

fn backtracking(pattern: &str, steps: usize) -> Option<fancy_regex::Regex> {
    let mut builder = fancy_regex::RegexBuilder::new(pattern);
    builder.backtrack_limit(steps).delegate_size_limit(MAX_AUTOMATON_BYTES).build().ok()
}

/// The patterns of one tool, each compiled once. Only compiling a schema takes the lock.
#[derive(Default)]
pub(crate) struct Patterns(Mutex<HashMap<String, Option<Arc<Pattern>>>>);

impl Patterns {
    /// The compiled pattern, or `None` if `source` is not a regular expression.
    pub(crate) fn get(&self, source: &str) -> Option<Arc<Pattern>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(source.to_owned()).or_insert_with(|| Pattern::new(source).map(Arc::new)).clone()
    }
}
