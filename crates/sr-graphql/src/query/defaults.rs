//! What is asked of an object when the caller names none of its fields.

use serde_json::Value;
use sr_model::{Definitions, Schema};

use super::types::Composite;

/// The names that say which record it is.
const IDENTIFIERS: [&str; 5] = ["id", "_id", "uuid", "code", "slug"];
/// After those, the names that say most about a record. Then shorter names come first.
#[rustfmt::skip]
const PREFERRED: [&str; 16] = [
    "name", "title", "login", "number", "identifier", "key", "state", "status", "message", "email",
    "url", "description", "createdAt", "updatedAt", "created_at", "updated_at",
];
/// A type with no more fields, and no identifier, is taken for a wrapper around records.
const MOST_WRAPPER_FIELDS: usize = 12;
const WRAPPER_NAMES: [&str; 3] = ["Payload", "Response", "Result"];
/// A wrapper holds a connection, which holds edges, which hold the records.
const MOST_WRAPPERS: usize = 3;

/// How many scalars are asked of each of `alternatives` types.
pub(super) fn most_scalars(alternatives: usize) -> usize {
    match alternatives {
        0..=8 => 16,
        9..=32 => 4,
        _ => 1,
    }
}

/// Some scalars of `ty`, and the fields that hold its records if it is a wrapper. It lies inside
/// `level` wrappers. The choice does not depend on the order of fields, which a lock does not keep.
pub(super) fn choose<'a>(
    ty: Composite<'a>,
    definitions: &'a Definitions,
    level: usize,
    most_scalars: usize,
    is_usable: impl Fn(&str, &Value) -> bool,
) -> Vec<&'a str> {
    let (mut scalars, mut objects) = (Vec::new(), Vec::new());
    for (name, field) in ty.fields.iter().filter(|(_, it)| it.get("deprecated").is_none()) {
        match Composite::of(field, definitions) {
            _ if name.starts_with("__") || !is_usable(name, field) => {}
            None => scalars.push(name.as_str()),
            // Many servers demand a page size that their schemas call optional.
            Some(_) if Schema::arguments(field).is_none() => objects.push(name.as_str()),
            Some(_) => {}
        }
    }
    let is_small = scalars.len() + objects.len() <= MOST_WRAPPER_FIELDS;
    let is_wrapper = WRAPPER_NAMES.iter().any(|end| ty.name.ends_with(end))
        || (is_small && !IDENTIFIERS.iter().any(|name| ty.has(name)));
    let records = match () {
        () if ty.has("pageInfo") || ty.name.ends_with("Connection") => {
            ["nodes", "edges", "items"].into_iter().find(|name| objects.contains(name))
        }
        () => (ty.has("node") && !ty.has("id")).then_some("node"),
    };
    objects.retain(|name| match records {
        Some(records) => *name == records && level < MOST_WRAPPERS,
        None => level == 0 && (is_wrapper || ["errors", "userErrors"].contains(name)),
    });
    objects.sort_unstable();
    objects.truncate(MOST_WRAPPER_FIELDS);

    scalars.sort_by_cached_key(|name| {
        let known = IDENTIFIERS.iter().chain(&PREFERRED).position(|known| known == name);
        (known.unwrap_or(usize::MAX), name.len(), *name)
    });
    scalars.truncate(most_scalars);
    [scalars, objects].concat()
}
