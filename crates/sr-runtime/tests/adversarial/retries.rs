use std::time::Duration;

use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test(start_paused = true)]
async fn only_transient_failures_of_reads_are_retried_and_only_when_configured() {
    let thrice = json!({"retry": {"attempts": 3}});
    let cases = [
        (json!({}), "shop.getOrder", 503, 1),
        (thrice.clone(), "shop.getOrder", 503, 3),
        (thrice.clone(), "shop.getOrder", 404, 1),
        (thrice.clone(), "shop.addNote", 503, 1),
        (thrice.clone(), "shop.deleteOrder", 429, 1),
        (thrice, "shop.recount", 503, 1),
        (json!({"retry": {"attempts": 3, "writes": true}}), "shop.addNote", 503, 3),
    ];
    for (options, route, status, attempts) in cases {
        let (router, upstream) = open(allow_all(), options).await;
        upstream.fail_with(&[status; 5]);
        assert_eq!(failure(router.call(Call::new(route)).await).0, ErrorCode::UpstreamError);
        assert_eq!(upstream.sent(), attempts, "{route} {status}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_rejected_retry_does_not_hide_an_attempt_that_may_have_applied() {
    let (router, upstream) =
        open(allow_all(), json!({"retry": {"attempts": 2, "writes": true}})).await;
    for (statuses, outcome) in [
        ([503, 409], Outcome::Unknown),
        ([429, 500], Outcome::Unknown),
        ([429, 409], Outcome::Rejected),
    ] {
        upstream.fail_with(&statuses);
        assert_eq!(failure(router.call(write()).await).1, outcome);
    }
}

#[tokio::test(start_paused = true)]
async fn an_upstream_cannot_hold_a_call_for_as_long_as_it_likes() {
    let (router, upstream) = open(allow_all(), json!({"retry": {"attempts": 100}})).await;
    upstream.state().replies.push_back(Err(http_error(429).transient(Some(Duration::MAX))));
    assert_eq!(
        (failure(router.call(read()).await).0, upstream.sent()),
        (ErrorCode::UpstreamError, 1)
    );

    let started = tokio::time::Instant::now();
    upstream.fail_with(&[503; 99]);
    router.call(read()).await.unwrap();
    assert!(started.elapsed() <= Duration::from_secs(99 * 30));
}
