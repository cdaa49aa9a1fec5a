//! A document to a contract: convert it to OpenAPI, compile that, and restore what was Discovery's.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value, json};
use sr_model::{Compiled, EndpointSpec, Finding, Limits, OtherBody, Result, ToolSpec};
use sr_openapi::codes;
use sr_resolve::{Bundle, Document, Meter};

use crate::api::{Api, entries, text};
use crate::method::{self, Method};
use crate::operation::{self, UPLOAD_MARK};
use crate::{API_VERSION, KIND, schema, scopes, upload};

/// The settings of [`compile`].
#[derive(Clone, Copy, Debug)]
pub struct Options {
    lenient: bool,
    limits: Limits,
}

impl Options {
    /// Reads the document as its publisher meant it. Above all, read-only fields may be sent back.
    #[must_use]
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient, ..self }
    }

    /// Bounds the work of compiling. The default is [`Limits::STRICT`].
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self { lenient: false, limits: Limits::STRICT }
    }
}

/// The methods that were converted, by name, each with the path that its endpoint shows.
type Methods<'d> = HashMap<String, (Method<'d>, String)>;

/// Compiles a document into the tool `name`, with a report of all that could not be done exactly.
///
/// # Errors
/// `invalid_document` for a document of another kind or with an unsound outline, and
/// `limit_exceeded` for one that takes more steps than its limits allow. A bad method is only a
/// finding.
pub fn compile(name: &str, document: &Document, options: &Options) -> Result<Compiled> {
    let api = Api::of(document)?;
    let mut findings = document.findings();
    let meter = Meter::new(options.limits.max_compile_steps);
    let (openapi, methods) = convert(name, &api, &meter, &mut findings)?;

    let bundle = Bundle::local(Document::from_value(document.name(), openapi));
    // `{+name}` is how Google names resources, so it cannot wait for an opt-in.
    let settings = sr_openapi::Options::default().allow_reserved(true).limits(options.limits);
    let compiled = sr_openapi::compile(name, &bundle.lenient(options.lenient), &settings)?;
    findings.extend(compiled.findings.into_iter().filter_map(|it| relocated(it, &methods)));

    let mut draft = compiled.tool.to_draft();
    KIND.clone_into(&mut draft.kind);
    draft.endpoints = restored(draft.endpoints, &methods);

    let pointers: Vec<_> = findings.iter().map(|finding| finding.pointer.as_str()).collect();
    let lines = document.lines(&pointers);
    findings.iter_mut().zip(lines).for_each(|(finding, line)| finding.line = Some(line));
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}

fn convert<'d>(
    tool: &str,
    api: &Api<'d>,
    meter: &Meter,
    findings: &mut Vec<Finding>,
) -> Result<(Value, Methods<'d>)> {
    let (mut paths, mut methods) = (Map::new(), Methods::new());
    for method in method::all(api.root, meter, findings) {
        // What all methods share is read, and perhaps copied, for each of them.
        let shared = ["parameters", "servicePath", "basePath"].map(|key| api.root.get(key));
        shared.into_iter().flatten().for_each(|shared| _ = meter.spend_on(shared));
        meter.check()?;
        let mut found = Vec::new();
        match operation::convert(api, &method, &mut found) {
            Ok(converted) => {
                // Each finding repeats the method's name.
                meter.spend(found.len() * (1 + method.pointer.len() / 16));
                meter.spend(converted.items.iter().map(|(key, _)| key.len() / 16).sum());
                let route = format!("{tool}.{}", method.name);
                meter.check()?;
                findings.extend(found.into_iter().map(|finding| finding.on_route(&route)));
                paths.extend(converted.items);
                methods.insert(method.name.clone(), (method, converted.path));
            }
            Err(why) => {
                let message = format!("this method is left out: {why}");
                findings.push(Finding::new(codes::INVALID_OPERATION, method.pointer, message));
            }
        }
    }
    meter.check()?;
    if methods.is_empty() {
        findings.push(Finding::new(codes::NOT_AN_ENDPOINT, "", "the document has no method"));
    }
    let schemas =
        entries(api.root, "schemas").map(|(name, it)| (name.clone(), schema::convert(it)));
    let servers = Some(api.root_url).filter(|url| !url.is_empty()).map(|url| json!({"url": url}));
    let info =
        json!({"title": text(api.root, "title"), "description": text(api.root, "description")});
    // `json!` would copy these large values.
    let components = [("schemas", schemas.collect()), ("securitySchemes", scopes::schemes(api))];
    let root = [
        ("openapi", "3.1.0".into()),
        ("info", info),
        ("servers", servers.into_iter().collect()),
        ("paths", paths.into()),
        ("components", Value::from_iter(components)),
    ];
    Ok((Value::from_iter(root), methods))
}

/// Points a finding at the Discovery document. One about the conversion's own devices is dropped.
fn relocated(mut finding: Finding, methods: &Methods<'_>) -> Option<Finding> {
    if [codes::DOCUMENT_REPAIRED, codes::NOT_AN_ENDPOINT].contains(&finding.code) {
        return None;
    }
    finding.pointer = match finding.pointer.strip_prefix("/paths/") {
        Some(rest) => {
            let id = rest.split_once('#')?.1.split('/').next()?;
            let (method, _) = methods.get(id.split(UPLOAD_MARK).next()?)?;
            if id != method.name {
                // An upload shares the method's parameters and reply, and so most of its findings.
                finding.route = Some(finding.route?.rsplit_once(UPLOAD_MARK)?.0.to_owned());
                [codes::INVALID_OPERATION, codes::MEDIA_TYPE]
                    .contains(&finding.code)
                    .then_some(())?;
            }
            method.pointer.clone()
        }
        None => match finding.pointer.strip_prefix(schema::DEFINITIONS) {
            Some(rest) => format!("/schemas{rest}"),
            None => String::new(),
        },
    };
    Some(finding)
}

/// One endpoint for each method. An upload becomes a further body of it, so that every rule, pin
/// and hidden field that names the method holds for the upload too.
fn restored(compiled: Vec<EndpointSpec>, methods: &Methods<'_>) -> Vec<EndpointSpec> {
    let mut endpoints: Vec<EndpointSpec> = Vec::with_capacity(methods.len());
    for mut endpoint in compiled {
        if let Some((method, path)) = methods.get(&endpoint.source_name) {
            endpoint.http.iter_mut().for_each(|http| http.path.clone_from(path));
            let version = Some(text(method.value, "apiVersion")).filter(|it| !it.is_empty());
            endpoint.annotations.extend(version.map(|it| (API_VERSION.to_owned(), it.into())));
            endpoints.push(endpoint);
        } else if let Some(own) = endpoints.last_mut().filter(|_| endpoint.blocked.is_none()) {
            // Endpoints keep the order of `paths`, where uploads follow their method.
            add_bodies(own, endpoint);
        }
    }
    endpoints
}

fn add_bodies(own: &mut EndpointSpec, upload: EndpointSpec) {
    let in_body = upload.parameters.into_iter().filter(|it| it.location.is_body());
    let is_multipart = upload.source_name.rsplit(UPLOAD_MARK).next() == Some(upload::MULTIPART);
    // Free-form JSON is one argument, and has no place for a file beside it.
    let first = upload.body.filter(|body| body.flattened || !is_multipart).map(|mut body| {
        if is_multipart {
            upload::RELATED.clone_into(&mut body.media_type);
        }
        let mut other = OtherBody::new(body, in_body.collect());
        // These settings hold the upload's own path and query.
        other.wire = upload.wire;
        other
    });
    let outside = own.parameters.iter().filter(|it| !it.location.is_body());
    let taken: HashSet<_> = outside.map(|it| &it.name).collect();
    let bodies = first.into_iter().chain(upload.other_bodies);
    own.other_bodies
        .extend(bodies.filter(|it| !it.parameters.iter().any(|p| taken.contains(&p.name))));
}
