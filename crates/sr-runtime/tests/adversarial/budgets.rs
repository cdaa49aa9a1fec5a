use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn concurrent_calls_and_their_retries_never_overspend() {
    let (router, upstream) =
        open(allow_all(), json!({"retry": {"attempts": 3, "backoff_ms": 0}})).await;
    upstream.fail_with(&[503; 15]);
    let run = Arc::new(router.run().budget(Budget::default().max_attempts(25)).start());
    let calls =
        (0..40).map(|_| run.clone()).map(|run| tokio::spawn(async move { run.call(read()).await }));
    futures::future::try_join_all(calls).await.unwrap();
    assert_eq!((upstream.sent(), run.usage().attempts), (25, 25));
}

#[tokio::test(start_paused = true)]
async fn a_retry_that_the_budget_refuses_keeps_the_upstreams_answer() {
    let budgets =
        [Budget::default().max_attempts(1), Budget::default().max_time(Duration::from_secs(5))];
    for budget in budgets {
        let retry = json!({"retry": {"attempts": 3, "backoff_ms": 20_000}});
        let (router, upstream) = open(allow_all().budget(budget), retry).await;
        upstream.fail_with(&[503]);
        let error = router.call(read()).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::BudgetExceeded, Outcome::Unknown));
        assert_eq!((error.upstream().unwrap().status, upstream.sent()), (Some(503), 1));
    }
}

#[tokio::test(start_paused = true)]
async fn waiting_for_an_approver_counts_against_the_time() {
    let budget = Budget::default().max_time(Duration::from_millis(50));
    let (router, upstream) =
        open(with_rules(json!([{"ask": "*"}])).budget(budget), json!({})).await;

    let absent = router.run().approver(AsyncApprover(|_| std::future::pending())).start();
    assert_refused(absent.call(write()).await, ErrorCode::BudgetExceeded, &upstream);

    let blocking = router.run().approver(|_: &ApprovalRequest| {
        std::thread::sleep(Duration::from_millis(60));
        Approval::Granted
    });
    assert_refused(blocking.start().call(write()).await, ErrorCode::BudgetExceeded, &upstream);
}

#[tokio::test(start_paused = true)]
async fn a_write_that_the_deadline_cuts_off_may_have_applied() {
    let budget = Budget::default().max_time(Duration::from_secs(10));
    let (router, upstream) = open(allow_all().budget(budget), json!({})).await;
    upstream.state().delay = Duration::from_secs(60);
    assert_eq!(failure(router.call(write()).await), (ErrorCode::BudgetExceeded, Outcome::Unknown));
}
