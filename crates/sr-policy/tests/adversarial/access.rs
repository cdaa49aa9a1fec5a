use serde_json::json;
use sr_policy::{Basis, Policy, Principal};

use crate::support::{access, alice, decide, endpoint};

fn view(policy: &Policy, route: &str, who: Option<&Principal>) -> Option<String> {
    let view = policy.route(&endpoint(route)).view(who).map(|hidden| hidden.join(","));
    assert_eq!(policy.shows(route, who), view.is_some());
    view
}

#[test]
fn one_access_rule_conceals_everything_else() {
    assert_eq!(view(&Policy::default(), "crm.get", None).as_deref(), Some(""));
    let rules = access(json!([{"allow": "shop.*"}]));
    assert_eq!(view(&rules, "shop.get", Some(&alice())).as_deref(), Some(""));
    for (route, who) in [("shop.get", None), ("crm.get", Some(&alice()))] {
        assert_eq!(view(&rules, route, who), None);
        let decision = decide(&rules, route, json!(1), who);
        assert!(decision.is_denial() && decision.basis() == Basis::Concealed);
    }
}

#[test]
fn seeing_a_route_grants_no_write() {
    assert!(
        decide(&access(json!([{"allow": "*"}])), "shop.add", json!(1), Some(&alice())).is_denial()
    );
}

#[test]
fn a_denial_conceals_whatever_allows_it_and_when_in_doubt() {
    let abroad = json!({"deny": "*", "attributes": {"region": {"equals": "apac"}}});
    let everybody = json!({"allow": "*"});
    for rules in [json!([everybody, abroad]), json!([abroad, everybody])] {
        let sees = |who| view(&access(rules.clone()), "shop.get", Some(&who)).is_some();
        assert!(sees(alice().with_attribute("region", "eu")));
        assert!(!sees(alice().with_attribute("region", "apac")));
        assert!(!sees(alice().with_attribute("region", 7)));
        assert!(!sees(alice()));
    }
}

#[test]
fn a_second_role_uncovers_no_field() {
    let rules = access(json!([
        {"allow": "*", "roles": ["support"], "hide": ["ssn"]},
        {"allow": "*", "roles": ["admin"]},
        {"allow": "*", "roles": ["nobody"], "hide": ["name"]},
    ]));
    let admin = Principal::new("root").with_role("admin");
    assert_eq!(view(&rules, "shop.get", Some(&admin)).as_deref(), Some(""));
    assert_eq!(view(&rules, "shop.get", Some(&alice().with_role("admin"))).as_deref(), Some("ssn"));
}
