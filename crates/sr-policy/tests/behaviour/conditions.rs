use serde_json::{Value, json};
use sr_policy::{Basis, Verdict};

use crate::support::{decide, policy};

/// Whether a rule with this verdict applies to `x`; `None` when it cannot be evaluated.
fn applies(verdict: Verdict, path: &str, condition: &Value, x: &Value) -> Option<bool> {
    let rules = json!([{verdict.as_str(): "shop.add", "arguments": {path: condition}}]);
    let basis = decide(&policy(rules), "shop.add", x.clone(), None).basis();
    (basis != Basis::Unevaluable).then_some(basis == Basis::Rule)
}

#[test]
fn conditions_test_values_exactly() {
    let range = json!({"range": {"min": 1, "max": 10}});
    let cases = [
        (json!({"equals": 1}), json!(1.0), Some(true)),
        (json!({"equals": 1}), json!(2), Some(false)),
        (json!({"equals": 1}), json!("1"), None),
        (json!({"equals": 1}), json!(null), Some(false)),
        (json!({"equals": null}), json!(null), Some(true)),
        (json!({"equals": null}), json!(1), Some(false)),
        (
            json!({"equals": 9_007_199_254_740_992_u64}),
            json!(9_007_199_254_740_993_u64),
            Some(false),
        ),
        (json!({"one_of": ["a", 2]}), json!("a"), Some(true)),
        (json!({"one_of": ["a", "b"]}), json!("c"), Some(false)),
        (json!({"one_of": ["a", null]}), json!(true), None),
        (json!({"glob": "/tmp/*"}), json!("/tmp/a/b..c"), Some(true)),
        (json!({"glob": "/tmp/*"}), json!("/TMP/a"), Some(false)),
        (json!({"glob": "/tmp/*"}), json!("/tmp/../etc"), None),
        (json!({"glob": "C:*"}), json!("C:\\a\\..\\b"), None),
        (json!({"glob": "*"}), json!(1), None),
        (range.clone(), json!(1), Some(true)),
        (range.clone(), json!(10), Some(true)),
        (range.clone(), json!(0.999), Some(false)),
        (range.clone(), json!(10.001), Some(false)),
        (range.clone(), json!(null), Some(false)),
        (range, json!("5"), None),
        (json!({"range": {"min": 1}}), json!(1e300), Some(true)),
        (json!({"range": {"min": 1, "max": 1}}), json!(1), Some(true)),
    ];
    for (condition, x, expected) in cases {
        for verdict in [Verdict::Allow, Verdict::Deny] {
            assert_eq!(applies(verdict, "x", &condition, &x), expected, "{condition} on {x}");
        }
    }
}

#[test]
fn a_grant_needs_every_item_and_a_restriction_one() {
    let cases = [
        ("x", json!([1, 1]), Some(true), Some(true)),
        ("x", json!([1, 2]), Some(false), Some(true)),
        ("x", json!([]), Some(false), Some(false)),
        ("x", json!([1, "1"]), None, None),
        ("x", json!(["1", 2]), None, None),
        ("x.a", json!({"a": 1}), Some(true), Some(true)),
        ("x.a", json!({"b": 1}), Some(false), Some(false)),
        ("x.a", json!(null), Some(false), Some(false)),
        ("x.a", json!(r#"{"a": 1}"#), None, None),
        ("x[].a", json!([{"a": 1}, {}]), Some(false), Some(true)),
        ("x.a.b", json!({"a.b": 1}), Some(true), Some(true)),
        ("x.a.b", json!({"a.b": 2, "a": {"b": 1}}), Some(false), Some(true)),
        ("tenant", json!(1), Some(false), Some(false)),
    ];
    let one = json!({"equals": 1});
    for (path, x, grants, restricts) in cases {
        assert_eq!(applies(Verdict::Allow, path, &one, &x), grants, "{path} in {x}");
        assert_eq!(applies(Verdict::Ask, path, &one, &x), restricts, "{path} in {x}");
        assert_eq!(applies(Verdict::Deny, path, &one, &x), restricts, "{path} in {x}");
    }
}
