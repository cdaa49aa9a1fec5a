use serde_json::json;
use sr_model::ErrorCode;
use sr_policy::Policy;

use crate::support::{access, policy, tool};

fn lint(policy: &Policy) -> Vec<String> {
    let endpoints: Vec<_> = tool("shop").endpoints().collect();
    let findings = policy.lint(&endpoints, |endpoint, id| endpoint.name == "get" && id == "ssn");
    findings.iter().map(|f| format!("{} {} {}", f.pointer, f.code, f.message)).collect()
}

#[test]
fn a_mistyped_rule_is_reported_with_what_it_meant() {
    let one = json!({"equals": 1});
    let rules = policy(json!([
        {"allow": "shop.*", "arguments": {"x": one, "x.a": one, "x[].a": one}},
        {"deny": ["shop.add", "shop.delte"]},
        {"ask": "shop.get", "effects": ["destructive"]},
        {"deny": "*", "arguments": {"tenants": one}},
        {"deny": "*", "roles": []},
        {"deny": []},
        {"deny": "warehouse.*", "effects": ["mutating"]},
    ]));
    let expected = [
        "/policy/1 unmatched_rule policy rule 2 has `shop.delte`, which matches no route; did you mean `shop.delete`?",
        "/policy/2 unmatched_rule policy rule 3 names effects that none of its routes has",
        "/policy/3 unmatched_argument policy rule 4 tests `tenants`, which none of its routes takes; did you mean `tenant`?",
        "/policy/4 unmatched_rule policy rule 5 has an empty list, so it never applies",
        "/policy/5 unmatched_rule policy rule 6 has an empty list, so it never applies",
        "/policy/6 unmatched_rule policy rule 7 has `warehouse.*`, which matches no route",
    ];
    assert_eq!(lint(&rules), expected);
}

#[test]
fn only_the_first_mistakes_get_a_suggestion() {
    let findings = lint(&policy(json!(vec![json!({"deny": "shop.ad"}); 30])));
    assert_eq!(findings.len(), 30);
    assert_eq!(findings.iter().filter(|finding| finding.contains("did you mean")).count(), 20);
}

#[test]
fn a_hidden_field_must_exist() {
    let rules = access(json!([
        {"allow": "shop.*", "hide": ["ssn"]},
        {"allow": "*", "hide": ["iban"]},
        {"allow": "crm.*", "hide": ["sn"]},
        {"deny": "*", "roles": []},
    ]));
    let expected = [
        "/access/1 unmatched_hide access rule 2 hides `iban`, which none of its routes returns",
        "/access/2 unmatched_rule access rule 3 has `crm.*`, which matches no route",
        "/access/3 unmatched_rule access rule 4 has an empty list, so it never applies",
    ];
    assert_eq!(lint(&rules), expected);

    let check = |name| rules.check_hidden_fields(&tool(name), |_, id| id == "ssn");
    assert!(check("shop").is_ok() && check("other").is_ok());
    let error = check("crm").unwrap_err();
    assert_eq!(error.code(), ErrorCode::InvalidConfig);
    assert!(error.message().starts_with("access rule 3 (`allow: crm.*`) hides `sn`"), "{error}");
}
