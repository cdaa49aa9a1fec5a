use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test]
async fn search_marks_what_policy_denies_or_leaves_it_out() {
    let (router, _) = open(with_rules(json!([{"ask": "shop.addNote"}])), json!({})).await;
    let first = |query| json!(router.search(query, 1))["hits"][0].clone();
    assert_eq!(first("delete an order")["policy"], "deny");
    assert_eq!(first("add a note")["policy"], "ask");
    let expected = json!({"route": "shop.getOrder", "name": "getOrder", "summary": "Read an order", "effect": "read_only", "score": 1.0, "required": []});
    assert_eq!(first("read an order"), expected);

    let permitted = router.view(None).search(Search::new("delete an order").permitted_only()).await;
    let mut routes: Vec<_> = permitted.unwrap().hits.iter().map(|hit| hit.route.clone()).collect();
    routes.sort();
    assert_eq!(routes, ["shop.addNote", "shop.getOrder"]);
}

/// A shop, and a `zoo` of 200 long-winded endpoints whose `tenant` is pinned.
async fn with_zoo() -> Router {
    let (router, _) = open(allow_all(), json!({})).await;
    let required = |name| json!({"name": name, "wire_name": name, "location": "argument", "required": true, "schema": {}});
    let endpoints = (0..200).map(|number| {
        let name = format!("orderFeedForTheAnimalsOfOneEnclosureOfTheZoo{number}");
        let (kind, tags) = if number < 150 { ("cats", vec![]) } else { ("dogs", vec!["Dogs"]) };
        json!({
            "name": name, "source_name": name, "effect": "read_only", "tags": tags,
            "summary": "Order feed. ".repeat(20), "parameters": [required("id"), required("tenant")],
            "http": {"method": "GET", "path": format!("/api/v2/{kind}/{{id}}/{number}")},
        })
    });
    let zoo = json!({"name": "zoo", "endpoints": endpoints.collect::<Vec<_>>()});
    router.add(Upstream::serving(zoo).source(json!({"pin": {"tenant": "a"}}))).await.unwrap();
    router
}

#[tokio::test]
async fn an_answer_has_the_required_arguments_and_the_next_routes_in_few_bytes() {
    let router = with_zoo().await;
    let (found, longer) = (router.search("feed", 5), router.search("feed", 20));
    assert!(json!(found).to_string().len() < 2_600);
    assert_eq!(found.hits[0].required, ["id"]);
    assert_eq!(found.more, longer.hits[5..].iter().map(|hit| &*hit.route).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_search_is_narrowed_by_source_and_effect() {
    let view = with_zoo().await.view(None);
    let search = Search::new("order feed").source("shop").effect(Effect::ReadOnly);
    let found = view.search(search).await.unwrap();
    assert_eq!((found.hits.len(), &*found.hits[0].route), (1, "shop.getOrder"));
    let error = view.search(search.source("zo")).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UnknownRoute);
    assert!(error.help().unwrap().ends_with(r#"["shop", "zoo"]"#));
}

#[tokio::test]
async fn a_source_is_listed_by_groups_and_a_group_in_pages() {
    let view = with_zoo().await.view(None);
    let groups = json!([{"name": "Dogs", "count": 50}, {"name": "cats", "count": 150}]);
    assert_eq!(json!(view.browse("zoo").unwrap()), json!({"groups": groups}));

    let (cats, mut next, mut routes) = (Browse::new("zoo").group("cats"), Some(1), Vec::new());
    while let Some(page) = next {
        let listing = view.browse(cats.page(page)).unwrap();
        assert!(json!(listing).to_string().len() <= Describe::DEFAULT_MAX_BYTES);
        routes.extend(listing.routes.into_iter().map(|listed| listed.route));
        next = listing.next_page;
    }
    assert!(
        routes.len() == 150 && routes.iter().zip(0..).all(|(r, n)| r.ends_with(&format!("o{n}")))
    );
    assert_eq!(view.browse(cats.page(99)).unwrap_err().code(), ErrorCode::InvalidArguments);
    assert_eq!(view.browse(cats.group("dogs")).unwrap_err().help(), Some("did you mean `Dogs`?"));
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
