use std::sync::Arc;
use std::time::Duration;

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
        "(unknown) deny contract unknown_route",
        "shop.getOrder deny contract invalid_arguments",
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

const SECOND: Duration = Duration::from_secs(1);

struct Closed;

impl Admission for Closed {
    fn admit<'a>(&'a self, _: &'a Authorized, _: u32) -> BoxFuture<'a, Result<()>> {
        Box::pin(async { Err(Error::new(ErrorCode::BudgetExceeded, "rate limit")) })
    }
}

#[tokio::test]
async fn a_call_that_a_limit_or_a_hook_stops_is_never_audited_as_authorised() {
    let veto = |_: &Authorized| Err(Error::new(ErrorCode::Timeout, "no"));
    for (builder, code) in [
        (allow_all().admission(Closed), ErrorCode::BudgetExceeded),
        (allow_all().before(veto), ErrorCode::HookFailed),
    ] {
        let audit = Log::new();
        let (router, upstream) = open(builder.audit_sink(audit.clone()), json!({})).await;
        assert_refused(router.call(write()).await, code, &upstream);
        assert_eq!(audit.summary(&["verdict", "refusal"]), [format!("allow {code}")]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_record_that_lands_after_a_strict_audit_gave_up_is_corrected() {
    struct Slow(Arc<Log>);
    impl AuditSink for Slow {
        fn record<'a>(&'a self, record: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
            drop(self.0.record(record));
            Box::pin(std::future::pending())
        }
    }
    let audit = Log::new();
    let builder = allow_all().audit(AuditMode::Strict).audit_sink(Arc::new(Slow(audit.clone())));
    let (router, upstream) = open(builder, json!({})).await;
    assert_refused(router.call(write()).await, ErrorCode::AuditFailed, &upstream);
    tokio::time::sleep(SECOND).await;
    assert_eq!(audit.summary(&["verdict", "refusal"]), ["allow", "allow audit_failed"]);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_write_has_an_attempt_and_an_outcome() {
    let trace = Log::new();
    let (router, upstream) = open(allow_all().event_sink(trace.clone()), json!({})).await;
    upstream.state().delay = 60 * SECOND;
    tokio::time::timeout(SECOND, router.call(write())).await.unwrap_err();
    let expected =
        ["run_started", "decision", "attempt cancelled", "error cancelled unknown", "run_finished"];
    assert_eq!(trace.summary(&["kind", "error", "code", "outcome"]), expected);
}

#[tokio::test(start_paused = true)]
async fn a_call_that_is_dropped_while_it_waits_is_audited_as_not_sent() {
    let (audit, trace) = (Log::new(), Log::new());
    let builder = with_rules(json!([{"ask": "*"}]))
        .approver(AsyncApprover(|_| std::future::pending()))
        .audit_sink(audit.clone())
        .event_sink(trace.clone());
    let (router, upstream) = open(builder, json!({})).await;
    tokio::time::timeout(SECOND, router.call(write())).await.unwrap_err();
    tokio::time::sleep(SECOND).await;
    assert_eq!(audit.summary(&["verdict", "refusal"]), ["ask cancelled"]);
    assert_eq!(trace.summary(&["code", "outcome"])[2], "cancelled not_sent");
    assert_eq!(upstream.sent(), 0);
}

#[tokio::test]
async fn the_audit_names_an_approver_by_pseudonym() {
    let audit = Log::new();
    let grant = |_: &ApprovalRequest| Approval::GrantedBy {
        approver: Some("bob".into()),
        at_ms: 5,
        comment: None,
    };
    let builder = with_rules(json!([{"ask": "*"}])).approver(grant).audit_sink(audit.clone());
    open(builder, json!({})).await.0.call(write()).await.unwrap();
    let expected = format!("{} 5", Principal::new("bob").pseudonym());
    assert_eq!(audit.summary(&["approver", "answered_at_ms"]), [expected]);
}
