//! A whole document to a tool.

use std::collections::HashSet;

use serde_json::Value;
use sr_model::{
    Blocker, Compiled, EndpointSpec, Error, ErrorCode, Finding, Fingerprint, Limits, Result,
    ToolDraft, ToolSpec,
};
use sr_resolve::{Bundle, Dialect, Meter, Node, SchemaCompiler};

use crate::{KIND, codes, method};

/// Compiles an OpenRPC 1.x document into the tool `name`. A bad method costs only that method.
///
/// # Errors
/// `invalid_document` if it is no such document; `limit_exceeded` if compiling takes too many steps;
/// `invalid_config` if `name` cannot start a route.
pub fn compile(name: &str, bundle: &Bundle, limits: &Limits) -> Result<Compiled> {
    let (draft, findings) = draft(name, bundle, limits)?;
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}

pub(crate) fn draft(
    name: &str,
    bundle: &Bundle,
    limits: &Limits,
) -> Result<(ToolDraft, Vec<Finding>)> {
    let root = bundle.root();
    let methods = methods(bundle)?;
    let mut draft = ToolDraft::new(name, KIND);
    if let Some(Ok(info)) = root.get("info").map(|info| info.follow()) {
        draft.title = method::text(&info, "title");
        draft.description = method::text(&info, "description");
    }

    let mut schemas = SchemaCompiler::new(bundle, Dialect::Draft7);
    let meter = Meter::new(limits.max_compile_steps);
    let mut findings = Vec::new();
    let mut declared = HashSet::new();
    for entry in methods.items() {
        let (source_name, node) = match identify(&entry, &mut declared, &meter) {
            Ok(identified) => identified,
            Err(blocker) => {
                findings.push(blocker.to_finding(entry.pointer()));
                continue;
            }
        };
        let (mut endpoint, found) = method::compile(source_name, &node, &mut schemas, &meter);
        make_name_distinct(&mut endpoint);
        endpoint.servers =
            servers(&node, &meter).or_else(|| servers(&root, &meter)).unwrap_or_default();
        findings.extend(
            found.into_iter().map(|found| found.on_route(format!("{name}.{}", endpoint.name))),
        );
        draft.endpoints.push(endpoint);
    }

    meter.check()?;
    let (definitions, of_schemas) = schemas.finish();
    draft.definitions = definitions;
    findings.extend(of_schemas);
    bundle.locate(&mut findings);
    Ok((draft, findings))
}

fn methods(bundle: &Bundle) -> Result<Node<'_>> {
    let root = bundle.root();
    let invalid = |pointer, message: &str| {
        bundle.document().error_at(pointer, Error::new(ErrorCode::InvalidDocument, message))
    };
    let version = match root.value().get("openrpc") {
        Some(Value::String(version)) => version.clone(),
        Some(other) => other.to_string(),
        None => return Err(invalid("", "not an OpenRPC document: it has no `openrpc` member")),
    };
    if version.split('.').next() != Some("1") {
        return Err(invalid("/openrpc", "only OpenRPC 1.x is supported"));
    }
    let methods = root.get("methods").map(|methods| methods.follow()).transpose();
    let methods = methods.map_err(|blocker| invalid("/methods", &blocker.message))?;
    methods
        .filter(|list| list.value().is_array())
        .ok_or_else(|| invalid("/methods", "`methods` is not a list"))
}

/// The method that an entry of `methods` stands for, if it has a name of its own.
fn identify<'b>(
    entry: &Node<'b>,
    declared: &mut HashSet<&'b str>,
    meter: &Meter,
) -> Result<(&'b str, Node<'b>), Blocker> {
    let method = method::follow(entry, meter)?;
    let problem = match method.str("name") {
        None | Some("") => "a method without a name is left out".to_owned(),
        Some(name) if declared.insert(name) => return Ok((name, method)),
        Some(name) => format!("the method `{name}` is declared again; only the first counts"),
    };
    Err(Blocker::new(codes::INVALID_METHOD, problem))
}

/// Names that lose characters on the way into a route could meet. The suffix depends on the name
/// alone, so a new method never takes over the route, or the policy, of another.
fn make_name_distinct(endpoint: &mut EndpointSpec) {
    if endpoint.name != endpoint.source_name {
        let hash =
            Fingerprint::of("method name", &endpoint.source_name.as_str().into()).to_string();
        endpoint.name = format!("{}~{hash:.8}", endpoint.name);
    }
}

/// The URLs of an object's servers, with the defaults of their variables, if it declares any.
fn servers(object: &Node<'_>, meter: &Meter) -> Option<Vec<String>> {
    let declared = method::follow(&object.get("servers")?, meter).ok()?;
    let urls: Vec<_> = declared
        .items()
        .filter_map(|server| server_url(&method::follow(&server, meter).ok()?, meter))
        .collect();
    (!urls.is_empty()).then_some(urls)
}

/// Documents write a variable as `{name}` or as `${name}`.
fn server_url(server: &Node<'_>, meter: &Meter) -> Option<String> {
    let (mut url, mut rest) = (String::new(), server.str("url")?);
    while let Some((before, after)) = rest.split_once('{') {
        let Some((name, after)) = after.split_once('}') else { break };
        url.push_str(before.strip_suffix('$').unwrap_or(before));
        let default = server.value().get("variables").and_then(|all| all.get(name)?.get("default"));
        match default.filter(|default| meter.spend_on(default)) {
            Some(Value::String(default)) => url.push_str(default),
            Some(Value::Number(default)) => url.push_str(&default.to_string()),
            _ => url.extend(["{", name, "}"]),
        }
        rest = after;
    }
    Some(url + rest)
}
