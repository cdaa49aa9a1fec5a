//! Where else a name occurs in an endpoint's results.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;
use sr_model::{Endpoint, walk};

use crate::fields::success_schemas;
use crate::hidden::{ANYWHERE, last_name};
use crate::place::{Place, address};
use crate::{Fields, Hidden, id, lookup::look_up};

/// The objects of one result that are looked into, shallowest first.
const MOST_OBJECTS: usize = 500;
/// A recursive or shared schema is entered this often.
const MOST_VISITS: usize = 2;

impl Hidden {
    /// The ids of fields that have the name of the hidden field `id`, and are not hidden. A `*` in
    /// them stands for the keys of a map.
    pub fn other_places(&self, endpoint: &Endpoint, id: &str) -> Vec<String> {
        if id.starts_with(ANYWHERE) {
            return Vec::new();
        }
        let fields = Fields::new(endpoint).hiding(self);
        let (name, mut visits, mut found) = (last_name(id), HashMap::new(), Vec::new());
        let mut pending = VecDeque::from([(String::new(), fields.record().0.for_listing())]);
        for _ in 0..MOST_OBJECTS {
            let Some((parent, mut place)) = pending.pop_front() else { break };
            place.branches.retain(|branch| {
                *visits.entry(address(branch)).and_modify(|n| *n += 1).or_insert(1) <= MOST_VISITS
            });
            let inside = |step: &str| {
                if parent.is_empty() { step.to_owned() } else { format!("{parent}.{step}") }
            };
            let members = place.members().into_iter().chain([("*", place.map_values())]);
            let mut next = Vec::from_iter(
                (!parent.is_empty()).then(|| (format!("{parent}[]"), place.items())),
            );
            for (key, schemas) in members.filter(|(key, _)| !self.hides(&inside(key))) {
                found.extend((key == name).then(|| inside(key)));
                next.push((inside(key), place.to(schemas)));
            }
            pending.extend(next.into_iter().filter(|(_, place)| {
                place.types().iter().any(|it| matches!(*it, "object" | "array"))
                    || !place.map_values().is_empty()
            }));
        }
        found
    }
}

/// Whether any object in the endpoint's results, at any depth, has the field `id`.
pub(crate) fn is_anywhere(endpoint: &Endpoint, id: &str) -> bool {
    let definitions = endpoint.definitions();
    let reached = definitions.reachable(success_schemas(endpoint));
    let roots = success_schemas(endpoint).chain(reached.iter().map(|(_, schema)| &**schema));
    let declares = |members: &Value| id::readings(id).any(|it| members.get(it.key).is_some());
    let mut objects =
        roots.flat_map(walk::descendants).filter(|it| it.get("properties").is_some_and(declares));
    objects.any(|object| look_up(Place::new(definitions, [object]), id, false).is_some())
}
