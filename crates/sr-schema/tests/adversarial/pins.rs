//! A pinned name inside a parameter that is not flattened.

use serde_json::{Value, json};
use sr_model::{Endpoint, ErrorCode, Location, Outcome, ParameterSpec};

use crate::support::{call, object, seal, spec};

fn holding(location: Location, schema: Value, beside: &[(&str, Value)]) -> Endpoint {
    let mut spec = spec(beside);
    spec.parameters.push(ParameterSpec::new("v", location, schema));
    seal(spec, json!({}))
}

fn refusal(endpoint: &Endpoint, value: Value) -> Option<(ErrorCode, Outcome)> {
    let called = call(endpoint, json!({"v": value}), json!({"tenant": "acme"}));
    called.err().map(|error| (error.code(), error.outcome()))
}

#[test]
fn a_caller_cannot_set_it() {
    for location in [Location::Body, Location::Query, Location::QueryString] {
        for beside in [&[][..], &[("tenant", json!({}))]] {
            let endpoint = holding(location, json!({}), beside);
            for value in [json!({"tenant": "evil"}), json!([{}, {"Tenant": "evil"}])] {
                let expected = Some((ErrorCode::InvalidArguments, Outcome::NotSent));
                assert_eq!(refusal(&endpoint, value), expected);
            }
            assert_eq!(refusal(&endpoint, json!({"name": "tenant"})), None);
        }
    }
}

#[test]
fn a_call_cannot_go_without_it() {
    let record = object(json!({"tenant": {}}));
    for (schema, value) in
        [(json!({"oneOf": [record]}), json!({})), (json!({"items": record}), json!([{}]))]
    {
        let alone = holding(Location::Body, schema.clone(), &[]);
        let expected = Some((ErrorCode::Unsupported, Outcome::NotSent));
        assert_eq!(refusal(&alone, value.clone()), expected);
        let pinned_beside = holding(Location::Body, schema, &[("tenant", json!({}))]);
        assert_eq!(refusal(&pinned_beside, value), None);
    }
}
