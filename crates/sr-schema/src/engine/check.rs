//! The keywords that are evaluated here rather than by boon.

use std::{cmp::Ordering, collections::HashSet, sync::Arc};

use serde_json::{Map, Number, Value};
use sr_model::text::shorten;

use super::{
    number,
    pattern::Pattern,
    run::{Run, Verdict},
    unit::Unit,
};
use crate::violation::{Token, Violation};

const LONGEST_QUOTED_PATTERN: usize = 200;

/// One keyword of one schema.
pub(super) enum Check {
    /// The value must satisfy the engine's piece at this position.
    Piece(usize),
    /// The value must satisfy a subschema that is compiled apart.
    Unit(Box<Unit>),
    Pattern(Arc<Pattern>),
    MultipleOf(Number),
    /// A bound too large for an exact `f64` comparison.
    Bound(Bound, Number),
    Members(Members),
    /// A keyword that cannot be evaluated. It passes, and the run notes the value.
    Unenforced {
        keyword: String,
        judges: fn(&Value) -> bool,
    },
}

impl Check {
    pub(super) fn bound(keyword: &str, limit: &Number) -> Self {
        let bound = match keyword {
            "minimum" => Bound::Minimum,
            "maximum" => Bound::Maximum,
            "exclusiveMinimum" => Bound::ExclusiveMinimum,
            _ => Bound::ExclusiveMaximum,
        };
        Self::Bound(bound, limit.clone())
    }

    pub(super) fn apply(&self, run: &Run, value: &Value) -> Verdict {
        match (self, value) {
            (Self::Piece(index), _) => run.piece(*index, value),
            (Self::Unit(unit), _) => run.unit(unit, value),
            (Self::Members(members), Value::Object(object)) => members.apply(run, object),
            (Self::Pattern(pattern), Value::String(text)) => {
                run.require(run.matches(pattern, text), || {
                    let pattern = shorten(pattern.source(), LONGEST_QUOTED_PATTERN);
                    Violation::new("pattern", format!("must match {pattern}"))
                })
            }
            (Self::MultipleOf(step), Value::Number(given)) => run
                .require(number::is_multiple(given, step), || {
                    Violation::new("multipleOf", format!("must be a multiple of {step}"))
                }),
            (Self::Bound(bound, limit), Value::Number(given)) => {
                run.require(bound.admits(number::compare(given, limit)), || bound.violation(limit))
            }
            (Self::Unenforced { keyword, judges }, _) if judges(value) => {
                run.note_unenforced(keyword, value);
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// The four keywords that limit a number.
#[derive(Clone, Copy)]
pub(super) enum Bound {
    Minimum,
    Maximum,
    ExclusiveMinimum,
    ExclusiveMaximum,
}

impl Bound {
    fn admits(self, value_to_limit: Ordering) -> bool {
        match self {
            Self::Minimum => value_to_limit.is_ge(),
            Self::Maximum => value_to_limit.is_le(),
            Self::ExclusiveMinimum => value_to_limit.is_gt(),
            Self::ExclusiveMaximum => value_to_limit.is_lt(),
        }
    }

    pub(super) fn violation(self, limit: &Number) -> Violation {
        let (keyword, relation) = match self {
            Self::Minimum => ("minimum", "at least"),
            Self::Maximum => ("maximum", "at most"),
            Self::ExclusiveMinimum => ("exclusiveMinimum", "more than"),
            Self::ExclusiveMaximum => ("exclusiveMaximum", "less than"),
        };
        Violation::new(keyword, format!("must be {relation} {limit}"))
    }
}

/// `patternProperties`, and the `additionalProperties` beside it.
pub(super) struct Members {
    pub(super) named: HashSet<String>,
    pub(super) matched: Vec<(Arc<Pattern>, Unit)>,
    pub(super) others: Option<Box<Unit>>,
}

impl Members {
    fn apply(&self, run: &Run, object: &Map<String, Value>) -> Verdict {
        let mut valid = true;
        let mut violations = Vec::new();
        for (name, member) in object {
            let matching = self.matched.iter().filter(|(pattern, _)| run.matches(pattern, name));
            let mut units: Vec<_> = matching.map(|(_, unit)| unit).collect();
            if units.is_empty() && !self.named.contains(name) {
                units.extend(self.others.as_deref());
            }
            for failure in units.into_iter().filter_map(|unit| run.unit(unit, member).err()) {
                valid = false;
                violations.extend(failure.under(&[Token::Key(name.clone())]));
            }
        }
        if valid { Ok(()) } else { Err(violations.into()) }
    }
}
