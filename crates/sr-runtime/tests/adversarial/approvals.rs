use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use sr_runtime::*;

use crate::support::*;

#[tokio::test]
async fn an_allow_rule_before_an_ask_rule_still_asks() {
    let (router, upstream) =
        open(with_rules(json!([{"allow": "*"}, {"ask": "shop.addNote"}])), json!({})).await;
    assert_refused(router.call(write()).await, ErrorCode::ApprovalRequired, &upstream);
}

#[tokio::test]
async fn each_call_needs_its_own_approval() {
    let asked = Arc::new(AtomicUsize::new(0));
    let once = move |request: &ApprovalRequest| {
        assert_eq!(request.preview().body, json!({"id": 7}));
        if asked.fetch_add(1, Ordering::Relaxed) == 0 {
            Approval::Granted
        } else {
            Approval::Refused
        }
    };
    let (router, upstream) =
        open(with_rules(json!([{"ask": "*"}])).approver(once), json!({})).await;
    let run = router.run().start();
    run.call(write()).await.unwrap();
    assert_eq!(failure(run.call(write()).await), (ErrorCode::ApprovalDenied, Outcome::NotSent));
    assert_eq!((upstream.sent(), run.usage().calls), (1, 1));
}

#[tokio::test]
async fn a_runs_approver_stands_in_for_the_routers() {
    let builder =
        with_rules(json!([{"ask": "*"}])).approver(|_: &ApprovalRequest| Approval::Granted);
    let (router, upstream) = open(builder, json!({})).await;
    let parks = AsyncApprover(|_| async { Ok(Approval::Pending("a1".into())) });
    let result = router.run().approver(parks).start().call(write()).await;
    assert_eq!(result.as_ref().unwrap_err().detail("approval_id"), Some(&json!("a1")));
    assert_refused(result, ErrorCode::ApprovalRequired, &upstream);
}

#[tokio::test]
async fn no_approver_can_grant_what_is_denied() {
    let strict = Policy::default().with_approval(ApprovalMode::All);
    let builder =
        Router::builder().policy(strict).approver(|_: &ApprovalRequest| Approval::Granted);
    let (router, upstream) = open(builder, json!({})).await;
    assert_refused(router.call(write()).await, ErrorCode::PolicyDenied, &upstream);
}
