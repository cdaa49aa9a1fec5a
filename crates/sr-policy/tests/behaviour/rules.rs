use serde_json::json;
use sr_model::Effect;
use sr_policy::Verdict::{Allow, Ask, Deny};
use sr_policy::{AccessRule, ApprovalMode, Condition, Policy, Principal, Rule};

use crate::support::{access, alice, decide, endpoint, policy, valid};

#[test]
fn a_decision_names_the_first_of_the_strongest_rules() {
    let rules = policy(json!([
        {"allow": "*"},
        {"ask": ["crm.*", "shop.a*"], "reason": "notes are public"},
        {"ask": "shop.add", "arguments": {"x": {"equals": 1}}},
        {"deny": "*", "effects": ["destructive"]},
    ]));
    let decision = decide(&rules, "shop.add", json!(1), None);
    assert_eq!(decision.rule(), Some(2));
    assert_eq!(
        json!(decision),
        json!({"verdict": "ask", "basis": "rule", "rule": 2, "reason": "notes are public"})
    );
    let said = |policy: &Policy, route| decide(policy, route, json!(1), None).to_string();
    assert_eq!(said(&rules, "shop.add"), "policy rule 2 asks for approval (notes are public)");
    assert_eq!(said(&rules, "shop.run"), "policy rule 1 allows it");
    assert_eq!(said(&rules, "shop.delete"), "policy rule 4 denies it");
    assert_eq!(said(&Policy::default(), "shop.get"), "read-only endpoints need no rule");
    assert_eq!(said(&Policy::default(), "shop.add"), "no policy rule allows it");
}

#[test]
fn the_rules_of_a_route_are_listed_for_an_explanation() {
    let rules = policy(json!([
        {"allow": "crm.*"},
        {"allow": ["shop.*", "*"], "arguments": {"x": {"equals": 1}}},
        {"deny": "*", "effects": ["destructive"]},
        {"deny": "*", "roles": ["intern"]},
        {"ask": "shop.add"},
    ]));
    let route = rules.route(&endpoint("shop.add"));
    let who = alice();
    let listed: Vec<_> = route.rules(Some(&who)).map(|(n, rule)| format!("{n} {rule}")).collect();
    assert_eq!(listed, ["2 allow: shop.*, * (testing x)", "5 ask: shop.add"]);
}

#[test]
fn a_refusal_says_how_to_lift_it() {
    let help = |policy: Policy, route| {
        let call = valid(&endpoint(route), json!({"x": "1"}), json!({}));
        policy.authorize(call).unwrap_err().help().map(str::to_owned)
    };
    assert!(help(Policy::default(), "shop.add").unwrap().starts_with("add `- allow: shop.add`"));
    assert!(help(Policy::default(), "shop.run").unwrap().contains("`read_only`"));
    let typed = policy(json!([{"allow": "*", "arguments": {"x": {"equals": 1}}}]));
    assert!(help(typed, "shop.add").unwrap().contains("another type"));
    assert_eq!(help(policy(json!([{"deny": "*"}])), "shop.add"), None);
}

#[test]
fn a_listing_shows_the_most_that_any_arguments_earn() {
    let small = json!({"x": {"range": {"max": 5}}});
    let cases = [
        (json!([{"allow": "*", "arguments": small}]), "shop.add", Allow),
        (json!([{"ask": "*", "arguments": small}]), "shop.add", Ask),
        (json!([{"ask": "*", "arguments": small}]), "shop.get", Allow),
        (json!([{"deny": "*", "arguments": small}]), "shop.get", Allow),
        (json!([{"deny": "*", "arguments": small}]), "shop.add", Deny),
        (json!([{"allow": "*", "arguments": small}, {"deny": "*"}]), "shop.add", Deny),
        (json!([{"allow": "*", "roles": ["admin"]}]), "shop.add", Deny),
    ];
    for (rules, route, verdict) in cases {
        let best = policy(rules.clone()).route(&endpoint(route)).best_case(Some(&alice()));
        assert_eq!(best.verdict(), verdict, "{rules} on {route}");
    }
}

#[test]
fn the_approval_mode_adds_questions_and_grants_nothing() {
    let cases = [
        (ApprovalMode::Rules, [Allow, Allow, Deny]),
        (ApprovalMode::Writes, [Allow, Ask, Deny]),
        (ApprovalMode::All, [Ask, Ask, Deny]),
    ];
    for (mode, verdicts) in cases {
        let rules = policy(json!([{"allow": "shop.add"}])).with_approval(mode);
        let verdict = |route| decide(&rules, route, json!(1), None).verdict();
        assert_eq!(["shop.get", "shop.add", "shop.delete"].map(verdict), verdicts, "{mode:?}");
    }
}

#[test]
fn every_part_of_a_rule_must_hold() {
    let rule = Rule::allow(["shop.add", "shop.delete"])
        .effects([Effect::Mutating])
        .subjects(["alice", "bob"])
        .roles(["admin", "support"])
        .attribute("tenant", Condition::glob("ac*").unwrap())
        .argument("x", Condition::one_of([1, 2]))
        .reason("why not");
    let rules = Policy::new([rule]).unwrap();
    let verdict = |route, x: u8, who| decide(&rules, route, json!(x), Some(&who)).verdict();
    let staff = |name| Principal::new(name).with_attribute("tenant", "acme");
    assert_eq!(verdict("shop.add", 2, alice()), Allow);
    assert_eq!(verdict("shop.add", 3, alice()), Deny);
    assert_eq!(verdict("shop.delete", 2, alice()), Deny);
    assert_eq!(verdict("shop.add", 2, staff("bob")), Deny);
    assert_eq!(verdict("shop.add", 2, staff("carol").with_role("admin")), Deny);
    assert_eq!(verdict("shop.add", 2, alice().with_attribute("tenant", "other")), Deny);
}

#[test]
fn access_rules_read_the_same_from_code_and_from_a_file() {
    let acme = Condition::equals("acme");
    let coded = AccessRule::allow("shop.*".to_owned())
        .subjects(["alice", "bob"])
        .roles(["support"])
        .attribute("tenant", acme)
        .hide(["ssn"]);
    let written = access(json!([{
        "allow": "shop.*", "subjects": ["alice", "bob"], "roles": ["support"],
        "attributes": {"tenant": {"equals": "acme"}}, "hide": ["ssn"],
    }]));
    for policy in [Policy::default().with_access([coded]).unwrap(), written] {
        let route = policy.route(&endpoint("shop.get"));
        assert_eq!(route.view(Some(&alice())), Some(vec!["ssn"]));
        assert_eq!(route.view(Some(&Principal::new("bob").with_role("support"))), None);
    }
}

#[test]
fn ten_thousand_rules_keep_their_numbers() {
    let rules = (1..=10_000).map(|n| match n % 3 {
        0 => Rule::allow(format!("t{n}.add")),
        1 => Rule::allow(vec![format!("t{n}.a?d")]),
        _ => Rule::allow("shop.*").subjects([format!("u{n}")]),
    });
    let rules = Policy::new(rules).unwrap();
    let rule = |route, who| decide(&rules, route, json!(1), Some(&Principal::new(who))).rule();
    assert_eq!(rule("t9999.add", "u2"), Some(9999));
    assert_eq!(rule("t10000.add", "u2"), Some(10_000));
    assert_eq!(rule("shop.add", "u9998"), Some(9998));
    let stranger = decide(&rules, "shop.add", json!(1), Some(&Principal::new("u9999")));
    assert_eq!((stranger.basis(), stranger.rule()), (sr_policy::Basis::Unmet, Some(2)));
    assert_eq!(rule("t9998.add", "u2"), None);
}
