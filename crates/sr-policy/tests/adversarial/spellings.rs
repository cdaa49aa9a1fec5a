//! A condition holds for every spelling of its name and value, and for nothing else.

use serde_json::{Value, json};
use sr_policy::Basis;

use crate::support::{decide, policy};

fn is_denied(path: &str, condition: &Value, x: &Value) -> bool {
    let rules = json!([{"allow": "*"}, {"deny": "*", "arguments": {path: condition}}]);
    decide(&policy(rules), "shop.add", x.clone(), None).is_denial()
}

#[test]
fn a_denial_holds_for_every_spelling_of_a_name() {
    let denied = |x: Value| is_denied("x.user.is_admin", &json!({"equals": true}), &x);
    for x in [
        json!({"User": {"IsAdmin": true}}),
        json!({"u\u{17f}er": {"is-admin": true}}),
        json!({"user[is_admin]": true}),
        json!({"user[0][is_admin][]": true}),
        json!({"user.isAdmin": true}),
        json!({"user": {"is_admin": false, "IS_ADMIN": true}}),
    ] {
        assert!(denied(x.clone()), "{x}");
    }
    for x in [
        json!({"user": {"is_admins": true}}),
        json!({"users": {"is_admin": true}}),
        json!({"is_admin": true}),
    ] {
        assert!(!denied(x.clone()), "{x}");
    }
}

#[test]
fn a_denial_holds_for_every_spelling_of_a_value() {
    let listed = json!({"one_of": [8, true, "prod", "1.1", "42"]});
    for x in
        ["8", "08", "+8", " 8 ", "8.0", "8e0", "0x8", "010", "True", "yes", "PROD", "prod ", "042"]
    {
        assert!(is_denied("x", &listed, &json!(x)), "{x}");
    }
    assert!([json!(1), json!(42), json!(1.1)].iter().all(|x| is_denied("x", &listed, x)));
    for x in [
        json!("80"),
        json!("8a"),
        json!("production"),
        json!("1.10"),
        json!("a,prod"),
        json!(false),
        json!(9),
    ] {
        assert!(!is_denied("x", &listed, &x), "{x}");
    }
}

#[test]
fn a_grant_needs_the_very_name_and_no_other_spelling_that_differs() {
    let rules = policy(json!([{"allow": "*", "arguments": {"x.amount": {"range": {"max": 100}}}}]));
    let denied = |x| decide(&rules, "shop.add", x, None).is_denial();
    assert!(denied(json!({"amount": 5, "Amount": 5000})) && denied(json!({"Amount": 5})));
    assert!(!denied(json!({"amount": 5, "Amount": 6, "amounts": 5000})));
}

#[test]
fn a_glob_cannot_be_climbed_out_of_in_disguise() {
    let rules = policy(json!([{"allow": "*", "arguments": {"x": {"glob": "/tmp/*"}}}]));
    for x in ["/tmp/%2e%2e/etc", "/tmp/..%2Fetc", "/tmp/..;/etc"] {
        assert_eq!(decide(&rules, "shop.add", json!(x), None).basis(), Basis::Unevaluable, "{x}");
    }
}

#[test]
fn an_exception_to_a_denial_is_read_as_strictly_as_a_grant() {
    let rules =
        policy(json!([{"deny": "*", "unless": {"arguments": {"x.env": {"equals": "dev"}}}}]));
    let denied = |x| decide(&rules, "shop.get", x, None).is_denial();
    assert!(!denied(json!({"env": "dev"})));
    for x in [
        json!({}),
        json!({"env": "DEV"}),
        json!({"env": ["dev", "prod"]}),
        json!({"env": "dev", "Env": "prod"}),
        json!({"env": 1}),
    ] {
        assert!(denied(x.clone()), "{x}");
    }
}

#[test]
fn more_values_than_a_decision_may_test_deny() {
    let rules = policy(json!([{"deny": "*", "arguments": {"x": {"glob": "prod*"}}}]));
    let basis = |items: usize| decide(&rules, "shop.get", json!(vec!["a"; items]), None).basis();
    assert_eq!([basis(10_000), basis(200_000)], [Basis::Default, Basis::Unevaluable]);
}

#[test]
fn an_object_with_positions_for_keys_is_a_list() {
    let denied = |x| is_denied("x.lines[].sku", &json!({"equals": "a"}), &x);
    assert!(denied(json!({"lines": {"0": {"sku": "a"}}})));
    assert!(!denied(json!({"lines": {"0": {"sku": "b"}, "1": "a", "note": {"sku": "a"}}})));
}

#[test]
fn white_space_takes_no_value_out_of_a_denying_glob() {
    let denied = |x| is_denied("x", &json!({"glob": "a*@corp.example"}), &json!(x));
    assert!(denied(" ann@corp.example\n") && !denied(" ann@other.example "));
}
