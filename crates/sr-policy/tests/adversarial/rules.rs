use serde_json::json;
use sr_model::{
    Effect, Endpoint, EndpointSpec, ErrorCode, Location, Outcome, ParameterSpec, ToolDraft,
    ToolSpec,
};
use sr_policy::{Basis, Pin, Policy, Principal, Rule, Verdict};

use crate::support::{alice, decide, endpoint, policy, tool, valid};

fn refusal(policy: &Policy, route: &str) -> Option<ErrorCode> {
    let error = policy.authorize(valid(&endpoint(route), json!({}), json!({}))).err()?;
    assert_eq!(error.outcome(), Outcome::NotSent);
    Some(error.code())
}

#[test]
fn without_rules_only_reads_run() {
    assert_eq!(refusal(&Policy::default(), "shop.get"), None);
    for route in ["shop.add", "shop.delete", "shop.run"] {
        assert_eq!(refusal(&Policy::default(), route), Some(ErrorCode::PolicyDenied));
    }
}

#[test]
fn an_allow_rule_skips_no_question_and_lifts_no_denial() {
    let cases = [
        (Rule::ask("shop.add"), ErrorCode::ApprovalRequired),
        (Rule::deny("shop.add"), ErrorCode::PolicyDenied),
    ];
    for (rule, code) in cases {
        for rules in [[Rule::allow("*"), rule.clone()], [rule, Rule::allow("*")]] {
            assert_eq!(refusal(&Policy::new(rules).unwrap(), "shop.add"), Some(code));
        }
    }
}

#[test]
fn a_rule_that_cannot_be_evaluated_denies_even_a_read() {
    let limit = json!({"x": {"range": {"min": 100}}});
    let clearance = json!({"clearance": {"range": {"max": 2}}});
    let cases = [
        (json!({"deny": "*", "arguments": limit}), Some(alice())),
        (json!({"allow": "*", "arguments": limit}), Some(alice())),
        (json!({"ask": "*", "roles": ["intern"]}), None),
        (json!({"deny": "*", "subjects": ["mallory"]}), None),
        (json!({"deny": "*", "attributes": clearance}), Some(alice())),
    ];
    for (rule, who) in cases {
        let rules = policy(json!([{"allow": "*"}, rule]));
        let decision = decide(&rules, "shop.get", json!("1000"), who.as_ref());
        assert_eq!((decision.verdict(), decision.basis()), (Verdict::Deny, Basis::Unevaluable));
    }
}

#[test]
fn nobody_earns_a_grant_that_is_meant_for_somebody() {
    let rules = policy(json!([
        {"allow": "*", "roles": ["admin"]},
        {"allow": "*", "attributes": {"admin": {"equals": true}}},
    ]));
    for who in [None, Some(&alice())] {
        assert!(decide(&rules, "shop.add", json!(1), who).is_denial());
        assert!(!decide(&rules, "shop.get", json!(1), who).is_denial());
    }
}

#[test]
fn one_routes_rules_cannot_judge_anothers_call() {
    let rules = policy(json!([{"allow": "shop.add"}]));
    let mut stricter = tool("shop").to_draft();
    stricter.endpoints.iter_mut().for_each(|endpoint| endpoint.effect = Effect::Destructive);
    let others = [endpoint("crm.add"), ToolSpec::new(stricter).unwrap().endpoint("add").unwrap()];
    for other in others {
        let call = valid(&other, json!({}), json!({}));
        let error = rules.route(&endpoint("shop.add")).judge(call, None).permit().unwrap_err();
        assert_eq!(error.code(), ErrorCode::PolicyDenied);
    }
}

#[test]
fn rules_see_pinned_values_and_refusals_quote_none() {
    let rules = policy(
        json!([{"deny": ["shop.*", "secret.*"], "arguments": {"tenant": {"glob": "canary*"}}}]),
    );
    let call = valid(&endpoint("shop.get"), json!({}), json!({"tenant": "canary-1"}));
    let said = json!(rules.authorize(call).unwrap_err()).to_string();
    assert!(said.contains("policy_denied") && !said.contains("canary") && !said.contains("secret"));
}

#[test]
fn a_pin_to_something_missing_denies() {
    let blank = Principal::new("bob").with_attribute("tenant", json!(null));
    let cases = [
        (Pin::attribute("tenant"), None),
        (Pin::attribute("tenant"), Some(blank)),
        (Pin::attribute("region"), Some(alice())),
        (Pin::Subject, None),
        (Pin::Subject, Some(Principal::new(""))),
        (Pin::attribute("tenant"), Some(alice().with_attribute("tenant", " "))),
        (Pin::attribute("tenant"), Some(alice().with_attribute("tenant", json!([])))),
        (Pin::attribute("tenant"), Some(alice().with_attribute("tenant", json!(["a", ""])))),
    ];
    for (pin, who) in cases {
        assert_eq!(pin.resolve(who.as_ref()).unwrap_err().code(), ErrorCode::PolicyDenied);
    }
}

#[test]
fn debug_output_holds_no_claim_and_no_pinned_value() {
    let pseudonym = &blake3::hash(b"alice").to_hex().to_string();
    assert!(alice().pseudonym().len() == 16 && pseudonym.starts_with(&alice().pseudonym()));
    assert_eq!(format!("{:?}", alice()), format!("Principal({})", alice().pseudonym()));
    assert_eq!(format!("{:?}", Pin::constant("canary")), "Constant(..)");
}

/// A write whose parameters have these names, names on the wire and locations.
fn pay(parameters: &[(&str, &str, Location)]) -> Endpoint {
    let mut spec = EndpointSpec::new("pay", Effect::Mutating);
    for &(name, wire_name, location) in parameters {
        let mut parameter = ParameterSpec::new(name, location, json!({}));
        parameter.wire_name = wire_name.to_owned();
        spec.parameters.push(parameter);
    }
    let mut draft = ToolDraft::new("shop", "custom");
    draft.endpoints.push(spec);
    ToolSpec::new(draft).unwrap().endpoint("pay").unwrap()
}

#[test]
fn a_denial_of_a_body_member_finds_it_in_a_flattened_body() {
    let pay = pay(&[("body__env", "env", Location::BodyField), ("env", "env", Location::Query)]);
    let denial = json!({"deny": "*", "arguments": {"body.env": {"equals": "prod"}}});
    let rules = policy(json!([{"allow": "*"}, denial]));
    let refusal = |arguments| rules.authorize(valid(&pay, arguments, json!({}))).err();
    let error = refusal(json!({"body__env": "prod"})).unwrap();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::PolicyDenied, Outcome::NotSent));
    assert!(refusal(json!({"body__env": "test", "env": "prod"})).is_none());
}

#[test]
fn a_denial_finds_its_argument_under_a_prefix_and_inside_a_body() {
    let pay = pay(&[
        ("query__env", "env", Location::Query),
        ("filter", "filter", Location::Query),
        ("body", "body", Location::Body),
    ]);
    let rules =
        policy(json!([{"allow": "*"}, {"deny": "*", "arguments": {"env": {"equals": "prod"}}}]));
    let refusal = |arguments| rules.authorize(valid(&pay, arguments, json!({}))).err();
    for arguments in [
        json!({"query__env": "prod"}),
        json!({"filter": {"env": "prod"}}),
        json!({"body": {"env": "prod"}}),
        json!({"body": [{"env": "test"}, {"env": "prod"}]}),
    ] {
        let error = refusal(arguments).unwrap();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::PolicyDenied, Outcome::NotSent));
    }
    assert!(refusal(json!({"query__env": "test", "filter": "prod", "body": ["prod"]})).is_none());
}

#[test]
fn a_call_past_a_cap_is_not_advised_to_lift_it() {
    let capped = policy(json!([{"allow": "shop.add", "arguments": {"x": {"range": {"max": 9}}}}]));
    let add = endpoint("shop.add");
    let error = capped.authorize(valid(&add, json!({"x": 10}), json!({}))).unwrap_err();
    assert_eq!((error.code(), error.help()), (ErrorCode::PolicyDenied, None));
    assert!(error.message().contains("rule 1 is only for other arguments"), "{error}");
}

#[test]
fn rules_for_named_subjects_hold_back_a_caller_without_a_name_and_grant_it_nothing() {
    let named = |rule: Rule| rule.subjects(["alice"]);
    for (rules, route, code) in [
        (vec![named(Rule::allow("*"))], "shop.add", Some(ErrorCode::PolicyDenied)),
        (
            vec![named(Rule::allow("*")), named(Rule::ask("*"))],
            "shop.get",
            Some(ErrorCode::PolicyDenied),
        ),
        (
            vec![Rule::allow("*"), named(Rule::deny("shop.add"))],
            "shop.add",
            Some(ErrorCode::PolicyDenied),
        ),
        (vec![named(Rule::deny("shop.add"))], "shop.get", None),
    ] {
        assert_eq!(refusal(&Policy::new(rules).unwrap(), route), code, "{route}");
    }
}
