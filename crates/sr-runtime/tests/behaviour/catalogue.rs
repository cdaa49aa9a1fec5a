use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test]
async fn search_marks_what_policy_denies_or_leaves_it_out() {
    let (router, _) = open(with_rules(json!([{"ask": "shop.addNote"}])), json!({})).await;
    let first = |query| json!(router.search(query, 1))["hits"][0].clone();
    assert_eq!(first("delete an order")["policy"], "deny");
    assert_eq!(first("add a note")["policy"], "ask");
    let expected = json!({"route": "shop.getOrder", "name": "getOrder", "summary": "Read an order", "effect": "read_only", "score": 1.0});
    assert_eq!(first("read an order"), expected);

    let permitted = router.view(None).search(Search::new("delete an order").permitted_only()).await;
    let mut routes: Vec<_> = permitted.unwrap().hits.iter().map(|hit| hit.route.clone()).collect();
    routes.sort();
    assert_eq!(routes, ["shop.addNote", "shop.getOrder"]);
}

#[tokio::test]
async fn a_mistyped_route_gets_a_suggestion() {
    let (router, _) = open(Router::builder(), json!({})).await;
    for typed in ["shop.getOrdr", "getOrder", "shp.getOrder"] {
        assert_eq!(
            router.describe(typed).unwrap_err().help(),
            Some("did you mean `shop.getOrder`?")
        );
    }
}

#[tokio::test]
async fn inspection_lists_every_endpoint() {
    let (router, _) = open(Router::builder(), json!({})).await;
    let (report, tool) = (json!(router.inspect(None).unwrap()), router.tool("shop").unwrap());
    let expected = json!({
        "route": "shop.addNote", "name": "addNote", "effect": "mutating", "callable": true,
        "bound": true, "fingerprint": tool.endpoint("addNote").unwrap().fingerprint(),
    });
    assert_eq!(report["tools"][0]["endpoints"][1], expected);
    assert_eq!(report["tools"][0]["fingerprint"], json!(tool.fingerprint()));
    assert_eq!(report["tools"][0]["findings"], json!([]));
}

#[tokio::test]
async fn explain_names_the_rule_and_check_finds_the_idle_ones() {
    let rules = json!([
        {"allow": "shop.*"},
        {"deny": "shop.addNote", "arguments": {"tenant": {"equals": "acme"}}},
        {"deny": "shop.delteOrder"},
    ]);
    let builder = with_rules(rules).budget(Budget::default().cost("shop", 2).cost("shp", 3));
    let (router, _) = open(builder, json!({"pin": {"tenant": "acme"}})).await;
    let expected = json!({
        "route": "shop.addNote", "effect": "mutating", "verdict": "deny", "basis": "rule", "rule": 2,
        "explanation": "policy rule 2 denies it",
        "rules": [{"number": 1, "rule": "allow: shop.*"}, {"number": 2, "rule": "deny: shop.addNote (testing tenant)"}],
        "pinned": ["tenant"],
    });
    assert_eq!(json!(router.explain(&write()).unwrap()), expected);
    let pointers: Vec<_> = router.check().into_iter().map(|finding| finding.pointer).collect();
    assert_eq!(pointers, ["/policy/2", "/budget/costs"]);
}
