//! The next page of a connection, whether that is the result or a field inside it.

use serde_json::{Map, Value};
use sr_schema::{NextPage, ValidCall};

use super::Members;
use crate::query::Connection;

pub(super) fn next_page(call: &ValidCall, asked: &[Connection], result: &[u8]) -> Option<NextPage> {
    let told = asked.iter().filter_map(|connection| {
        let has_more = value_at(result, &connection.id, connection.direction.has_more)?;
        Some((connection, has_more.as_bool()?))
    });
    match told.collect::<Vec<_>>()[..] {
        [] => None,
        [(only, true)] => {
            Some(arguments(call, only, result).map_or(NextPage::OutOfReach, NextPage::Arguments))
        }
        // Joining pages follows one list, and would repeat the others.
        ref several if several.iter().any(|(_, has_more)| *has_more) => Some(NextPage::OutOfReach),
        _ => Some(NextPage::End),
    }
}

/// The arguments that differ in the next call. They are made from the caller's, so they hold no pin.
fn arguments(
    call: &ValidCall,
    connection: &Connection,
    result: &[u8],
) -> Option<Map<String, Value>> {
    let Connection { id, direction } = connection;
    let cursor =
        value_at(result, id, direction.cursor).filter(|it| it.is_string() || it.is_number());
    let cursor = cursor.filter(|_| !call.pins_field_argument(direction.argument))?;
    if id.is_empty() {
        return Some(Map::from_iter([(direction.argument.to_owned(), cursor)]));
    }
    let name = &call.endpoint().field_arguments()?.name;
    let mut by_field =
        call.arguments().get(name).and_then(Value::as_object).cloned().unwrap_or_default();
    let own = by_field.entry(id).or_insert(Map::new().into());
    own.as_object_mut()?.insert(direction.argument.to_owned(), cursor);
    Some(Map::from_iter([(name.clone(), by_field.into())]))
}

/// The value at the dotted `path` inside the field `id`.
fn value_at(result: &[u8], id: &str, path: &str) -> Option<Value> {
    let mut keys = id.split('.').chain(path.split('.')).filter(|key| !key.is_empty());
    let text = keys.try_fold(result, |object, key| {
        let members: Members<'_> = serde_json::from_slice(object).ok()?;
        Some(members.get(key).copied()?.get().as_bytes())
    })?;
    serde_json::from_slice(text).ok()
}
