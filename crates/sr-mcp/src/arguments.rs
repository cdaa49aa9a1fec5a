//! A tool's input schema becomes parameters, and a call's arguments become its input again.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};
use sr_model::{BodySpec, Definitions, EndpointSpec, Location, ParameterSpec, Schema};

/// The one parameter of a tool whose input has no fixed members.
const WHOLE: &str = "arguments";

/// Gives `endpoint` the parameters that `schema` declares. The whole input is kept as a body, so
/// that constraints across members still hold. Returns a remark if the schema is amiss.
pub(crate) fn declare(
    endpoint: &mut EndpointSpec,
    schema: Schema,
    definitions: &Definitions,
) -> Option<&'static str> {
    let mut parameters = members(&schema, definitions);
    let branches = definitions.branches(&schema);
    let is_untyped = parameters.is_empty()
        && schema.as_object().is_some_and(|keywords| !keywords.is_empty())
        && !branches
            .iter()
            .any(|branch| ["type", "properties"].iter().any(|k| branch.get(k).is_some()));
    let is_open = parameters.is_empty() && (is_untyped || branches.into_iter().any(takes_any_name));

    let mut body = BodySpec::new("application/json", schema.clone());
    (body.flattened, body.required) = (!is_open, true);
    if is_open {
        let mut object = schema;
        if let Some(keywords) = object.make_mut().as_object_mut() {
            keywords.insert("type".into(), "object".into());
        }
        parameters.push(ParameterSpec::new(WHOLE, Location::Body, object).required());
    }
    (endpoint.parameters, endpoint.body) = (parameters, Some(body));
    is_untyped
        .then_some("the input schema describes no object; give the input whole, as `arguments`")
}

/// The object that `tools/call` sends for validated `arguments`.
#[cfg_attr(not(feature = "client"), expect(dead_code, reason = "only calls need it"))]
pub(crate) fn encode(
    endpoint: &EndpointSpec,
    arguments: &Map<String, Value>,
) -> Map<String, Value> {
    match endpoint.body.as_ref().is_some_and(|body| !body.flattened) {
        true => arguments.get(WHOLE).and_then(Value::as_object).cloned().unwrap_or_default(),
        false => arguments.clone(),
    }
}

/// One parameter for each member that the schema, or any of its alternatives, names.
fn members(schema: &Value, definitions: &Definitions) -> Vec<ParameterSpec> {
    let (always, maybe) = (definitions.conjuncts(schema), definitions.branches(schema));
    let certain = declarations(&always);
    let required: std::collections::HashSet<_> =
        always.iter().flat_map(|s| required_by(s)).collect();
    let mut possible = declarations(&maybe);
    for name in maybe.iter().flat_map(|branch| required_by(branch)) {
        possible.entry(name).or_default();
    }
    let parameter = |(name, variants): (&str, Vec<&Value>)| {
        let schema = match certain.get(name) {
            Some(parts) => combined("allOf", parts),
            None => combined("anyOf", &variants),
        };
        let description = variants.iter().find_map(|variant| variant.get("description")?.as_str());
        let mut parameter = ParameterSpec::new(name, Location::BodyField, schema);
        parameter.description = description.unwrap_or_default().to_owned();
        parameter.required = required.contains(name);
        parameter
    };
    possible.into_iter().map(parameter).collect()
}

fn declarations<'a>(schemas: &[&'a Value]) -> IndexMap<&'a str, Vec<&'a Value>> {
    let mut declared = IndexMap::<_, Vec<_>>::new();
    for (name, schema) in schemas.iter().filter_map(|s| s.get("properties")?.as_object()).flatten()
    {
        declared.entry(name.as_str()).or_default().push(schema);
    }
    declared
}

fn required_by(schema: &Value) -> impl Iterator<Item = &str> {
    schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

fn combined(keyword: &str, schemas: &[&Value]) -> Value {
    match schemas {
        [] => json!({}),
        [only] => (*only).clone(),
        several => json!({keyword: several}),
    }
}

/// `{"type": "object"}` alone is how servers say that a tool takes nothing.
fn takes_any_name(schema: &Value) -> bool {
    ["additionalProperties", "patternProperties", "unevaluatedProperties"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some_and(|allowed| allowed != false))
}
