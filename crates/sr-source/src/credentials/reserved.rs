//! Takes the parameters that are never arguments out of a contract.

use sr_model::wire::{canonical_header, is_reserved_header};
use sr_model::{AuthScheme, EndpointSpec, Finding, Location, ParameterSpec, Result, ToolSpec};
use sr_ports::Imported;

use crate::codes;
use crate::credentials::Keyring;

/// Removes the parameters through which a caller could set a credential or steer the request.
///
/// Stored fingerprints depend on which are removed, so this list cannot grow. Other spellings of
/// these names stay in the contract, and the HTTP invoker refuses the calls that give them.
pub(crate) fn drop_reserved(imported: &mut Imported, keyring: &Keyring) -> Result<()> {
    let plain = |name: &str| name.to_ascii_lowercase().replace(['.', ' '], "_");
    let is_reserved = |endpoint: &EndpointSpec, parameter: &ParameterSpec| {
        let name = &parameter.wire_name;
        match parameter.location {
            Location::Header => {
                let is_it = |key| canonical_header(key) == canonical_header(name);
                is_reserved_header(name) || header_keys(endpoint, keyring).any(is_it)
            }
            Location::Query => query_keys(endpoint, keyring).any(|key| {
                let name = plain(name.trim_start_matches([' ', '[']));
                let rest = name.strip_prefix(&plain(key));
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['[', ']', '\0']))
            }),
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

/// The headers that carry a credential, by the document or by the configuration.
pub(crate) fn header_keys<'a>(
    endpoint: &'a EndpointSpec,
    keyring: &'a Keyring,
) -> impl Iterator<Item = &'a str> {
    let declared = schemes(endpoint).filter_map(|scheme| match scheme {
        AuthScheme::HeaderKey(name) => Some(name),
        _ => None,
    });
    declared.chain(&keyring.header_names).map(String::as_str)
}

/// The query parameters that carry an API key, by the document or by the configuration.
pub(crate) fn query_keys<'a>(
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
