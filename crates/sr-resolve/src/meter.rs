//! A bound on compiling. Whatever operations share is read once for each of them, so a small
//! document could otherwise ask for work and memory that grow with the square of its size.

use std::cell::Cell;

use serde_json::Value;
use sr_model::{Error, Result};

/// Text of this length costs about as much memory as one JSON value.
const BYTES_PER_STEP: usize = 64;

/// Counts steps. Once they run out, readers do no more work and the import fails.
#[derive(Debug)]
pub struct Meter {
    limit: usize,
    spent: Cell<usize>,
}

impl Meter {
    /// A meter for `limits.max_compile_steps`.
    #[must_use]
    pub fn new(limit: usize) -> Self {
        Self { limit, spent: Cell::new(0) }
    }

    /// Whether the work may go on after these steps.
    pub fn spend(&self, steps: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(steps));
        !self.is_exhausted()
    }

    /// Whether the work may go on after reading or copying all of a value.
    pub fn spend_on(&self, value: &Value) -> bool {
        !self.is_exhausted() && self.spend(weight(value))
    }

    /// Whether the steps have run out.
    pub fn is_exhausted(&self) -> bool {
        self.spent.get() > self.limit
    }

    /// Fails with `limit_exceeded` if the steps have run out.
    pub fn check(&self) -> Result<()> {
        if self.is_exhausted() {
            let what = "the number of steps that compiling the document takes";
            return Err(Error::limit(what, self.limit, "max_compile_steps"));
        }
        Ok(())
    }
}

/// The steps that copying a value takes.
pub(crate) fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / BYTES_PER_STEP,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| key.len() / BYTES_PER_STEP + weight(value)).sum()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}
