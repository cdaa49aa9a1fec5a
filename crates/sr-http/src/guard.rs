//! Names that are never arguments: removed from contracts, and refused in encoded requests.

use serde_json::Value;
use sr_model::wire::{self, WireRequest, canonical_header, is_reserved_header};
use sr_model::{
    AuthScheme, EndpointSpec, Error, ErrorCode, Finding, Location, ParameterSpec, Result, Style,
    ToolSpec,
};
use sr_ports::Imported;
use sr_schema::ValidCall;

use crate::codes;
use crate::keyring::Keyring;

/// The parameter through which many frameworks let a request pose as another method.
const METHOD_OVERRIDE: &str = "_method";

/// Removes the parameters through which a caller could set a credential or steer the request.
pub(crate) fn drop_reserved(imported: &mut Imported, keyring: &Keyring) -> Result<()> {
    let is_reserved = |endpoint: &EndpointSpec, parameter: &ParameterSpec| {
        let name = &parameter.wire_name;
        match parameter.location {
            Location::Header => is_protected_header(name, endpoint, keyring),
            Location::Query => query_keys(endpoint, keyring).any(|key| reaches(name, key)),
            _ => false,
        }
    };
    if !imported.tool.endpoints().any(|e| e.parameters.iter().any(|p| is_reserved(&e, p))) {
        return Ok(());
    }
    let mut draft = imported.tool.to_draft();
    for endpoint in &mut draft.endpoints {
        let parameters = std::mem::take(&mut endpoint.parameters).into_iter();
        let (dropped, kept): (Vec<_>, _) = parameters.partition(|p| is_reserved(endpoint, p));
        endpoint.parameters = kept;
        imported.findings.extend(dropped.iter().map(
            |ParameterSpec { location, wire_name, .. }| {
                let message = format!(
                    "the {location} parameter `{wire_name}` is for configuration alone to set"
                );
                Finding::new(codes::RESERVED_PARAMETER, "", message)
                    .on_route(format!("{}.{}", draft.name, endpoint.name))
            },
        ));
    }
    imported.tool = ToolSpec::new(draft)?;
    Ok(())
}

/// Checks what a codec made of a call: a free-form object must not have emitted a protected name.
pub(crate) fn check_encoded(
    call: &ValidCall,
    request: &WireRequest,
    keyring: &Keyring,
    base_query: &str,
) -> Result<()> {
    check_headers(call, request, keyring)?;
    let (query, fixed) = (keys_of(request.query.as_bytes()), keys_of(base_query.as_bytes()));
    let fixed = || fixed.iter().map(String::as_str);
    let mut protected = query_keys(call.endpoint(), keyring).chain(fixed());
    if let Some(name) = protected.find(|name| query.iter().any(|key| reaches(key, name))) {
        return Err(refused(name));
    }
    check_pairs(call, &query, Location::Query, [])?;
    let configured = keyring.query_names.iter().map(String::as_str).chain(fixed());
    check_pairs(call, &form_keys(request), Location::BodyField, configured)
}

fn check_headers(call: &ValidCall, request: &WireRequest, keyring: &Keyring) -> Result<()> {
    for (name, _) in &request.headers {
        // The codec writes these two itself; a trusted header of the same name replaces them.
        if name.eq_ignore_ascii_case("accept") || name.eq_ignore_ascii_case("content-type") {
            continue;
        }
        let canonical = canonical_header(name);
        let namesakes = request.headers.iter().filter(|(n, _)| canonical_header(n) == canonical);
        let is_pinned = || {
            pinned(call).any(|(parameter, _)| canonical_header(&parameter.wire_name) == canonical)
        };
        if is_protected_header(name, call.endpoint(), keyring)
            || (is_pinned() && namesakes.count() > 1)
        {
            return Err(refused(name));
        }
    }
    Ok(())
}

/// A pinned name occurs as often as its pin emits it. Servers often merge path, query and form,
/// so a pin protects its name in the other places too, unless the contract declares it there.
/// The same holds for the names that are set `elsewhere`.
fn check_pairs<'a>(
    call: &'a ValidCall,
    keys: &[String],
    place: Location,
    elsewhere: impl IntoIterator<Item = &'a str>,
) -> Result<()> {
    if keys.is_empty() {
        return Ok(());
    }
    let mut allowances: Vec<_> =
        elsewhere.into_iter().chain([METHOD_OVERRIDE]).map(|name| (name, 0)).collect();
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
    let is_declared = |name| parameters.iter().any(|p| p.location == place && p.wire_name == name);
    for (name, allowed) in allowances {
        let is_another_parameter =
            allowed == 0 && is_declared(name) && !is_pin_in(call, place, name);
        if !is_another_parameter && keys.iter().filter(|key| reaches(key, name)).count() > allowed {
            return Err(refused(name));
        }
    }
    Ok(())
}

fn pinned(call: &ValidCall) -> impl Iterator<Item = (&ParameterSpec, &Value)> {
    let found = |name: &String| call.endpoint().parameter(name).zip(call.arguments().get(name));
    call.pinned().iter().filter_map(found)
}

fn is_pin_in(call: &ValidCall, place: Location, name: &str) -> bool {
    pinned(call).any(|(parameter, _)| parameter.location == place && parameter.wire_name == name)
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

fn is_protected_header(name: &str, endpoint: &EndpointSpec, keyring: &Keyring) -> bool {
    let name = canonical_header(name);
    let is_key = |scheme: &AuthScheme| matches!(scheme, AuthScheme::HeaderKey(key) if canonical_header(key) == name);
    is_reserved_header(&name)
        || keyring.header_names.contains(&name)
        || schemes(endpoint).any(is_key)
}

/// The query parameters that carry an API key, by the document or by the configuration.
fn query_keys<'a>(
    endpoint: &'a EndpointSpec,
    keyring: &'a Keyring,
) -> impl Iterator<Item = &'a str> {
    let declared = schemes(endpoint).filter_map(|scheme| match scheme {
        AuthScheme::QueryKey(name) => Some(name),
        _ => None,
    });
    declared.chain(&keyring.query_names).map(String::as_str)
}

fn schemes(endpoint: &EndpointSpec) -> impl Iterator<Item = &AuthScheme> {
    endpoint.auth.iter().flatten().map(|requirement| &requirement.scheme)
}

/// The names in a URL-encoded or multipart body.
fn form_keys(request: &WireRequest) -> Vec<String> {
    const PART: &[u8] = b"Content-Disposition: form-data; name=\"";
    let Some((body, kind)) = request.body.as_ref().zip(request.header("content-type")) else {
        return Vec::new();
    };
    match wire::essence(kind).as_str() {
        "application/x-www-form-urlencoded" => keys_of(body),
        "multipart/form-data" => body
            .split(|&byte| byte == b'\n')
            .filter_map(|line| line.strip_prefix(PART)?.split(|&byte| byte == b'"').next())
            .map(|name| String::from_utf8_lossy(name).into_owned())
            .collect(),
        _ => Vec::new(),
    }
}

fn keys_of(encoded: &[u8]) -> Vec<String> {
    form_urlencoded::parse(encoded).map(|(key, _)| key.into_owned()).collect()
}

/// Whether a server may file `key` under `name`. ASP.NET ignores case, PHP reads `.` and a space
/// as `_`, and most frameworks read `name[…]` and `[name]` as `name`.
fn reaches(key: &str, name: &str) -> bool {
    let fold = |c: char| if matches!(c, '.' | ' ') { '_' } else { c.to_ascii_lowercase() };
    let mut key = key.trim_start_matches([' ', '[']).chars().map(fold);
    name.chars().map(fold).all(|expected| key.next() == Some(expected))
        && matches!(key.next(), None | Some('[' | ']' | '\0'))
}

fn refused(name: &str) -> Error {
    let message = format!("the arguments would set `{name}`, which is not the caller's to set");
    Error::new(ErrorCode::InvalidArguments, message).with_help("leave that name out")
}
