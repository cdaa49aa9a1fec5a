use serde_json::{Map, json};
use sr_model::{ErrorCode, FindingCode, Outcome, RawOutput};
use sr_schema::{ResponseMode, ValidationSettings, Validators};

use crate::support::*;

#[test]
fn nothing_is_coerced() {
    for (declared, value) in [("integer", json!("1")), ("string", json!(1)), ("array", json!("a"))]
    {
        let refusal = give(&taking(json!({"type": declared}), json!({})), value).unwrap_err();
        assert_eq!(
            (refusal.code(), refusal.outcome()),
            (ErrorCode::InvalidArguments, Outcome::NotSent)
        );
    }
}

#[test]
fn a_pin_cannot_be_overridden_under_any_name() {
    let mut spec = spec(&[("query__tenant", json!({})), ("body__tenant", json!({}))]);
    spec.parameters.iter_mut().for_each(|parameter| parameter.wire_name = "tenant".to_owned());
    let endpoint = seal(spec, json!({}));
    for name in ["tenant", "query__tenant", "body__tenant"] {
        let refusal =
            call(&endpoint, json!({name: "acme"}), json!({"tenant": "acme"})).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::InvalidArguments);
        assert!(!refusal.help().unwrap().contains("tenant"));
    }
    let valid = call(&endpoint, json!({}), json!({"tenant": "acme"})).unwrap();
    assert_eq!(json!(valid.arguments()), json!({"query__tenant": "acme", "body__tenant": "acme"}));
    assert!(!format!("{valid:?}").contains("acme"));
}

#[test]
fn an_invalid_pin_is_refused_without_being_quoted() {
    for (schema, pin) in [
        (json!({"enum": ["canary-1"]}), json!("canary-2")),
        (json!({"additionalProperties": false}), json!({"canary": 1})),
    ] {
        let refusal = call(&taking(schema, json!({})), json!({}), json!({"v": pin})).unwrap_err();
        assert_eq!(refusal.code(), ErrorCode::InvalidArguments);
        assert!(!format!("{refusal:?}").contains("canary"), "{refusal:?}");
    }
}

#[test]
fn an_endpoint_of_another_contract_is_stale() {
    let (strict, loose) = (taking(json!(false), json!({})), taking(json!(true), json!({})));
    let refusal = validators(&loose).validate_call(&strict, Map::new(), &Map::new(), Vec::new());
    assert_eq!(refusal.unwrap_err().code(), ErrorCode::StaleContract);
}

#[test]
fn a_keyword_that_cannot_be_evaluated_is_never_dropped_silently() {
    for (broken, value) in [
        (json!({"pattern": "("}), json!("a")),
        (json!({"not": {"pattern": "("}}), json!("a")),
        (json!({"maximum": "ten"}), json!(11)),
        (json!({"multipleOf": 0}), json!(1)),
        (json!({"type": "money"}), json!(1)),
        (json!({"oneOf": []}), json!(1)),
        (json!({"properties": {"a": 7}}), json!({"a": 1})),
        (json!({"patternProperties": {"(": {}}, "additionalProperties": false}), json!({"a": 1})),
        (json!({"propertyNames": {"pattern": "("}}), json!({"a": 1})),
        (json!({"$ref": "file:///schema.json"}), json!(1)),
    ] {
        let definitions =
            json!({"Holder": object(json!({"bad": broken, "good": {"type": "integer"}}))});
        let endpoint = taking(reference("Holder"), definitions.clone());
        let checked = validators(&endpoint).check(&endpoint);
        assert!(checked.callable);
        assert_eq!(checked.findings[0].code, FindingCode::UNENFORCED_KEYWORD);
        assert!(checked.findings[0].pointer.starts_with("/$defs/Holder/properties/bad/"));

        assert!(give(&endpoint, json!({"good": 1})).is_ok());
        assert_eq!(
            give(&endpoint, json!({"good": "1"})).unwrap_err().code(),
            ErrorCode::InvalidArguments
        );
        let given = json!({"bad": value});
        assert_eq!(
            give(&endpoint, given.clone()).unwrap_err().code(),
            ErrorCode::Unsupported,
            "{broken}"
        );

        let mut settings = ValidationSettings::default();
        settings.allow_unenforced = true;
        let lenient = Validators::with_settings(endpoint.tool().clone(), settings);
        assert!(
            lenient
                .validate_call(&endpoint, members(json!({"v": given})), &Map::new(), Vec::new())
                .is_ok()
        );

        let endpoint = returning(reference("Holder"), definitions);
        let output =
            receive(&endpoint, RawOutput::new(given), &[], &[], ResponseMode::Strict).unwrap();
        assert!(output.warnings[0].contains("unenforced_keyword"));
    }
}

#[test]
fn the_raw_result_is_validated_before_projection() {
    let endpoint = returning(object(json!({"a": {}, "b": {"type": "string"}})), json!({}));
    let refusal = select(&endpoint, json!({"a": 1, "b": null}), &["a"]).unwrap_err();
    assert_eq!((refusal.code(), refusal.outcome()), (ErrorCode::InvalidResponse, Outcome::Applied));
    assert!(refusal.message().contains("`b`") && refusal.message().contains("responses: strict"));
}

#[test]
fn a_selected_violation_is_found_behind_any_number_of_others() {
    let schema = json!({"properties": {"z": {"type": "string"}}, "additionalProperties": false});
    let reply =
        (0..2000).map(|n| n.to_string()).chain(["z".to_owned()]).map(|key| (key, 0)).collect();
    let result = receive(
        &returning(schema, json!({})),
        RawOutput::new(reply),
        &["z"],
        &[],
        ResponseMode::Selected,
    );
    assert_eq!(result.unwrap_err().code(), ErrorCode::InvalidResponse);
}
