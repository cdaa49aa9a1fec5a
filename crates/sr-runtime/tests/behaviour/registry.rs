use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test]
async fn a_failed_source_reports_its_error_and_harms_no_other() {
    let (router, _) = open(Router::builder(), json!({})).await;
    let mut broken = Upstream::default().source(json!({}));
    broken.name = "crm".into();
    assert_eq!(failure(router.add(broken).await).0, ErrorCode::InvalidDocument);

    assert_eq!(router.call(Call::new("crm.any")).await.unwrap_err().message(), "no document");
    assert_eq!(failure(router.inspect(Some("crm"))).0, ErrorCode::InvalidDocument);
    assert_eq!(json!(router.inspect(None).unwrap())["failed"][0]["name"], "crm");
    assert_eq!(router.check()[0].pointer, "/sources/crm");
    assert!(router.call(read()).await.is_ok());

    assert!(router.remove("crm") && router.failures().is_empty() && !router.remove("crm"));
}

#[tokio::test]
async fn a_failed_replacement_leaves_the_tool_in_force() {
    let (router, _) = open(Router::builder(), json!({})).await;
    assert!(router.add(Upstream::default().source(json!({}))).await.is_err());
    assert!(router.call(read()).await.is_ok() && router.failures().is_empty());
}

#[tokio::test]
async fn an_option_that_matches_nothing_is_refused_with_a_suggestion() {
    let cases = [
        (json!({"hide": ["customer.sn"]}), "did you mean `customer.ssn`?"),
        (json!({"pin": {"tennant": "acme"}}), "did you mean `tenant`?"),
    ];
    for (options, help) in cases {
        let (router, upstream) = (allow_all().build().unwrap(), Upstream::serving(shop()));
        assert_eq!(router.add(upstream.source(options)).await.unwrap_err().help(), Some(help));
        assert_refused(router.call(read()).await, ErrorCode::InvalidConfig, &upstream);
    }
}

#[tokio::test]
async fn concurrent_imports_all_arrive_and_are_announced() {
    let router = Router::builder().build().unwrap();
    let changes = router.subscribe();
    let adds = (0..300).rev().map(|number| {
        let mut contract = shop();
        contract["name"] = json!(format!("shop{number:03}"));
        router.add(Upstream::serving(contract).source(json!({})))
    });
    assert!(join_all(adds).await.iter().all(Result::is_ok));
    let names: Vec<_> = router.tools().iter().map(|tool| tool.name().to_owned()).collect();
    assert!(names.len() == 300 && names.is_sorted());
    assert_eq!(*changes.borrow(), 300);
}

#[tokio::test(start_paused = true)]
async fn a_removed_tool_is_closed_after_its_last_call() {
    let (router, upstream) = open(Router::builder(), json!({})).await;
    upstream.state().delay = Duration::from_secs(2);
    let remove = async {
        router.remove("shop");
        tokio::time::sleep(Duration::from_secs(1)).await;
        upstream.state().closed
    };
    let (result, closed_meanwhile) = tokio::join!(biased; router.call(read()), remove);
    tokio::task::yield_now().await;
    assert_eq!((result.unwrap().data, closed_meanwhile, upstream.state().closed), (order(), 0, 1));
    assert!(router.search("order", 5).hits.is_empty());
}

#[tokio::test]
async fn shutdown_closes_each_invoker_once() {
    let (router, upstream) = open(Router::builder(), json!({})).await;
    router.shutdown().await;
    assert_eq!(upstream.state().closed, 1);
    assert_refused(router.call(read()).await, ErrorCode::UnknownRoute, &upstream);
    tokio::task::yield_now().await;
    assert_eq!(upstream.state().closed, 1);
}

#[tokio::test]
async fn an_invoker_that_serves_the_next_contract_too_stays_open() {
    let (router, upstream) = (Router::builder().build().unwrap(), Upstream::default());
    let invoker = std::sync::Arc::new(upstream.clone());
    for _ in 0..2 {
        let tool: ToolSpec = serde_json::from_value(shop()).unwrap();
        router.add(Local::new(&tool, invoker.clone())).await.unwrap();
    }
    assert_eq!(router.call(read()).await.unwrap().data, order());
    assert_eq!(upstream.state().closed, 0);
}
