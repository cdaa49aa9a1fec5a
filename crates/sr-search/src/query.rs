//! What to search for, and on whose behalf.

use std::fmt;

use sr_model::Endpoint;

use crate::{rank::Signals, weights::WEIGHTS};

/// A request in plain words.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub(crate) text: &'a str,
    pub(crate) limit: usize,
    pub(crate) filter: Option<&'a Filter<'a>>,
    pub(crate) weights: &'a Signals,
}

type Filter<'a> = dyn Fn(&Endpoint) -> Visibility + Sync + 'a;

impl<'a> Query<'a> {
    /// Asks for the five best of all endpoints. The first 2,000 characters of `text` are read.
    pub fn new(text: &'a str) -> Self {
        Self { text, limit: 5, filter: None, weights: &WEIGHTS.signals }
    }

    /// Sets the most hits to return.
    #[must_use]
    pub fn limit(mut self, limit: usize) -> Self {
        self.limit = limit;
        self
    }

    /// Says how much of each endpoint the caller may see. Each search asks once for each endpoint.
    #[must_use]
    pub fn filter(mut self, filter: &'a (dyn Fn(&Endpoint) -> Visibility + Sync + 'a)) -> Self {
        self.filter = Some(filter);
        self
    }
}

impl fmt::Debug for Query<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Query").field("text", &self.text).finish_non_exhaustive()
    }
}

/// How much of an endpoint a caller may see.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Visibility {
    /// Nothing: hits, scores and confidence are as if it did not exist.
    Hidden,
    /// Some of its output fields are hidden from this caller, so none is searched.
    WithoutFields,
    /// All that was indexed.
    Full,
}
