//! The three answers of a test, and the bound on the work of getting them.

use std::cell::Cell;
use std::ops::Not;

/// The answer of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    /// The test cannot be evaluated.
    Unknown,
    Yes,
}

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Not for Truth {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Unknown => Self::Unknown,
            Self::Yes => Self::No,
        }
    }
}

/// What a test is for. Doubt must never favour the call, so the two read a value differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Passing lets a call through: it must hold for every item, as it is written.
    Grant,
    /// Passing holds a call back: it is enough that it holds for one item, in any spelling.
    Restrict,
}

impl Purpose {
    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::Grant => Self::Restrict,
            Self::Restrict => Self::Grant,
        }
    }

    pub(crate) fn combine(self, left: Truth, right: Truth) -> Truth {
        match (left, right, self) {
            (Truth::Unknown, _, _) | (_, Truth::Unknown, _) => Truth::Unknown,
            (_, _, Self::Grant) => left.min(right),
            (_, _, Self::Restrict) => left.max(right),
        }
    }

    /// The answer for a list of answers. An empty list passes no test.
    pub(crate) fn fold(self, answers: impl Iterator<Item = Truth>) -> Truth {
        let mut folded = None;
        for answer in answers {
            if answer == Truth::Unknown {
                return answer;
            }
            folded = Some(folded.map_or(answer, |earlier| self.combine(earlier, answer)));
        }
        folded.unwrap_or(Truth::No)
    }
}

/// The work that one decision may still do. Its unit is about that of comparing two names.
pub(crate) struct Effort(Cell<usize>);

impl Effort {
    const LIMIT: usize = 1_000_000;

    pub(crate) fn new() -> Self {
        Self(Cell::new(Self::LIMIT))
    }

    /// Says whether that much was left. Once it was not, nothing is.
    pub(crate) fn spend(&self, units: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(units));
        self.0.get() > 0
    }
}
