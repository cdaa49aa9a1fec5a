use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn a_trace_has_the_decision_and_the_status_of_each_attempt() {
    let log = Log::new();
    let builder = with_rules(json!([{"ask": "shop.getOrder"}]))
        .approver(|_: &ApprovalRequest| Approval::Granted)
        .event_sink(log.clone());
    let (router, upstream) = open(builder, json!({"retry": {"attempts": 2}})).await;
    upstream.fail_with(&[503]);

    let run = router.run().principal(alice()).metadata("ticket", "T-1").start();
    run.announce_plan(vec!["shop.getOrder".into()], &"why");
    run.call(read()).await.unwrap();
    run.call(write()).await.unwrap_err();
    let id = run.id().to_owned();
    drop(run);

    let keys = [
        "number", "call", "kind", "route", "verdict", "rule", "status", "error", "code", "outcome",
    ];
    let expected = [
        "1 run_started",
        "2 plan",
        "3 1 decision shop.getOrder ask 1",
        "4 1 approval shop.getOrder",
        "5 1 attempt shop.getOrder 503 upstream_error",
        "6 1 attempt shop.getOrder 200",
        "7 1 result shop.getOrder",
        "8 2 decision shop.addNote deny",
        "9 2 error shop.addNote policy_denied not_sent",
        "10 run_finished",
    ];
    assert_eq!(log.summary(&keys), expected);
    assert_eq!(log.summary(&["run"]), vec![id; 10]);
    assert_eq!(log.all()[0]["metadata"], json!({"ticket": "T-1"}));
    assert_eq!(log.all()[0]["principal"], alice().pseudonym());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn concurrent_calls_are_numbered_without_gaps() {
    let log = Log::new();
    let (router, _) = open(Router::builder().event_sink(log.clone()), json!({})).await;
    let run = std::sync::Arc::new(router.run().start());
    let calls =
        (0..20).map(|_| run.clone()).map(|run| tokio::spawn(async move { run.call(read()).await }));
    futures::future::try_join_all(calls).await.unwrap();
    assert_eq!(log.summary(&["number"]), (1..=61).map(|n| n.to_string()).collect::<Vec<_>>());
}
