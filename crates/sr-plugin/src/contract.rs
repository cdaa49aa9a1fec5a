//! A `describe` result becomes a contract.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sr_model::wire::canonical_header;
use sr_model::{
    Compiled, Effect, EndpointSpec, Error, ErrorCode, Finding, Location, OutputSpec, ParameterSpec,
    Result, ToolDraft, ToolSpec, text,
};
use sr_resolve::{Dialect, RootCompiler};

use crate::launch::Launch;
use crate::{KIND, codes};

const CREDENTIAL_NAMES: [&str; 3] = ["authorization", "cookie", "proxy-authorization"];

/// All that a plugin can say of an endpoint. It has no place for an effect or a destination.
#[derive(Deserialize)]
struct Described {
    name: String,
    description: Option<String>,
    parameters: Option<Vec<Parameter>>,
    output: Option<Value>,
    annotations: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
struct Parameter {
    name: String,
    description: Option<String>,
    required: Option<bool>,
    schema: Option<Value>,
}

/// Compiles the contract of the source `name`. A faulty endpoint costs only itself.
pub(crate) fn compile(name: &str, described: &Value, launch: &Launch) -> Result<Compiled> {
    let endpoints = described.get("endpoints").and_then(Value::as_array).ok_or_else(|| {
        Error::new(ErrorCode::InvalidDocument, "its description has no `endpoints` list")
    })?;
    if endpoints.len() > launch.limits.max_tools {
        return Err(Error::limit("the number of endpoints", launch.limits.max_tools, "max_tools"));
    }
    let configured = launch.environment.keys().map(String::as_str);
    let mut compiler = Compiler {
        reserved: configured.chain(CREDENTIAL_NAMES).map(canonical_header).collect(),
        claims: claims(endpoints),
        schemas: RootCompiler::new(Dialect::Draft2020),
        findings: Vec::new(),
    };
    let mut draft = ToolDraft::new(name, KIND);
    let about = described.get("description").and_then(Value::as_str);
    draft.description = about.unwrap_or_default().to_owned();
    for (index, endpoint) in endpoints.iter().enumerate() {
        let pointer = format!("/endpoints/{index}");
        match compiler.endpoint(endpoint, &pointer) {
            Ok(endpoint) => draft.endpoints.push(endpoint),
            Err(fault) => {
                let message = format!("an endpoint is left out: {}", text::shorten(&fault, 200));
                compiler.findings.push(Finding::new(codes::INVALID_ENDPOINT, pointer, message));
            }
        }
    }
    let (definitions, mut findings) = compiler.schemas.finish();
    draft.definitions = definitions.reachable(draft.endpoints.iter().flat_map(|e| e.schemas()));
    findings.append(&mut compiler.findings);
    for finding in &mut findings {
        let index = finding.pointer.split('/').nth(2).and_then(|index| index.parse::<usize>().ok());
        let endpoint = index.and_then(|index| name_of(endpoints.get(index)?));
        finding.route = endpoint.map(|endpoint| format!("{name}.{endpoint}"));
    }
    Ok(Compiled::new(ToolSpec::new(draft)?, findings))
}

fn name_of(endpoint: &Value) -> Option<String> {
    endpoint.get("name")?.as_str().map(text::endpoint_name)
}

fn claims(endpoints: &[Value]) -> HashMap<String, usize> {
    let mut claims = HashMap::new();
    for name in endpoints.iter().filter_map(name_of) {
        *claims.entry(name).or_default() += 1;
    }
    claims
}

struct Compiler {
    /// The names of credentials and of the source's environment, in canonical form.
    reserved: HashSet<String>,
    /// How many endpoints want each name.
    claims: HashMap<String, usize>,
    schemas: RootCompiler,
    findings: Vec<Finding>,
}

impl Compiler {
    fn endpoint(&mut self, described: &Value, pointer: &str) -> Result<EndpointSpec, String> {
        let described = Described::deserialize(described).map_err(|cause| cause.to_string())?;
        let mut endpoint = EndpointSpec::new(described.name, Effect::Unclassified);
        // Neither of two with one name is kept: a rule written for one must not let the other run.
        if self.claims.get(&endpoint.name).is_some_and(|&count| count > 1) {
            return Err(format!("several are named `{}`", endpoint.name));
        }
        let parameters = described.parameters.unwrap_or_default();
        let mut seen = HashSet::new();
        if let Some(twice) = parameters.iter().find(|parameter| !seen.insert(&parameter.name)) {
            return Err(format!("it has two parameters {:?}", twice.name));
        }
        for (index, parameter) in parameters.into_iter().enumerate() {
            let pointer = format!("{pointer}/parameters/{index}");
            endpoint.parameters.extend(self.parameter(&endpoint.name, parameter, &pointer));
        }
        if let Some(schema) = described.output {
            let namespace = format!("{} result", endpoint.name);
            let compiled = self.schemas.compile(&namespace, &format!("{pointer}/output"), schema);
            endpoint.blocked = compiled.blocker;
            endpoint.outputs.push(OutputSpec::new(compiled.schema));
        }
        endpoint.description = described.description.unwrap_or_default();
        endpoint.annotations = described.annotations.unwrap_or_default();
        Ok(endpoint)
    }

    fn parameter(
        &mut self,
        endpoint: &str,
        described: Parameter,
        pointer: &str,
    ) -> Option<ParameterSpec> {
        let Parameter { name, description, required, schema } = described;
        if self.reserved.contains(&canonical_header(&name)) {
            let message = format!("the parameter {name:?} is for configuration alone to set");
            self.findings.push(Finding::new(codes::RESERVED_PARAMETER, pointer, message));
            return None;
        }
        let (namespace, pointer) =
            (format!("{endpoint} takes {name}"), format!("{pointer}/schema"));
        let compiled = self.schemas.compile(&namespace, &pointer, schema.unwrap_or(json!({})));
        let mut parameter = ParameterSpec::new(name, Location::Argument, compiled.schema);
        parameter.description = description.unwrap_or_default();
        parameter.required = required.unwrap_or_default();
        parameter.blocked = compiled.blocker;
        Some(parameter)
    }
}
