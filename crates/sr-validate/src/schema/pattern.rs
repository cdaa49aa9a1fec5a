//! `pattern`, matched in linear time where possible and by bounded backtracking elsewhere.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sr_model::{Error, ErrorCode, Result};

use super::ecma::{Repeats, translate};
use crate::Deadline;

const MAX_PATTERN_BYTES: usize = 64 << 10;
const MAX_AUTOMATON_BYTES: usize = 1 << 20;
/// The backtracking steps that a string is given, one bound after the other.
const STEPS: [usize; 4] = [64, 2_000, 50_000, 1_000_000];
/// One step of a lookaround can read the whole string, and a match cannot be interrupted. So a
/// string gets no bound that, times its length, is above this.
const MOST_BYTES_READ: usize = 1 << 31;
/// Above this, a match does not start unless the deadline is some way off.
const FEW_BYTES_READ: usize = 1 << 19;
/// How many strings of one value may get more than the second bound.
pub(crate) const SLOW_MATCHES: u32 = 64;

/// A regular expression of a schema. Its automaton is built when a string first meets it.
pub(crate) struct Pattern {
    source: String,
    /// In the syntax of `regex` and `fancy-regex`.
    translated: String,
    /// Whether it has neither lookaround nor backreferences.
    is_regular: bool,
    matcher: OnceLock<Option<Matcher>>,
}

enum Matcher {
    Linear(regex::Regex),
    /// One for each of [`STEPS`].
    Backtracking(String, Box<[OnceLock<Option<fancy_regex::Regex>>; STEPS.len()]>),
}

impl Pattern {
    fn new(source: &str) -> Option<Self> {
        let short = Some(source).filter(|source| source.len() <= MAX_PATTERN_BYTES)?;
        let translated = translate(short, Repeats::Unrolled)?;
        let is_regular = regex_syntax::parse(&translated).is_ok();
        let pattern =
            Self { source: source.to_owned(), translated, is_regular, matcher: OnceLock::new() };
        (is_regular || pattern.matcher().is_some()).then_some(pattern)
    }

    fn matcher(&self) -> Option<&Matcher> {
        let build = || {
            let mut builder = regex::RegexBuilder::new(&self.translated);
            if let Ok(linear) = builder.size_limit(MAX_AUTOMATON_BYTES).build() {
                return Some(Matcher::Linear(linear));
            }
            let [least, ..] = STEPS;
            let counted = || backtracking(&translate(&self.source, Repeats::Counted)?, least);
            let first = backtracking(&self.translated, least).or_else(counted)?;
            let (text, mut first) = (first.as_str().to_owned(), Some(first));
            let slot = |_| first.take().map_or_else(OnceLock::new, |it| Some(it).into());
            Some(Matcher::Backtracking(text, Box::new(STEPS.map(slot))))
        };
        self.matcher.get_or_init(|| crate::with_stack(build)).as_ref()
    }

    /// The pattern as the schema wrote it.
    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// Whether `text` matches, or `None` if the pattern turns out too large to be built.
    pub(crate) fn matches(
        &self,
        text: &str,
        slow_matches_left: &mut u32,
        deadline: &Deadline,
    ) -> Result<Option<bool>> {
        if self.matcher.get().is_none() {
            deadline.check_ample()?;
        }
        let (pattern, matchers) = match self.matcher() {
            None => return Ok(None),
            Some(Matcher::Linear(regex)) => return Ok(Some(regex.is_match(text))),
            Some(Matcher::Backtracking(pattern, matchers)) => (pattern, matchers),
        };
        for (tier, (steps, matcher)) in STEPS.into_iter().zip(matchers.iter()).enumerate() {
            let bytes_read = steps.saturating_mul(text.len());
            if (tier > 0 && !self.is_regular && bytes_read > MOST_BYTES_READ)
                || (tier == 2 && *slow_matches_left == 0)
            {
                break;
            }
            *slow_matches_left -= u32::from(tier == 2);
            let is_brief = tier < 2 && bytes_read <= FEW_BYTES_READ;
            if is_brief { deadline.check() } else { deadline.check_ample() }?;
            let matcher = matcher.get_or_init(|| backtracking(pattern, steps));
            if let Some(verdict) = matcher.as_ref().and_then(|it| it.is_match(text).ok()) {
                return Ok(Some(verdict));
            }
        }
        let message = "matching a `pattern` exceeds the fixed bound on backtracking";
        Err(Error::new(ErrorCode::LimitExceeded, message))
    }
}

fn backtracking(pattern: &str, steps: usize) -> Option<fancy_regex::Regex> {
    let mut builder = fancy_regex::RegexBuilder::new(pattern);
    builder.backtrack_limit(steps).delegate_size_limit(MAX_AUTOMATON_BYTES).build().ok()
}

/// The patterns of one tool, each kept once. Only compiling a schema takes the lock.
#[derive(Default)]
pub(crate) struct Patterns(Mutex<HashMap<String, Option<Arc<Pattern>>>>);

impl Patterns {
    /// The pattern, or `None` if `source` is not a regular expression.
    pub(crate) fn get(&self, source: &str) -> Option<Arc<Pattern>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(source.to_owned()).or_insert_with(|| Pattern::new(source).map(Arc::new)).clone()
    }
}
