//! Small contracts, and one-line ways to call them.

use serde_json::{Map, Value, json};
use sr_model::{
    Effect, Endpoint, EndpointSpec, Location, OutputSpec, ParameterSpec, RawOutput, Result,
    ToolDraft, ToolSpec,
};
use sr_schema::{
    Answer, Body, Deadline, Hidden, Reply, ResponseMode, Selection, ValidCall, Validators,
};

pub(crate) fn seal(spec: EndpointSpec, definitions: Value) -> Endpoint {
    let mut draft = ToolDraft::new("api", "custom");
    draft.endpoints.push(spec);
    draft.definitions = serde_json::from_value(definitions).unwrap();
    ToolSpec::new(draft).unwrap().endpoints().next().unwrap()
}

pub(crate) fn spec(parameters: &[(&str, Value)]) -> EndpointSpec {
    let mut spec = EndpointSpec::new("op", Effect::ReadOnly);
    let parameter =
        |(name, schema): &(&str, Value)| ParameterSpec::new(*name, Location::Query, schema.clone());
    spec.parameters = parameters.iter().map(parameter).collect();
    spec
}

/// An endpoint with the one argument `v`.
pub(crate) fn taking(schema: Value, definitions: Value) -> Endpoint {
    seal(spec(&[("v", schema)]), definitions)
}

pub(crate) fn returning(schema: Value, definitions: Value) -> Endpoint {
    let mut spec = spec(&[]);
    spec.outputs.push(OutputSpec::new(schema));
    seal(spec, definitions)
}

pub(crate) fn members(value: Value) -> Map<String, Value> {
    serde_json::from_value(value).unwrap()
}

pub(crate) fn reference(name: impl std::fmt::Display) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

pub(crate) fn object(properties: Value) -> Value {
    json!({"type": "object", "properties": properties})
}

pub(crate) fn validators(endpoint: &Endpoint) -> Validators {
    Validators::new(endpoint.tool().clone())
}

pub(crate) fn call(endpoint: &Endpoint, arguments: Value, pins: Value) -> Result<ValidCall> {
    validators(endpoint).validate_call(endpoint, members(arguments), &members(pins), Vec::new())
}

/// Calls with `v` set to `value`.
pub(crate) fn give(endpoint: &Endpoint, value: Value) -> Result<ValidCall> {
    let arguments = Map::from_iter([("v".to_owned(), value)]);
    validators(endpoint).validate_call(endpoint, arguments, &Map::new(), Vec::new())
}

pub(crate) fn receive(
    endpoint: &Endpoint,
    output: RawOutput,
    fields: &[&str],
    hidden: &[&str],
    mode: ResponseMode,
) -> Result<RawOutput> {
    let ids: Vec<_> = fields.iter().map(|&id| id.to_owned()).collect();
    let selection = Selection::new(endpoint, &ids, &Hidden::new(hidden.iter().copied()))?;
    validators(endpoint).validate_output(&selection, output, mode)
}

pub(crate) fn select(endpoint: &Endpoint, data: Value, fields: &[&str]) -> Result<Value> {
    receive(endpoint, RawOutput::new(data), fields, &[], ResponseMode::Strict)
        .map(|output| output.data)
}

/// Receives `text` as the body of a 200 that calls itself JSON.
pub(crate) fn receive_bytes(
    endpoint: &Endpoint,
    text: &str,
    fields: &[&str],
    hidden: &[&str],
    mode: ResponseMode,
) -> Result<Answer> {
    let ids: Vec<_> = fields.iter().map(|&id| id.to_owned()).collect();
    let selection = Selection::new(endpoint, &ids, &Hidden::new(hidden.iter().copied()))?;
    let mut reply = Reply::new(Body::Json(text.to_owned().into()));
    (reply.status, reply.media_type) = (Some(200), Some("application/json".to_owned()));
    validators(endpoint).validate_reply(&selection, reply, mode, &Deadline::default())
}
