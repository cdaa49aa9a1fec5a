//! A document to a contract, in three steps: read each operation, adapt the schemas to the
//! direction in which they travel, then turn parameters and bodies into arguments.

mod argument_names;
mod arguments;
mod body;
mod content;
mod direction;
mod discriminator;
mod draft;
mod fields;
mod flatten;
mod lenient;
mod names;
mod operation;
mod parameter;
mod path;
mod reader;
mod response;
mod security;
mod server;
mod shapes;
mod skipped;
mod styles;
mod values;
mod version;

use std::collections::BTreeSet;

use serde_json::Value;
use sr_model::{Compiled, Result, ToolDraft, ToolSpec};
use sr_resolve::{Bundle, Meter};

use self::fields::Formats;
use self::reader::Reader;
use self::shapes::Shapes;
use self::version::Version;
use crate::{KIND, Options};

/// Whether a document's root claims to be OpenAPI or Swagger, of whatever version.
pub fn recognises(root: &Value) -> bool {
    root.get("openapi").is_some() || root.get("swagger").is_some()
}

/// Compiles a document into the tool `name`, with a report of all that could not be done exactly.
///
/// A [lenient](Bundle::lenient) bundle is read as its publisher meant it.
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
    findings.extend(skipped::at_the_root(&root, !operations.is_empty()));

    discriminator::keep_proven(&mut definitions, &mut operations, &meter);
    let is_lenient = bundle.is_lenient();
    let has_variants = direction::specialise(&mut definitions, &mut operations, is_lenient, &meter);
    names::assign(&mut operations);

    let mut draft = ToolDraft::new(name, KIND);
    let shapes = Shapes::new(&definitions, &meter);
    let (formats, brackets) = (Formats { shapes, version }, options.nested_brackets);
    let mut unwritable = BTreeSet::new();
    for mut operation in operations {
        lenient::reread(&mut operation, shapes, brackets);
        let (endpoint, found) = arguments::complete(operation, formats, brackets, &mut unwritable);
        let route = format!("{name}.{}", endpoint.name);
        findings.extend(found.into_iter().map(|finding| finding.on_route(&route)));
        draft.endpoints.push(endpoint);
    }
    meter.check()?;
    findings.extend(skipped::media_types(unwritable));

    if has_variants || is_lenient {
        definitions = definitions.reachable(draft.endpoints.iter().flat_map(|e| e.schemas()));
    }
    draft.definitions = definitions;
    if let Some(info) = root.get("info") {
        draft.title = values::text(&info, "title");
        draft.description = values::text(&info, "description");
    }
    bundle.locate(&mut findings);
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}
