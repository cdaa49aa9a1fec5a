use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test]
async fn endpoints_are_picked_and_classified_by_name() {
    let options =
        json!({"include": ["*Order", "recount"], "exclude": ["delete*"], "read_only": ["recount"]});
    let (router, upstream) = open(Router::builder(), options).await;
    let routes: Vec<_> =
        router.view(None).routes().iter().map(|r| r.endpoint().name.clone()).collect();
    assert_eq!(routes, ["getOrder", "recount"]);
    assert_refused(router.call(write()).await, ErrorCode::UnknownRoute, &upstream);
    assert!(router.call(Call::new("shop.recount")).await.is_ok());
    assert_eq!(router.source_contracts()[0].endpoints().len(), 4);
}

#[tokio::test]
async fn an_amended_field_is_described_and_normalised() {
    let amend =
        json!({"getOrder": {"fields": {"id": {"unit": "cent", "normalize": {"scale": 100}}}}});
    let (router, _) = open(Router::builder(), json!({"amend": amend})).await;
    assert_eq!(router.describe("shop.getOrder").unwrap().fields[0].unit.as_deref(), Some("cent"));
    assert_eq!(router.call(read().fields(["id"])).await.unwrap().data["id"].as_f64(), Some(700.0));
}

#[tokio::test(start_paused = true)]
async fn a_watched_source_that_was_down_at_first_is_imported_later() {
    let (router, upstream) = (Router::builder().build().unwrap(), Upstream::default());
    let mut changes = router.subscribe();
    router.add(upstream.source(json!({"watch": {}}))).await.unwrap_err();
    let started = tokio::time::Instant::now();
    upstream.state().contract = shop();
    changes.changed().await.unwrap();
    assert_eq!(started.elapsed().as_secs(), 300);
    assert!(router.call(read()).await.is_ok() && router.failures().is_empty());
}
