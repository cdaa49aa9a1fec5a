//! A document to a contract, in three steps: read each operation, adapt the schemas to the
//! direction in which they travel, then turn parameters and bodies into arguments.

mod arguments;
mod body;
mod direction;
mod discriminator;
mod fields;
mod flatten;
mod names;
mod operation;
mod parameter;
mod path;
mod reader;
mod response;
mod security;
mod server;
mod shapes;
mod styles;

use serde_json::Value;
use sr_model::{Compiled, Finding, Result, ToolDraft, ToolSpec};
use sr_resolve::{Bundle, Meter, Node};

use self::operation::Operation;
use self::reader::{Reader, Version};
use self::shapes::Shapes;
use crate::{KIND, Options, codes};

/// Whether a document's root claims to be OpenAPI or Swagger, of whatever version.
pub fn recognises(root: &Value) -> bool {
    root.get("openapi").is_some() || root.get("swagger").is_some()
}

/// Compiles a document into the tool `name`, with a report of all that could not be done exactly.
///
/// # Errors
/// `invalid_document` for a document of another kind or version, and `limit_exceeded` for one
/// that takes more steps than its limits allow. A bad operation is only a finding.
pub fn compile(name: &str, bundle: &Bundle, options: &Options) -> Result<Compiled> {
    let root = bundle.root();
    let version = Version::of(bundle.document())?;
    let meter = Meter::new(options.limits.max_compile_steps);

    let mut reader = Reader::new(bundle, version, *options, &meter);
    let mut operations = operation::read_all(&mut reader);
    let (mut definitions, mut findings) = reader.finish();
    findings.extend(what_is_no_endpoint(&root, &operations));

    discriminator::keep_proven(&mut definitions, &mut operations, &meter);
    let has_variants = direction::specialise(&mut definitions, &mut operations, &meter);
    names::assign(&mut operations);

    let mut draft = ToolDraft::new(name, KIND);
    let shapes = Shapes::new(&definitions, &meter);
    for operation in operations {
        let (endpoint, found) = arguments::complete(operation, shapes, version, options);
        let route = format!("{name}.{}", endpoint.name);
        findings.extend(found.into_iter().map(|finding| finding.on_route(&route)));
        draft.endpoints.push(endpoint);
    }
    meter.check()?;

    if has_variants {
        definitions = definitions.reachable(draft.endpoints.iter().flat_map(|e| e.schemas()));
    }
    draft.definitions = definitions;
    if let Some(info) = root.get("info") {
        draft.title = reader::text(&info, "title");
        draft.description = reader::text(&info, "description");
    }
    bundle.locate(&mut findings);
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}

fn what_is_no_endpoint(root: &Node<'_>, operations: &[Operation]) -> Option<Finding> {
    let webhooks = root.get("webhooks").filter(|hooks| hooks.entries().next().is_some());
    let (pointer, message) = match webhooks {
        Some(_) => ("/webhooks", "webhooks are requests that the service makes; none is called"),
        None if operations.is_empty() => ("", "the document has no operation under `paths`"),
        None => return None,
    };
    Some(Finding::new(codes::NOT_AN_ENDPOINT, pointer, message))
}
