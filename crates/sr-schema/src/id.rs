//! Field ids, such as `data[].band_gap`.
//!
//! A member's name may itself hold `.` or `[]`, as `@odata.count` does. So an id is never split
//! up front: each reading of it is tried against the schema or the value at hand.

use serde_json::{Map, Value};

/// One step from a result to a field.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum Segment {
    Key(String),
    /// Each item of an array.
    Items,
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

/// Calls `visit` with each object in `value` that may hold the field `id`, and the field's key.
///
/// Arrays are entered wherever they are, so a result of an unexpected shape is still reached.
pub(crate) fn visit(
    value: &mut Value,
    id: &str,
    visit: &mut dyn FnMut(&mut Map<String, Value>, &str),
) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| self::visit(item, id, visit)),
        Value::Object(members) => {
            for Reading { key, rest, .. } in readings(id) {
                match (rest, members.get_mut(key)) {
                    (_, None) => {}
                    (Some(rest), Some(member)) => self::visit(member, rest, visit),
                    (None, Some(_)) => visit(members, key),
                }
            }
        }
        _ => {}
    }
}
