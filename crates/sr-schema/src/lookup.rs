//! Finds the field that an id names.

use serde_json::Value;

use crate::id::{self, Reading, Segment};
use crate::place::Place;

/// Members tried for one id. Only names that hold dots make more than one for each step.
const MOST_ATTEMPTS: usize = 1024;
/// How many of the dots of an id are tried as a part of a key, where no schema tells.
const MOST_GUESSES: usize = 8;

static ANYTHING: Value = Value::Bool(true);

/// A field with the schemas that declare it.
pub(crate) struct Found<'a> {
    pub(crate) path: Vec<Segment>,
    pub(crate) schemas: Vec<&'a Value>,
    /// How many steps at the end of the path lie in a value that no schema describes.
    pub(crate) free_steps: usize,
}

impl Found<'_> {
    /// The path, and its other readings: in a free-form object, `a.b` may be one key.
    pub(crate) fn paths(self) -> Vec<Vec<Segment>> {
        let (described, end) = (self.path.len() - self.free_steps, self.path.len());
        let joined = (described..end - 1).take(MOST_GUESSES).filter_map(|start| {
            let (before, rest) = self.path.split_at(start);
            let keys = rest.iter().map(Segment::key).collect::<Option<Vec<_>>>()?;
            Some([before, &[Segment::Key(keys.join("."))]].concat())
        });
        joined.chain([self.path.clone()]).collect()
    }
}

/// The field `id` of the value at `start`. With `by_key`, a step may also be a key of a map or of
/// a free-form object.
pub(crate) fn look_up<'a>(start: Place<'a>, id: &str, by_key: bool) -> Option<Found<'a>> {
    let (mut pending, mut last_resort) = (vec![(start, Vec::new(), id)], None);
    for _ in 0..MOST_ATTEMPTS {
        let Some((place, parents, id)) = pending.pop() else { break };
        if by_key && place.is_free_form() {
            let free = id::split(id)?;
            let (free_steps, path) = (free.len(), [parents, free].concat());
            return Some(Found { path, schemas: vec![&ANYTHING], free_steps });
        }
        let (values, first) = (if by_key { place.map_values() } else { Vec::new() }, pending.len());
        let is_declared = id::readings(id).any(|reading| !place.member(reading.key).is_empty());
        for Reading { key, arrays, rest } in id::readings(id) {
            let schemas = if is_declared { place.member(key) } else { values.clone() };
            if schemas.is_empty() || (key.is_empty() && !is_declared) {
                continue;
            }
            let mut path = [&parents[..], &[Segment::Key(key.to_owned())]].concat();
            if let Some(rest) = rest {
                path.extend(std::iter::repeat_n(Segment::Items, arrays));
                let inner = (0..arrays).fold(place.to(schemas), |place, _| place.items());
                // Of a map's keys, the shortest is tried first.
                pending
                    .insert(if is_declared { pending.len() } else { first }, (inner, path, rest));
            } else if arrays == 0 && is_declared {
                return Some(Found { path, schemas, free_steps: 0 });
            } else if arrays == 0 {
                last_resort.get_or_insert(Found { path, schemas, free_steps: 0 });
            }
        }
    }
    last_resort
}
