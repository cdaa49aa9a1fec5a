//! Running plans.

use std::time::Duration;

use serde_json::json;
use sr_runtime::*;
use tokio::time::Instant;

use crate::support::*;

async fn run(router: &Router, request: &str) -> PlanResults {
    let plan = router.view(None).plan(request).await.unwrap();
    router.run().start().execute(&plan).await.unwrap()
}

#[tokio::test]
async fn a_plan_is_traced_and_its_results_are_projected() {
    let log = Log::new();
    let (router, upstream) = open(Router::builder().event_sink(log.clone()), json!({})).await;
    let results = run(&router, "name of the customer of the order with id 7").await;
    let data = json!({"customer.name": "Ada", "id": 7});
    let step =
        json!({"route": "shop.getOrder", "ok": true, "data": data, "warnings": [], "headers": {}});
    assert_eq!(json!(results), json!({"ok": true, "results": [step]}));
    assert_eq!(upstream.state().received, [json!({"id": 7})]);
    assert_eq!(log.summary(&["kind", "routes", "payload"])[1], "plan [shop.getOrder]");
}

#[tokio::test(start_paused = true)]
async fn reads_overlap_and_a_write_waits_its_turn() {
    let (router, upstream) = open(allow_all(), json!({})).await;
    upstream.state().delay = Duration::from_secs(1);
    let started = Instant::now();
    let results = run(&router, "read order id 1, 2 and 3, then delete order id 4").await;
    assert!(results.is_ok());
    assert_eq!((upstream.sent(), started.elapsed().as_secs()), (4, 2));
}

#[tokio::test]
async fn nothing_is_written_after_a_failure() {
    let (router, upstream) = open(allow_all(), json!({})).await;
    upstream.fail_with(&[404]);
    let results =
        run(&router, "read order id 1, then delete order id 1, then read order id 2").await;
    let outcomes: Vec<_> = results.steps.into_iter().map(|step| failure(step.result).1).collect();
    assert_eq!(outcomes, [Outcome::Rejected, Outcome::NotSent, Outcome::NotSent]);
    assert_eq!(upstream.sent(), 1);
}

#[tokio::test]
async fn a_fallback_answers_an_outage_and_no_refusal() {
    let router = Router::builder().build().unwrap();
    let mut contract = shop();
    contract["endpoints"][0]["fields"] = json!({"customer.name": {"semantic_id": "person.name"}});
    let upstream = Upstream::serving(contract.clone());
    contract["name"] = "standby".into();
    let standby = Upstream::serving(contract);
    for source in [&upstream, &standby] {
        router.add(source.source(json!({}))).await.unwrap();
    }
    upstream.fail_with(&[403, 503]);
    let request = "name of the customer of the order with id 7";
    assert!(!run(&router, request).await.is_ok());
    assert_eq!(standby.sent(), 0);
    let step = run(&router, request).await.steps.remove(0);
    assert_eq!(
        (&*step.route, step.in_place_of.as_deref()),
        ("standby.getOrder", Some("shop.getOrder"))
    );
    assert_eq!(standby.state().received, [json!({"id": 7})]);
}

#[tokio::test]
async fn a_field_with_other_qualifiers_is_no_fallback() {
    let router = Router::builder().build().unwrap();
    for (name, form) in [("shop", "legal"), ("same", "legal"), ("other", "nickname")] {
        let mut contract = shop();
        contract["name"] = name.into();
        let field = json!({"semantic_id": "person.name", "qualifiers": {"form": form}});
        let options = json!({"amend": {"getOrder": {"fields": {"customer.name": field}}}});
        router.add(Upstream::serving(contract).source(options)).await.unwrap();
    }
    let route = router.view(None).route("other.getOrder").unwrap();
    let field = route.fields().list(9).into_iter().find(|field| field.id == "customer.name");
    assert_eq!(json!(field.unwrap().qualifiers), json!({"form": "nickname"}));

    let plan = router.view(None).plan("name of the customer of the shop order with id 7").await;
    let call = plan.unwrap().calls.remove(0);
    let routes: Vec<_> = call.fallbacks.iter().map(|fallback| fallback.route.as_str()).collect();
    assert_eq!((call.route.as_str(), routes), ("shop.getOrder", vec!["same.getOrder"]));
}
