//! Keeps a pinned name from the caller where it lies inside a body or an object parameter.

use serde_json::{Map, Value};
use sr_model::{Endpoint, Error, ErrorCode, Location, ParameterSpec, Result};

use crate::place::Place;

/// Whether a pin called `name` fixes `parameter`.
///
/// The wire name counts too: where `tenant` is both `query__tenant` and `body__tenant`, pinning
/// `tenant` must leave neither to the caller.
pub fn pin_covers(name: &str, parameter: &ParameterSpec) -> bool {
    parameter.name == name || parameter.wire_name == name
}

/// A pin sets whole parameters only. So a call is refused if the caller sets a pinned name inside
/// one, or if that is the only place for the name, and leaving it out would drop the filter.
pub(crate) fn check_members(
    endpoint: &Endpoint,
    arguments: &Map<String, Value>,
    pins: &Map<String, Value>,
) -> Result<()> {
    if pins.is_empty() {
        return Ok(());
    }
    let is_open = |parameter: &&ParameterSpec| !pins.keys().any(|pin| pin_covers(pin, parameter));
    let holds_members = |parameter: &&ParameterSpec| {
        matches!(parameter.location, Location::Body | Location::Query | Location::QueryString)
    };
    for parameter in endpoint.parameters.iter().filter(holds_members).filter(is_open) {
        let (holder, given) = (&parameter.name, arguments.get(&parameter.name));
        for pin in pins.keys() {
            if given.is_some_and(|value| sets(value, pin)) {
                let message = format!("`{holder}` would set `{pin}`, which is pinned");
                return Err(
                    Error::new(ErrorCode::InvalidArguments, message).with_help("leave it out")
                );
            }
            let is_applied = endpoint.parameters.iter().any(|other| pin_covers(pin, other));
            if !is_applied && declares(endpoint, parameter, pin) {
                let route = endpoint.route();
                let message =
                    format!("`{route}` takes `{pin}` inside `{holder}`, out of its pin's reach");
                return Err(Error::new(ErrorCode::Unsupported, message));
            }
        }
    }
    Ok(())
}

/// Some servers read names without regard to case.
fn sets(value: &Value, name: &str) -> bool {
    let records = value.as_array().into_iter().flatten().chain([value]);
    records
        .filter_map(Value::as_object)
        .flat_map(Map::keys)
        .any(|key| key.eq_ignore_ascii_case(name))
}

fn declares(endpoint: &Endpoint, parameter: &ParameterSpec, name: &str) -> bool {
    let root = Place::new(endpoint.definitions(), [&*parameter.schema]);
    !root.member(name).is_empty() || !root.items().member(name).is_empty()
}
