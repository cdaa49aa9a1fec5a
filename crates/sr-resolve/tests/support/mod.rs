//! A web of documents in memory, and short ways to compile from it.

use serde_json::{Value, json};
use sr_model::{Definitions, Finding, Limits, Result, Url};
use sr_resolve::{Bundle, Bundler, Dialect, Document, Location, SchemaCompiler};

pub(crate) const FOLDER: &str = "https://api.example/spec/";

pub(crate) fn parse(text: &str) -> Result<Document> {
    Document::parse("doc", text.as_bytes(), &Limits::STRICT)
}

pub(crate) fn url(reference: &str) -> Location {
    Location::Url(Url::parse(FOLDER).unwrap().join(reference).unwrap())
}

/// An OpenAPI document whose schema `Root` is the one under test.
pub(crate) fn api(version: &str, root: &Value) -> Value {
    json!({"openapi": version, "components": {"schemas": {"Root": root}}})
}

/// A bundler that has started at `api.json`.
pub(crate) fn bundler(root: &Value, limits: &Limits) -> Bundler {
    Bundler::new(parse(&root.to_string()).unwrap(), &url("api.json"), limits).unwrap()
}

/// Bundles from `files`, an object of documents by name, and lists the names that were asked for.
pub(crate) fn gather(mut bundler: Bundler, files: &Value) -> (Result<Bundle>, Vec<String>) {
    let mut asked = Vec::new();
    let supply_all = || {
        while let Some(location) = bundler.next_document()? {
            let name = match &location {
                Location::Url(url) => url.as_str().replace(FOLDER, ""),
                Location::File(path) => path.display().to_string(),
            };
            let file = &files[&name];
            asked.push(name);
            let text = file.as_str().map_or_else(|| file.to_string(), str::to_owned);
            bundler.supply(&location, text.as_bytes())?;
        }
        bundler.finish()
    };
    ({ supply_all }(), asked)
}

pub(crate) struct Outcome {
    pub(crate) schema: Value,
    pub(crate) blocker: Option<String>,
    pub(crate) definitions: Definitions,
    pub(crate) findings: Vec<Finding>,
}

impl Outcome {
    pub(crate) fn codes(&self) -> Vec<&str> {
        self.findings.iter().map(|finding| finding.code.as_str()).collect()
    }

    /// The definition that the `$ref` at a pointer into the schema names.
    pub(crate) fn target(&self, pointer: &str) -> &Value {
        self.definitions.target(self.schema.pointer(pointer).unwrap()).unwrap()
    }
}

/// Compiles the schema `Root` of an OpenAPI document, or else the whole document.
pub(crate) fn compile(bundle: &Bundle) -> Outcome {
    let root = bundle.root();
    let node = root.get("components").and_then(|all| all.get("schemas")?.get("Root"));
    let mut compiler = SchemaCompiler::new(bundle, Dialect::of(root.value()));
    let compiled = compiler.compile(&node.unwrap_or(root));
    let (definitions, mut findings) = compiler.finish();
    bundle.locate(&mut findings);
    let blocker = compiled.blocker.map(|blocker| blocker.code.to_string());
    Outcome { schema: compiled.schema.into_value(), blocker, definitions, findings }
}

/// Compiles a document at `api.json` with external references off.
pub(crate) fn compile_alone(root: &Value) -> Outcome {
    compile(&Bundle::single(parse(&root.to_string()).unwrap(), &url("api.json")).unwrap())
}
