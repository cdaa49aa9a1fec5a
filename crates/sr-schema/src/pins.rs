//! Which parameters a pin fixes, and how its name is kept from the caller everywhere else.

use serde_json::{Map, Value};
use sr_model::{Endpoint, Error, ErrorCode, Location, ParameterSpec, Result, names};

use crate::presence::{Presence, body_hides, presence_at_any_depth, presence_in_bodies};

/// Whether a pin called `name` fixes `parameter`.
///
/// The wire name counts too, in [any spelling](names): where `tenant` is both `query__tenant` and
/// `body__Tenant`, pinning `tenant` must leave neither to the caller.
pub fn pin_covers(name: &str, parameter: &ParameterSpec) -> bool {
    parameter.name == name || names::same(name, &parameter.wire_name)
}

/// The pin that fixes `parameter`. Of several, the one that names it most exactly does.
pub fn pin_for<'a, P>(
    parameter: &ParameterSpec,
    pins: impl IntoIterator<Item = (&'a String, P)>,
) -> Option<P> {
    let covering = pins.into_iter().filter(|(name, _)| pin_covers(name, parameter));
    let inexact = |name: &String| (*name != parameter.name, *name != parameter.wire_name);
    covering.min_by_key(|(name, _)| inexact(name)).map(|(_, pin)| pin)
}

/// A pin sets whole parameters only. This refuses an endpoint that takes the name only where the
/// pin cannot set it, since a call would go without the filter.
///
/// # Errors
/// `unsupported`.
pub fn check_pin_reach<'a>(
    endpoint: &Endpoint,
    pins: impl Iterator<Item = &'a String> + Clone,
) -> Result<()> {
    let is_applied = |pin: &&String| endpoint.parameters.iter().any(|it| pin_covers(pin, it));
    for pin in pins.clone().filter(|pin| !is_applied(pin)) {
        let (route, steps) = (endpoint.route(), [pin.clone()]);
        let mut holders = open_holders(endpoint, pins.clone());
        let message = match holders.find(|it| declares(endpoint, it, pin)) {
            Some(ParameterSpec { name, .. }) => {
                format!("`{route}` takes `{pin}` inside `{name}`, where its pin cannot set it")
            }
            None if endpoint.variant() > 0
                && presence_in_bodies(endpoint, &steps) == Presence::Declared =>
            {
                format!("`{route}` takes `{pin}` in another media type, so its pin cannot set it")
            }
            None => continue,
        };
        return Err(Error::new(ErrorCode::Unsupported, message));
    }
    Ok(())
}

/// Refuses a call that sets a pinned name inside a parameter, or that no pin can be applied to.
pub(crate) fn check_members(
    endpoint: &Endpoint,
    arguments: &Map<String, Value>,
    pins: &Map<String, Value>,
) -> Result<()> {
    if pins.is_empty() {
        return Ok(());
    }
    for holder in open_holders(endpoint, pins.keys()) {
        let Some(value) = arguments.get(&holder.name) else { continue };
        let is_body = holder.location == Location::Body;
        let hides = |pin: &str| is_body && body_hides(endpoint, value, &names::steps(pin));
        if let Some(pin) = pins.keys().find(|pin| sets(holder, value, pin) || hides(pin)) {
            let message = format!("`{}` could set `{pin}`, which is pinned", holder.name);
            let help = match value.is_string() {
                true => "text cannot be checked; send the body as JSON or as a form",
                false => "leave it out",
            };
            return Err(Error::new(ErrorCode::InvalidArguments, message).with_help(help));
        }
    }
    check_pin_reach(endpoint, pins.keys())
}

/// [`check_members`] for the `parameters` of an output field.
pub(crate) fn check_field_members(
    endpoint: &Endpoint,
    parameters: &[ParameterSpec],
    arguments: &Map<String, Value>,
    pins: &Map<String, Value>,
) -> Result<()> {
    for pin in pins.keys() {
        let is_applied = parameters.iter().any(|it| pin_covers(pin, it));
        for holder @ ParameterSpec { name, .. } in parameters {
            if arguments.get(name).is_some_and(|value| sets(holder, value, pin)) {
                let message = format!("`{name}` could set `{pin}`, which is pinned");
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
            let is_open = !is_applied && pin_for(holder, pins).is_none();
            if is_open && declares(endpoint, holder, pin) {
                let message = format!("`{pin}` is inside `{name}`, where its pin cannot set it");
                return Err(Error::new(ErrorCode::Unsupported, message));
            }
        }
    }
    Ok(())
}

/// The parameters that no pin fixes, and whose members a server may read as names of their own.
fn open_holders<'e, 'p>(
    endpoint: &'e Endpoint,
    pins: impl Iterator<Item = &'p String> + Clone,
) -> impl Iterator<Item = &'e ParameterSpec> {
    let holders = endpoint.parameters.iter().filter(|parameter| parameter.holds_names());
    holders.filter(move |parameter| !pins.clone().any(|pin| pin_covers(pin, parameter)))
}

/// Whether the schema of `holder` has a member called `name`.
pub(crate) fn declares(endpoint: &Endpoint, holder: &ParameterSpec, name: &str) -> bool {
    presence_at_any_depth(endpoint, holder, &[name.to_owned()]) == Presence::Declared
}

/// Whether the `value` of `holder` has a member called `name`. In a variable, any depth counts.
fn sets(holder: &ParameterSpec, value: &Value, name: &str) -> bool {
    let mut pending: Vec<_> = value.as_array().map_or(vec![value], |it| it.iter().collect());
    while let Some(value) = pending.pop() {
        let members = value.as_object();
        if members.into_iter().flat_map(Map::keys).any(|key| names::sets(key, name)) {
            return true;
        }
        if holder.location == Location::Variable {
            pending.extend(members.into_iter().flat_map(Map::values));
            pending.extend(value.as_array().into_iter().flatten());
        }
    }
    false
}
