//! Field ids, such as `data[].band_gap`.
//!
//! A member's name may itself hold `.` or `[]`, as `@odata.count` does. So an id is never split
//! up front: each reading of it is tried against the schema or the value at hand.

use std::borrow::Cow;

/// One step from a result to a field.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Segment {
    Key(String),
    /// Each item of an array.
    Items,
}

impl Segment {
    pub(crate) fn key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Items => None,
        }
    }
}

/// One way to read the start of an id.
pub(crate) struct Reading<'a> {
    pub(crate) key: &'a str,
    /// How many `[]` follow the key.
    pub(crate) arrays: usize,
    /// What follows the next dot, unless the id ends.
    pub(crate) rest: Option<&'a str>,
}

/// Every way to read the start of `id`, shortest key first.
pub(crate) fn readings(id: &str) -> impl Iterator<Item = Reading<'_>> {
    let ends = id.match_indices(['.', '[']).map(|(end, _)| end).chain([id.len()]);
    ends.filter_map(|end| {
        let (key, after) = id.split_at(end);
        let tail = after.trim_start_matches("[]");
        let rest = if tail.is_empty() { None } else { Some(tail.strip_prefix('.')?) };
        Some(Reading { key, arrays: (after.len() - tail.len()) / 2, rest })
    })
}

/// The id of the field at `path`.
pub(crate) fn of(path: &[Segment]) -> String {
    let mut id = String::new();
    for (index, segment) in path.iter().enumerate() {
        match segment {
            Segment::Key(key) => id.extend([if index == 0 { "" } else { "." }, key]),
            Segment::Items => id += "[]",
        }
    }
    id
}

/// Whether the field `id` is the field `outer` or lies inside it, whatever arrays are between.
pub(crate) fn is_within(id: &str, outer: &str) -> bool {
    let (id, outer) = (id.replace("[]", ""), outer.replace("[]", ""));
    id.strip_prefix(&outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// The steps of `id` if no key holds a dot, or `None` if it names no member.
pub(crate) fn split(id: &str) -> Option<Vec<Segment>> {
    let mut path = Vec::new();
    for step in id.split('.') {
        let key = Some(step.trim_end_matches("[]")).filter(|key| !key.is_empty())?;
        path.push(Segment::Key(key.to_owned()));
        path.extend(std::iter::repeat_n(Segment::Items, (step.len() - key.len()) / 2));
    }
    (path.last() != Some(&Segment::Items)).then_some(path)
}

/// Where a member lies, seen from a field.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Relation {
    Apart,
    Above,
    Same,
    Inside,
}

/// Relates the member that `keys` lead to, through any arrays, to the field `id`.
pub(crate) fn relate(keys: &[Cow<'_, str>], id: &str) -> Relation {
    let mut rest = Some(id);
    for key in keys {
        let Some(id) = rest else { return Relation::Inside };
        rest = match id.strip_prefix(&**key).map(|after| after.trim_start_matches("[]")) {
            Some("") => None,
            Some(after) if after.starts_with('.') => after.get(1..),
            _ => return Relation::Apart,
        };
    }
    if rest.is_some() { Relation::Above } else { Relation::Same }
}
