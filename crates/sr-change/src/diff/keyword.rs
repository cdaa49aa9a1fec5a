//! What a change to one keyword does to the values that a schema accepts.

use std::{cmp::Ordering, collections::HashSet, hash::Hash};

use serde_json::Value;
use sr_schema::compare_numbers;

use super::{Severity, identity, prose};

/// Which way the values of a schema travel.
#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub(super) enum Direction {
    Input,
    Output,
    /// Under a keyword such as `not`, where any shift may do harm.
    Either,
}

/// How the set of accepted values has moved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shift {
    None,
    Wider,
    Narrower,
    /// Both ways, or in a way that is not understood.
    Other,
}

impl Shift {
    /// A caller is safe with an input that accepts more, and an output that promises more.
    pub(super) fn severity(self, direction: Direction) -> Severity {
        match (self, direction) {
            (Self::None, _)
            | (Self::Wider, Direction::Input)
            | (Self::Narrower, Direction::Output) => Severity::Compatible,
            (Self::Wider | Self::Narrower | Self::Other, _) => Severity::Breaking,
        }
    }

    /// The shift of a set that has `gained` or `lost` members.
    pub(super) fn of_set(gained: bool, lost: bool) -> Self {
        match (gained, lost) {
            (false, false) => Self::None,
            (true, false) => Self::Wider,
            (false, true) => Self::Narrower,
            (true, true) => Self::Other,
        }
    }
}

/// Whether `keyword` holds text for a reader, and no rule.
pub(super) fn is_text(keyword: &str) -> bool {
    matches!(
        keyword,
        "title"
            | "description"
            | "example"
            | "examples"
            | "default"
            | "deprecated"
            | "$comment"
            | "externalDocs"
    )
}

/// The severity of a keyword that holds no schema going from `old` to `new`.
pub(super) fn severity(
    keyword: &str,
    old: Option<&Value>,
    new: Option<&Value>,
    direction: Direction,
) -> Severity {
    if is_text(keyword) {
        return Severity::Review;
    }
    let is_floor = matches!(
        keyword,
        "minimum" | "exclusiveMinimum" | "minLength" | "minItems" | "minProperties"
    );
    let is_ceiling = matches!(
        keyword,
        "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" | "maxProperties"
    );
    let only_restricts = is_floor
        || is_ceiling
        || matches!(keyword, "type" | "enum" | "const" | "pattern" | "multipleOf" | "uniqueItems");
    let shift = match (old, new) {
        _ if !only_restricts => Shift::Other,
        (None, _) => Shift::Narrower,
        (_, None) => Shift::Wider,
        (Some(old), Some(new)) if keyword == "type" => between(&types(old), &types(new)),
        (Some(Value::Array(old)), Some(Value::Array(new))) if keyword == "enum" => {
            between(&old.iter().map(identity).collect(), &new.iter().map(identity).collect())
        }
        (Some(Value::Number(old)), Some(Value::Number(new))) if is_floor || is_ceiling => {
            let has_risen = compare_numbers(new, old) == Ordering::Greater;
            if has_risen == is_ceiling { Shift::Wider } else { Shift::Narrower }
        }
        _ => Shift::Other,
    };
    let known: HashSet<_> = old.into_iter().flat_map(prose::within).collect();
    let brings_text = new.into_iter().flat_map(prose::within).any(|text| !known.contains(text));
    shift.severity(direction).max(if brings_text { Severity::Review } else { Severity::Compatible })
}

fn between<T: Eq + Hash>(old: &HashSet<T>, new: &HashSet<T>) -> Shift {
    Shift::of_set(!new.is_subset(old), !old.is_subset(new))
}

fn types(value: &Value) -> HashSet<&str> {
    let listed = value.as_array().into_iter().flatten().chain([value]);
    let mut types: HashSet<_> = listed.filter_map(Value::as_str).collect();
    if types.contains("number") {
        types.insert("integer");
    }
    types
}
