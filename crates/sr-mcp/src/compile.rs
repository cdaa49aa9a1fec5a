//! A `tools/list` result becomes a contract.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};
use sr_model::{
    Blocker, Compiled, Effect, EndpointSpec, Error, ErrorCode, Finding, Fingerprint, OutputSpec,
    Result, ToolDraft, ToolSpec, text,
};
use sr_resolve::{Dialect, Document, RootCompiler};

use crate::{KIND, arguments, codes};

/// Where a saved list keeps its tools: in a result, or in a whole JSON-RPC response.
const LISTS: [&str; 2] = ["/tools", "/result/tools"];

/// Whether a document with this root is a saved `tools/list` result.
pub fn recognises(root: &Value) -> bool {
    list(root).is_some()
}

/// Compiles a `tools/list` result into the contract of the source called `name`.
///
/// Every endpoint is unclassified. A faulty tool costs a finding, never its neighbours.
///
/// # Errors
/// `invalid_document` if the document holds no list of tools.
pub fn compile(name: &str, document: &Document) -> Result<Compiled> {
    compile_as(name, document, false)
}

/// As [`compile`]. With `lenient`, slips in schemas are read as they were meant.
pub(crate) fn compile_as(name: &str, document: &Document, lenient: bool) -> Result<Compiled> {
    let (pointer, tools) = list(document.root()).ok_or_else(|| {
        let message = format!("{}: not a `tools/list` result", document.name());
        Error::new(ErrorCode::InvalidDocument, message)
            .with_help("expected an object with a `tools` array")
    })?;
    let mut compiler = Compiler::new(name, tools, lenient);
    let mut draft = ToolDraft::new(name, KIND);
    for (index, tool) in tools.iter().enumerate() {
        draft.endpoints.extend(compiler.endpoint(tool, &format!("{pointer}/{index}")));
    }
    let (definitions, schema_findings) = compiler.schemas.finish();
    draft.definitions = definitions.reachable(draft.endpoints.iter().flat_map(|e| e.schemas()));

    let mut findings = compiler.findings;
    findings.extend(schema_findings);
    for finding in &mut findings {
        let tool = finding.pointer.strip_prefix(pointer).and_then(|rest| rest.split('/').nth(1));
        finding.route =
            tool.and_then(|index| compiler.routes.get(&format!("{pointer}/{index}"))).cloned();
    }
    let pointers: Vec<_> = findings.iter().map(|finding| finding.pointer.as_str()).collect();
    for (line, finding) in document.lines(&pointers).into_iter().zip(&mut findings) {
        finding.line = Some(line);
    }
    findings.extend(document.findings());
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}

fn list(root: &Value) -> Option<(&'static str, &Vec<Value>)> {
    LISTS.into_iter().find_map(|pointer| Some((pointer, root.pointer(pointer)?.as_array()?)))
}

struct Compiler<'a> {
    source: &'a str,
    schemas: RootCompiler,
    findings: Vec<Finding>,
    /// How many of the server's names become each endpoint name.
    claims: HashMap<String, usize>,
    seen: HashSet<&'a str>,
    /// The route of the tool at each pointer.
    routes: HashMap<String, String>,
}

impl<'a> Compiler<'a> {
    fn new(source: &'a str, tools: &'a [Value], lenient: bool) -> Self {
        let mut claims = HashMap::new();
        for name in tools.iter().filter_map(name_of).collect::<HashSet<_>>() {
            *claims.entry(text::endpoint_name(name)).or_default() += 1;
        }
        Self {
            source,
            schemas: RootCompiler::new(Dialect::Draft2020).lenient(lenient),
            findings: Vec::new(),
            claims,
            seen: HashSet::new(),
            routes: HashMap::new(),
        }
    }

    fn endpoint(&mut self, tool: &'a Value, pointer: &str) -> Option<EndpointSpec> {
        let Some(name) = name_of(tool) else {
            let message = "a tool without a name is left out";
            self.findings.push(Finding::new(codes::INVALID_TOOL, pointer, message));
            return None;
        };
        if !self.seen.insert(name) {
            let message = format!("a second tool named {name:?} is left out");
            self.findings.push(Finding::new(codes::DUPLICATE_TOOL, pointer, message));
            return None;
        }
        let mut endpoint = described(name, tool);
        // The suffix comes from the name alone, so a reordered list keeps its routes.
        if endpoint.name != name && self.claims.get(&endpoint.name).is_some_and(|&n| n > 1) {
            let digest = Fingerprint::of("tool name", &name.into()).to_string();
            endpoint.name.extend("_".chars().chain(digest.chars().rev().take(12)));
        }
        self.routes.insert(pointer.to_owned(), format!("{}.{}", self.source, endpoint.name));
        self.input(&mut endpoint, tool, pointer);
        self.output(&mut endpoint, tool, pointer);
        Some(endpoint)
    }

    fn input(&mut self, endpoint: &mut EndpointSpec, tool: &Value, pointer: &str) {
        let pointer = format!("{pointer}/inputSchema");
        let Some(schema) = tool.get("inputSchema").filter(|schema| schema.is_object()) else {
            let message = "the tool has no input schema, so its arguments are unknown";
            let blocker = Blocker::new(codes::INVALID_TOOL, message);
            self.findings.push(blocker.to_finding(pointer));
            endpoint.blocked = Some(blocker);
            return;
        };
        let compiled = self.schemas.compile(&endpoint.name, &pointer, schema.clone()).for_request();
        (endpoint.blocked, endpoint.slips) = (compiled.blocker, compiled.slips);
        let finding = arguments::declare(endpoint, compiled.schema, self.schemas.definitions());
        self.findings
            .extend(finding.map(|message| Finding::new(codes::UNTYPED_INPUT, pointer, message)));
    }

    fn output(&mut self, endpoint: &mut EndpointSpec, tool: &Value, pointer: &str) {
        let Some(schema) = tool.get("outputSchema").filter(|schema| !schema.is_null()) else {
            return;
        };
        let namespace = format!("{} result", endpoint.name);
        let pointer = format!("{pointer}/outputSchema");
        let compiled = self.schemas.compile(&namespace, &pointer, schema.clone()).for_reply();
        endpoint.slips |= compiled.slips;
        endpoint.blocked = endpoint.blocked.take().or(compiled.blocker);
        endpoint.outputs.push(OutputSpec::new(compiled.schema));
    }
}

fn name_of(tool: &Value) -> Option<&str> {
    tool.get("name")?.as_str().filter(|name| !name.is_empty())
}

/// What a tool says about itself. None of it decides its effect.
fn described(name: &str, tool: &Value) -> EndpointSpec {
    let text = |pointer| tool.pointer(pointer).and_then(Value::as_str).map(str::trim);
    let mut endpoint = EndpointSpec::new(name, Effect::Unclassified);
    endpoint.description = text("/description").unwrap_or_default().to_owned();
    endpoint.aliases.extend(text("/title").or(text("/annotations/title")).map(String::from));
    let annotations = tool.get("annotations").and_then(Value::as_object).into_iter().flatten();
    let given = annotations.filter(|(_, value)| !value.is_null());
    endpoint.annotations =
        given.map(|(key, value)| (key.clone(), value.clone())).collect::<Map<_, _>>();
    endpoint
}
