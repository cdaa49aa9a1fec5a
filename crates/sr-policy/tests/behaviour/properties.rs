//! Laws that hold for any policy, tried on seeded random ones.

use fastrand::Rng;
use serde_json::{Value, json};
use sr_policy::{Policy, Principal, Verdict};

use crate::support::{alice, object, policy, tool};

fn pick(rng: &mut Rng, choices: Value) -> Value {
    rng.choice(choices.as_array().unwrap()).unwrap().clone()
}

fn rule(rng: &mut Rng, verdict: &str) -> Value {
    let routes = json!(["shop.*", "shop.add", "*.get", ["shop.run", "shop.delete"], "crm.*"]);
    let mut rule = object(json!({verdict: pick(rng, routes)}));
    let parts = json!({
        "effects": [["read_only"], ["mutating", "destructive"], ["unclassified"]],
        "subjects": [["alice"], ["bob", "alice"]],
        "roles": [["support"], ["admin"]],
        "attributes": [{"tenant": {"equals": "acme"}}, {"tenant": {"range": {"min": 1}}}],
        "arguments": [{"x": {"range": {"max": 5}}}, {"x": {"one_of": ["a", 9]}}],
    });
    for (key, choices) in object(parts) {
        if rng.u8(..4) == 0 {
            rule.insert(key, pick(rng, choices));
        }
    }
    rule.into()
}

fn rules(rng: &mut Rng) -> Vec<Value> {
    let verdicts: Vec<_> =
        (0..rng.u8(..7)).flat_map(|_| rng.choice(["allow", "allow", "ask", "deny"])).collect();
    verdicts.into_iter().map(|verdict| rule(rng, verdict)).collect()
}

/// For every call in a small world, its verdict and the one that a listing shows.
fn verdicts(policy: &Policy) -> Vec<(Verdict, Verdict)> {
    let mut all = Vec::new();
    for endpoint in tool("shop").endpoints() {
        let route = policy.route(&endpoint);
        for who in [None, Some(&alice()), Some(&Principal::new("bob"))] {
            for x in [json!(1), json!(9), json!("a"), json!([1, 9]), json!(null)] {
                let decided = route.decide(&object(json!({"x": x})), who);
                all.push((decided.verdict(), route.best_case(who).verdict()));
            }
        }
    }
    all
}

fn for_random_rules(law: impl Fn(&mut Rng, Vec<Value>, Vec<(Verdict, Verdict)>) -> bool) {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let rules = rules(&mut rng);
        let before = verdicts(&policy(json!(rules)));
        assert!(law(&mut rng, rules.clone(), before), "seed {seed}: {}", json!(rules));
    }
}

#[test]
fn adding_a_deny_rule_never_permits_more() {
    for_random_rules(|rng, mut rules, before| {
        rules.insert(rng.usize(..=rules.len()), rule(rng, "deny"));
        verdicts(&policy(json!(rules))).iter().zip(before).all(|(new, old)| new.0 >= old.0)
    });
}

#[test]
fn the_order_of_rules_is_irrelevant() {
    for_random_rules(|rng, mut rules, before| {
        rng.shuffle(&mut rules);
        verdicts(&policy(json!(rules))) == before
    });
}

#[test]
fn no_call_earns_more_than_a_listing_shows() {
    for_random_rules(|_, _, all| all.iter().all(|(decided, best)| decided >= best));
}
