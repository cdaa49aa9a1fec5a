//! Refuses an encoded request in which an argument sets a credential, a pin or the method.

use std::borrow::Cow;

use serde_json::Value;
use sr_model::wire::{METHOD_OVERRIDES, WireRequest, is_reserved_header, pair_names};
use sr_model::{Error, ErrorCode, Location, ParameterSpec, Result, Style, names};
use sr_schema::ValidCall;

use crate::credentials::Keyring;
use crate::credentials::reserved::{header_keys, query_keys};

/// Checks what a codec made of a call: a free-form object must not have emitted a protected name.
pub(crate) fn check_encoded(
    call: &ValidCall,
    request: &WireRequest,
    keyring: &Keyring,
    base_query: &str,
) -> Result<()> {
    check_headers(call, request, keyring)?;
    check_body_members(call)?;
    let query: Vec<_> = pair_names(request.query.as_bytes()).collect();
    let fixed: Vec<_> = pair_names(base_query.as_bytes()).collect();
    let fixed = || fixed.iter().map(|name| &**name);
    let credentials = query_keys(call.endpoint(), keyring).chain(METHOD_OVERRIDES);
    let unpinned = credentials.filter(|name| !is_pin_in(call, Location::Query, name));
    let mut protected = unpinned.chain(fixed());
    if let Some(name) = protected.find(|name| query.iter().any(|key| sets(call, key, name))) {
        return Err(refused(name));
    }
    check_pairs(call, &query, Location::Query, [])?;
    let configured = keyring.query_names.iter().map(String::as_str).chain(fixed());
    let mut form: Vec<_> = request.form_names().collect();
    // A codec that lists no parts is taken to name them after the arguments.
    if form.is_empty()
        && request.header("content-type").is_some_and(|it| it.starts_with("multipart/"))
    {
        form.extend(body_names(call, true).map(Cow::from));
    }
    check_pairs(call, &form, Location::BodyField, configured.chain(METHOD_OVERRIDES))
}

fn check_headers(call: &ValidCall, request: &WireRequest, keyring: &Keyring) -> Result<()> {
    for (name, _) in &request.headers {
        // The codec writes these two itself; a trusted header of the same name replaces them.
        if name.eq_ignore_ascii_case("accept") || name.eq_ignore_ascii_case("content-type") {
            continue;
        }
        let is_it = |other: &str| names::same(other, name);
        let pins =
            pinned(call).filter(|(it, _)| it.location == Location::Header && is_it(&it.wire_name));
        let is_taken = match pins.count() {
            0 => header_keys(call.endpoint(), keyring).any(is_it),
            pins => request.headers.iter().filter(|(other, _)| is_it(other)).count() > pins,
        };
        // PHP reads a dot in a header's name as it reads a dash.
        if is_taken || is_reserved_header(&name.replace('.', "-")) {
            return Err(refused(name));
        }
    }
    Ok(())
}

/// Laravel and others take the method from a JSON body too.
fn check_body_members(call: &ValidCall) -> Result<()> {
    let overrides = |key| METHOD_OVERRIDES.iter().find(|name| names::same(key, name));
    body_names(call, false).find_map(overrides).map_or(Ok(()), |name| Err(refused(name)))
}

/// The names that the caller gave at the root of the body. With `spread`, the members of a field
/// that is an object count too.
fn body_names(call: &ValidCall, spread: bool) -> impl Iterator<Item = &str> {
    let in_body = call.endpoint().parameters.iter().filter(|it| it.location.is_body());
    let open = in_body.filter(|it| !call.pinned().contains(&it.name));
    let given = open.filter_map(|it| Some((it, call.arguments().get(&it.name)?)));
    given.flat_map(move |(parameter, value)| {
        let members = value.as_object().filter(|_| spread || parameter.location == Location::Body);
        members
            .into_iter()
            .flat_map(|it| it.keys())
            .chain([&parameter.wire_name])
            .map(String::as_str)
    })
}

/// A pinned name occurs as often as its pin emits it. Servers often merge path, query and form,
/// so a pin protects its name in the other places too, unless the contract declares it there.
/// The same holds for the names that are set `elsewhere`.
fn check_pairs<'a>(
    call: &'a ValidCall,
    keys: &[Cow<'_, str>],
    place: Location,
    elsewhere: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let mut allowances: Vec<_> = elsewhere.into_iter().map(|name| (name, 0)).collect();
    for (parameter, value) in pinned(call) {
        match (parameter.location, value) {
            (Location::Body | Location::QueryString, _) => {}
            (location, _) if location != place => allowances.push((&parameter.wire_name, 0)),
            (_, Value::Object(members)) if spreads(parameter) => {
                allowances.extend(members.iter().map(|(name, v)| (name.as_str(), leaves(v))));
            }
            (_, Value::Array(_)) if is_joined(parameter) => {
                allowances.push((&parameter.wire_name, 1));
            }
            // Without a style it may go as JSON, where even an empty value is a pair.
            _ if parameter.style.is_none() => {
                allowances.push((&parameter.wire_name, leaves(value).max(1)));
            }
            _ => allowances.push((&parameter.wire_name, leaves(value))),
        }
    }
    let parameters = &call.endpoint().parameters;
    let is_declared =
        |name| parameters.iter().any(|it| it.location == place && names::same(&it.wire_name, name));
    for (name, _) in &allowances {
        let pairs = allowances.iter().filter(|(other, _)| names::same(other, name));
        let allowed: usize = pairs.map(|(_, pairs)| pairs).sum();
        let is_excess = keys.iter().filter(|key| sets(call, key, name)).count() > allowed;
        if is_excess && (allowed > 0 || !is_declared(name) || is_pin_in(call, place, name)) {
            return Err(refused(name));
        }
    }
    Ok(())
}

/// Whether a server may file `key` under `name`. Where the document declares `key.id` beside `key`,
/// that is a parameter of its own.
fn sets(call: &ValidCall, key: &str, name: &str) -> bool {
    let is_own =
        || !key.contains('[') && call.endpoint().parameters.iter().any(|it| it.wire_name == key);
    names::sets(key, name) && (names::same(key, name) || !is_own())
}

fn pinned(call: &ValidCall) -> impl Iterator<Item = (&ParameterSpec, &Value)> {
    let found = |name: &String| call.endpoint().parameter(name).zip(call.arguments().get(name));
    call.pinned().iter().filter_map(found)
}

fn is_pin_in(call: &ValidCall, place: Location, name: &str) -> bool {
    pinned(call).any(|(parameter, _)| {
        parameter.location == place && names::same(&parameter.wire_name, name)
    })
}

/// Whether an object's members are sent under their own names.
fn spreads(parameter: &ParameterSpec) -> bool {
    parameter.explode && parameter.style == Some(Style::Form)
}

/// Whether an array's items share one pair.
fn is_joined(parameter: &ParameterSpec) -> bool {
    !parameter.explode && parameter.style.is_some_and(|style| style != Style::DeepObject)
}

/// The most pairs that a value can become.
fn leaves(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(leaves).sum(),
        Value::Object(members) => members.values().map(leaves).sum(),
        _ => 1,
    }
}

fn refused(name: &str) -> Error {
    let message = format!("the arguments would set `{name}`, which is not the caller's to set");
    Error::new(ErrorCode::InvalidArguments, message)
        .with_help("leave that name out; only a `pin` or a credential can set it")
}
