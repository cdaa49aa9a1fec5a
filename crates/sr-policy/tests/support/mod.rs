//! A small catalogue, and shorthand for judging calls to it.

use serde_json::{Map, Value, json};
use sr_model::{Effect, Endpoint, EndpointSpec, Location, ParameterSpec, ToolDraft, ToolSpec};
use sr_policy::{AccessRule, Decision, Policy, Principal, Rule};
use sr_schema::ValidCall;

pub(crate) fn tool(name: &str) -> ToolSpec {
    let mut draft = ToolDraft::new(name, "custom");
    let effects = [
        ("get", Effect::ReadOnly),
        ("add", Effect::Mutating),
        ("delete", Effect::Destructive),
        ("run", Effect::Unclassified),
    ];
    for (name, effect) in effects {
        let mut endpoint = EndpointSpec::new(name, effect);
        for argument in ["x", "tenant"] {
            endpoint.parameters.push(ParameterSpec::new(argument, Location::Argument, json!({})));
        }
        draft.endpoints.push(endpoint);
    }
    ToolSpec::new(draft).unwrap()
}

pub(crate) fn endpoint(route: &str) -> Endpoint {
    let (tool_name, name) = route.split_once('.').unwrap();
    tool(tool_name).endpoint(name).unwrap()
}

pub(crate) fn object(value: Value) -> Map<String, Value> {
    serde_json::from_value(value).unwrap()
}

pub(crate) fn valid(endpoint: &Endpoint, arguments: Value, pins: Value) -> ValidCall {
    let validators = sr_schema::Validators::new(endpoint.tool().clone());
    validators.validate_call(endpoint, object(arguments), &object(pins), Vec::new()).unwrap()
}

pub(crate) fn policy(rules: Value) -> Policy {
    Policy::new(serde_json::from_value::<Vec<Rule>>(rules).unwrap()).unwrap()
}

pub(crate) fn access(rules: Value) -> Policy {
    let rules: Vec<AccessRule> = serde_json::from_value(rules).unwrap();
    Policy::default().with_access(rules).unwrap()
}

pub(crate) fn decide(policy: &Policy, route: &str, x: Value, who: Option<&Principal>) -> Decision {
    policy.route(&endpoint(route)).decide(&object(json!({"x": x})), who)
}

pub(crate) fn alice() -> Principal {
    Principal::new("alice").with_role("support").with_attribute("tenant", "acme")
}
