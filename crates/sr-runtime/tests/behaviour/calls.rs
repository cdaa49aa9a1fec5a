use std::time::Duration;

use serde_json::json;
use sr_model::RawOutput;
use sr_runtime::*;
use tokio::time::Instant;

use crate::support::*;

#[tokio::test]
async fn results_and_failures_have_their_documented_json() {
    let (router, _) = open(Router::builder(), json!({})).await;
    let output = router.call(read().fields(["customer.name"])).await.unwrap();
    let expected =
        json!({"ok": true, "data": {"customer.name": "Ada"}, "warnings": [], "headers": {}});
    assert_eq!(json!(output), expected);

    let failure = json!(Failure(&router.call(write()).await.unwrap_err()));
    assert_eq!(failure["ok"], false);
    assert_eq!(failure["error"]["code"], "policy_denied");
    assert_eq!(failure["error"]["outcome"], "not_sent");
}

#[tokio::test]
async fn the_first_check_that_fails_names_the_error() {
    let rules = json!([{"ask": "shop.addNote"}]);
    let (router, upstream) =
        open(with_rules(rules).budget(Budget::default().max_calls(0)), json!({})).await;
    let faulty = |route| Call::new(route).fields(["nothing"]);
    let other = Fingerprint::of("other", &json!(null));
    upstream.state().unbound = true;
    let cases = [
        (faulty("shop.none").arg("id", "x").expecting(other), ErrorCode::UnknownRoute),
        (faulty("shop.recount").arg("id", "x").expecting(other), ErrorCode::StaleContract),
        (faulty("shop.recount").arg("id", "x"), ErrorCode::InvalidArguments),
        (faulty("shop.recount"), ErrorCode::PolicyDenied),
        (faulty("shop.addNote"), ErrorCode::UnknownField),
        (write(), ErrorCode::Unbound),
    ];
    for (call, code) in cases {
        assert_eq!(router.dry_run(call.clone()).unwrap_err().code(), code);
        assert_refused(router.call(call).await, code, &upstream);
    }
    upstream.state().unbound = false;
    assert_refused(router.call(write()).await, ErrorCode::ApprovalRequired, &upstream);
    assert_refused(router.call(read()).await, ErrorCode::BudgetExceeded, &upstream);
}

#[tokio::test]
async fn a_write_whose_reply_is_invalid_is_reported_as_applied() {
    let (router, upstream) =
        open(allow_all(), json!({"retry": {"attempts": 3, "writes": true}})).await;
    upstream.state().replies.push_back(Ok(RawOutput::new(json!({"id": "seven"}))));
    assert_eq!(failure(router.call(write()).await), (ErrorCode::InvalidResponse, Outcome::Applied));
    assert_eq!(upstream.sent(), 1);

    router.add(upstream.source(json!({"responses": "warn"}))).await.unwrap();
    upstream.state().replies.push_back(Ok(RawOutput::new(json!({"id": "seven"}))));
    assert_eq!(router.call(write()).await.unwrap().warnings.len(), 1);
}

#[tokio::test]
async fn a_dry_run_shows_the_request_and_does_nothing_else() {
    let log = Log::new();
    let builder = with_rules(json!([{"ask": "*"}]))
        .approver(|_: &ApprovalRequest| -> Approval { panic!("a dry run asks nobody") })
        .budget(Budget::default().max_calls(0))
        .audit_sink(log.clone())
        .event_sink(log.clone());
    let (router, upstream) = open(builder, json!({"pin": {"tenant": "acme"}})).await;
    let request = json!({"method": "call", "url": "shop.addNote", "headers": {}, "body": {"id": 7, "tenant": "acme"}});
    let policy = json!({"verdict": "ask", "basis": "rule", "rule": 1});
    assert_eq!(
        json!(router.dry_run(write()).unwrap()),
        json!({"ok": true, "request": request, "policy": policy})
    );
    assert_eq!((upstream.sent(), log.all().len()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_and_heed_retry_after() {
    let (router, upstream) = open(allow_all(), json!({"retry": {"attempts": 4}})).await;
    let started = Instant::now();
    upstream.fail_with(&[503, 503, 429]);
    assert_eq!(router.call(read()).await.unwrap().data, order());
    assert!((700..=1410).contains(&started.elapsed().as_millis()), "200, 400 and 800 ms, jittered");

    let started = Instant::now();
    let slow_down = http_error(429).transient(Some(Duration::from_secs(20)));
    upstream.state().replies.push_back(Err(slow_down));
    router.call(read()).await.unwrap();
    assert_eq!((started.elapsed().as_secs(), upstream.sent()), (20, 6));
}
