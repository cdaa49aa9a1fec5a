//! One evaluation of one value.
//!
//! A definition is evaluated at most once for each part of the value, so no combination of schema
//! and value costs exponential time, and the stack grows on the heap up to a bound.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::hash_map::Entry,
    fmt,
    rc::Rc,
};

use rustc_hash::FxHashMap;
use scoped_tls::scoped_thread_local;
use serde_json::Value;
use sr_model::{Error, ErrorCode, Result};

use super::{
    Engine, address, explain,
    pattern::{PATIENT_MATCHES, Pattern},
    unit::{BASE, Unit},
    with_stack, within,
};
use crate::violation::{Report, Token, Violation};

// boon's callbacks take no context, so it travels beside them.
scoped_thread_local!(static ENGINE: Engine);
scoped_thread_local!(static RUN: Run);
scoped_thread_local!(static UNIT: Unit);

/// The schemas that may be open at once, for each level that a value may nest.
const SCHEMAS_PER_LEVEL: usize = 64;
/// The violations that one run may write down, those of alternatives that it discards included.
const MOST_EXPLAINED: usize = 500_000;

/// Validates `value`, and only if it is invalid goes over it again to say why.
pub(super) fn evaluate(engine: &Engine, unit: &Unit, value: &Value) -> Result<Report> {
    let pass = |explains| {
        let run = Run { explains, patience: Cell::new(PATIENT_MATCHES), ..Run::default() };
        let verdict = ENGINE.set(engine, || RUN.set(&run, || run.unit(unit, value)));
        run.stopped.into_inner().map_or(Ok((verdict, run.unenforced.into_inner())), Err)
    };
    let (mut verdict, mut unenforced) = pass(false)?;
    if verdict.is_err() {
        let countless = || vec![Violation::new("schema", "is invalid in too many places to list")];
        (verdict, unenforced) =
            pass(true).unwrap_or_else(|_| (Err(countless().into()), unenforced));
    }
    let violations = verdict.err().map(|failure| failure.under(&[]).collect());
    Ok(Report::new(violations.unwrap_or_default(), explain::unenforced(value, unenforced)))
}

type Callback = std::result::Result<(), Box<dyn std::error::Error>>;

/// Called by boon for each digit of a check's number but the last.
pub(super) fn leading_digit(digit: usize) -> Callback {
    RUN.with(|run| run.number.set((run.number.get() + digit) * BASE));
    Ok(())
}

/// Called by boon for the last digit of a check's number.
pub(super) fn last_digit(digit: usize, value: &Value) -> Callback {
    let verdict = RUN.with(|run| {
        UNIT.with(|unit| match unit.checks.get(run.number.take() + digit) {
            Some(check) => check.apply(run, value),
            None => run.stop(Error::new(ErrorCode::Unsupported, "a schema lost one of its checks")),
        })
    });
    Ok(verdict?)
}

/// Whether a value is valid.
pub(super) type Verdict = std::result::Result<(), Failure>;

/// What each piece has said about each value, by position and address.
type Verdicts = RefCell<FxHashMap<(usize, usize), Verdict>>;

#[derive(Default)]
pub(super) struct Run {
    /// Whether failures carry their violations.
    explains: bool,
    explained: Cell<usize>,
    /// The digits read so far of a check's number.
    number: Cell<usize>,
    open_schemas: Cell<usize>,
    patience: Cell<u32>,
    containers: Verdicts,
    /// Kept only while one scalar is evaluated: boon makes short-lived strings of property names.
    scalar: Verdicts,
    unenforced: RefCell<FxHashMap<usize, String>>,
    /// A bound that was passed. It overrides every verdict, also under `not`.
    stopped: OnceCell<Error>,
}

impl Run {
    pub(super) fn piece(&self, index: usize, value: &Value) -> Verdict {
        let is_container = value.is_object() || value.is_array();
        let verdicts = if is_container { &self.containers } else { &self.scalar };
        let is_first_on_scalar = !is_container && verdicts.borrow().is_empty();
        let key = (index, address(value));
        match verdicts.borrow_mut().entry(key) {
            Entry::Occupied(known) => return known.get().clone(),
            // A definition that comes back to itself on one value asks nothing more of it.
            Entry::Vacant(unknown) => unknown.insert(Ok(())),
        };
        let verdict =
            ENGINE.with(|engine| match engine.pieces.get(index).map(|p| p.unit(engine)) {
                Some(Ok(unit)) => self.unit(unit, value),
                Some(Err(error)) => self.stop(error),
                None => self.stop(Error::new(ErrorCode::Unsupported, "a schema lost a definition")),
            });
        if is_first_on_scalar {
            verdicts.borrow_mut().clear();
        } else if verdict.is_err() {
            verdicts.borrow_mut().insert(key, verdict.clone());
        }
        verdict
    }

    pub(super) fn unit(&self, unit: &Unit, value: &Value) -> Verdict {
        if self.stopped.get().is_some() {
            return Err(Failure::default());
        }
        let open = self.open_schemas.get();
        let max_depth = ENGINE.with(|engine| engine.settings.max_depth);
        let levels = (open + unit.depth) / SCHEMAS_PER_LEVEL;
        if let Err(error) =
            within("a value's nesting in its schema", levels, max_depth, "max_depth")
        {
            return self.stop(error);
        }
        self.open_schemas.set(open + unit.depth);
        let failure = |error: boon::ValidationError<'_, '_>| self.explain(&error);
        let validate = || match &unit.quick {
            Some(quick) if !self.explains => {
                quick.holds(value).then_some(()).ok_or_else(Failure::default)
            }
            _ => unit.schemas.validate(value, unit.root).map_err(failure),
        };
        let verdict = with_stack(unit.depth, || UNIT.set(unit, validate));
        self.open_schemas.set(open);
        verdict
    }

    pub(super) fn matches(&self, pattern: &Pattern, text: &str) -> bool {
        self.stopped.get().is_none()
            && pattern.matches(text, &self.patience).unwrap_or_else(|| {
                let message = "matching a `pattern` exceeds the fixed bound on backtracking";
                self.stop(Error::new(ErrorCode::LimitExceeded, message)).is_ok()
            })
    }

    pub(super) fn require(&self, holds: bool, violation: impl FnOnce() -> Violation) -> Verdict {
        match (holds, self.explains) {
            (true, _) => Ok(()),
            (false, true) => Err(vec![violation()].into()),
            (false, false) => Err(Failure::default()),
        }
    }

    pub(super) fn note_unenforced(&self, keyword: &str, value: &Value) {
        self.unenforced.borrow_mut().entry(address(value)).or_insert_with(|| keyword.to_owned());
    }

    fn explain(&self, error: &boon::ValidationError<'_, '_>) -> Failure {
        if !self.explains || self.stopped.get().is_some() {
            return Failure::default();
        }
        let violations = explain::violations(error);
        self.explained.set(self.explained.get() + violations.len());
        if self.explained.get() > MOST_EXPLAINED {
            self.stopped
                .get_or_init(|| Error::new(ErrorCode::LimitExceeded, "too many violations"));
        }
        violations.into()
    }

    fn stop(&self, error: Error) -> Verdict {
        self.stopped.get_or_init(|| error);
        Err(Failure::default())
    }
}

/// Why a value is invalid, with paths that start at that value.
#[derive(Clone, Debug, Default)]
pub(super) struct Failure(Option<Rc<[Violation]>>);

impl Failure {
    /// The violations, seen from the value in which `path` leads to the invalid one.
    pub(super) fn under(&self, path: &[Token]) -> impl Iterator<Item = Violation> {
        self.0.iter().flat_map(|all| all.iter()).map(|violation| violation.clone().under(path))
    }
}

impl From<Vec<Violation>> for Failure {
    fn from(violations: Vec<Violation>) -> Self {
        Self(Some(violations.into()))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the value is invalid")
    }
}

impl std::error::Error for Failure {}
