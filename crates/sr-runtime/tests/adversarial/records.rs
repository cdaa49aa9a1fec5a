use std::sync::Arc;

use serde_json::json;
use sr_runtime::*;

use crate::support::*;

fn broken() -> Arc<dyn AuditSink> {
    Arc::new(|_: &AuditRecord| Err(Error::new(ErrorCode::StorageFailed, "disk full")))
}

/// Makes calls that succeed and fail in many ways, and returns the audit and the trace.
async fn exercise(include_payloads: bool) -> (Arc<Log>, Arc<Log>) {
    let (audit, trace) = (Log::new(), Log::new());
    let rules = policy(json!([{"ask": "shop.addNote"}]))
        .with_access([AccessRule::allow("*"), AccessRule::deny("shop.recount")]);
    let builder = Router::builder()
        .policy(rules.unwrap())
        .audit_sink(audit.clone())
        .event_sink(trace.clone())
        .include_payloads(include_payloads);
    let (router, upstream) =
        open(builder, json!({"pin": {"tenant": {"principal": "tenant"}}})).await;
    let echo = Error::new(ErrorCode::UpstreamError, "canary-error")
        .with_upstream(Some(400), json!("canary-body"));
    upstream.state().replies.push_back(Err(echo));

    let who = Principal::new("claim-subject").with_role("claim-role");
    let run = router.run().principal(who.clone().with_attribute("tenant", "claim-tenant")).start();
    for route in [
        "shop.getOrder",
        "shop.getOrder",
        "shop.addNote",
        "shop.deleteOrder",
        "shop.recount",
        "canary.route",
    ] {
        drop(run.call(Call::new(route).arg("id", 4_242_424_242_u64)).await);
    }
    run.call(read().arg("canary-name", 1)).await.unwrap_err();
    router.run().principal(who).start().call(read()).await.unwrap_err();
    (audit, trace)
}

#[tokio::test]
async fn every_decision_is_audited_and_no_value_is_recorded() {
    let (audit, trace) = exercise(false).await;
    let expected = [
        "shop.getOrder allow default",
        "shop.getOrder allow default",
        "shop.addNote ask rule approval_required",
        "shop.deleteOrder deny default policy_denied",
        "shop.recount deny concealed unknown_route",
        "shop.getOrder deny pin policy_denied",
    ];
    assert_eq!(audit.summary(&["route", "verdict", "basis", "refusal"]), expected);
    let recorded = json!([audit.all(), trace.all()]).to_string();
    for value in ["canary", "claim", "4242424242", "Ada"] {
        assert!(!recorded.contains(value), "{value} in {recorded}");
    }
}

#[tokio::test]
async fn payloads_reach_only_traces_and_hold_no_pin_or_claim() {
    let (audit, trace) = exercise(true).await;
    let (audit, trace) = (json!(audit.all()).to_string(), json!(trace.all()).to_string());
    for value in ["canary-body", "4242424242", "Ada"] {
        assert!(trace.contains(value) && !audit.contains(value), "{value}");
    }
    assert!(!trace.contains("claim"), "{trace}");
}

#[tokio::test]
async fn a_strict_audit_stops_what_it_cannot_record() {
    assert_eq!(
        failure(Router::builder().audit(AuditMode::Strict).build()).0,
        ErrorCode::InvalidConfig
    );

    let trace = Log::new();
    let builder = Router::builder().audit(AuditMode::Strict).audit_sink(broken());
    let (router, upstream) =
        open(builder.event_sink(trace.clone()).include_payloads(true), json!({})).await;
    assert_refused(router.call(read()).await, ErrorCode::AuditFailed, &upstream);
    assert_refused(router.call(write()).await, ErrorCode::PolicyDenied, &upstream);
    assert_eq!(trace.all()[1]["audit_failed"], true);
    assert!(!json!(trace.all()).to_string().contains("disk"));
}

#[tokio::test(start_paused = true)]
async fn a_failing_or_silent_sink_changes_no_decision_by_default() {
    struct Silent;
    impl AuditSink for Silent {
        fn record<'a>(&'a self, _: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
            Box::pin(std::future::pending())
        }
    }
    for sink in [broken(), Arc::new(Silent)] {
        let (router, _) = open(Router::builder().audit_sink(sink), json!({})).await;
        assert!(router.call(read()).await.is_ok());
        assert_eq!(router.audit_status().unwrap().failed, 1);
    }
}
