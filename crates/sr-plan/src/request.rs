//! What to plan.

use serde_json::{Map, Value};
use sr_model::{Error, ErrorCode, Result, text::shorten};

use crate::{Evidence, Offer, PlannedCall};

/// A longer request is refused: cutting it could drop the words that qualify the rest.
const MAX_CHARS: usize = 2000;
const MOST_CALLS: usize = 32;

/// A request in plain words, and what its caller knows or demands. Text alone converts into one.
#[derive(Clone, Debug)]
#[must_use]
pub struct PlanRequest {
    pub(crate) query: String,
    given: Vec<(String, Given)>,
    pub(crate) evidence: Evidence,
    pub(crate) max_calls: usize,
    pub(crate) max_fallbacks: usize,
}

#[derive(Clone, Debug)]
enum Given {
    Typed(Value),
    Text(String),
}

impl PlanRequest {
    /// Asks for at most four calls, each with at most two fallbacks.
    pub fn new(query: impl Into<String>) -> Self {
        let (query, evidence) = (query.into(), Evidence::default());
        Self { query, given: Vec::new(), evidence, max_calls: 4, max_fallbacks: 2 }
    }

    /// Gives an argument to each call that takes it, whatever the words or a model say.
    pub fn arg(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.given.push((name.into(), Given::Typed(value.into())));
        self
    }

    /// Like [`PlanRequest::arg`], for text that each endpoint's schema is to type.
    pub fn arg_text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.given.push((name.into(), Given::Text(text.into())));
        self
    }

    /// Plans only calls whose answering fields declare this.
    pub fn evidence(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    /// Sets the most calls, from 1 to 32.
    pub fn max_calls(self, most: usize) -> Self {
        Self { max_calls: most.clamp(1, MOST_CALLS), ..self }
    }

    /// Sets the most fallbacks of one call.
    pub fn max_fallbacks(self, max_fallbacks: usize) -> Self {
        Self { max_fallbacks, ..self }
    }

    /// The caller's arguments that `offer` takes.
    pub(crate) fn given_to(&self, offer: &Offer<'_>) -> Map<String, Value> {
        let taken = self.given.iter().filter(|(name, _)| offer.parameter(name).is_some());
        let typed = taken.map(|(name, given)| match given {
            Given::Typed(value) => (name.clone(), value.clone()),
            Given::Text(text) => (name.clone(), offer.parse(name, text)),
        });
        typed.collect()
    }

    pub(crate) fn given_names(&self) -> impl Iterator<Item = &str> {
        self.given.iter().map(|(name, _)| name.as_str())
    }

    pub(crate) fn check_length(&self) -> Result<()> {
        if self.query.chars().nth(MAX_CHARS).is_none() {
            return Ok(());
        }
        let message = format!("a request to plan has at most {MAX_CHARS} characters");
        Err(Error::new(ErrorCode::LimitExceeded, message).with_help("give long texts as arguments"))
    }

    /// An argument that went nowhere may have been meant to narrow a call, so it is no detail.
    pub(crate) fn check_all_given_are_used(&self, calls: &[PlannedCall]) -> Result<()> {
        let is_used = |name: &str| calls.iter().any(|call| call.arguments.contains_key(name));
        let unused = self.given_names().find(|name| !is_used(name));
        let Some((name, first)) = unused.zip(calls.first()) else { return Ok(()) };
        let message = format!("no planned call takes the argument {:?}", shorten(name, 80));
        Err(Error::new(ErrorCode::InvalidArguments, message)
            .with_help(format!("`describe {}` lists its arguments", first.route)))
    }
}

impl From<&str> for PlanRequest {
    fn from(query: &str) -> Self {
        Self::new(query)
    }
}

impl From<String> for PlanRequest {
    fn from(query: String) -> Self {
        Self::new(query)
    }
}
