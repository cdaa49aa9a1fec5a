use std::sync::Arc;

use futures::executor::block_on;
use futures::future::{self, BoxFuture};
use serde_json::json;
use sr_model::{Error, ErrorCode, Result};
use sr_policy::{Audit, AuditMode, AuditRecord, AuditSink};

use crate::support::{alice, decide, endpoint, object, policy};

fn record(refusal: Option<ErrorCode>) -> AuditRecord {
    let rules = policy(json!([{"allow": "*", "arguments": {"x": {"equals": "canary"}}}]));
    let decision = decide(&rules, "shop.add", json!("canary"), Some(&alice()));
    AuditRecord::new("run", &endpoint("shop.add"), Some(&alice()), decision, refusal)
}

fn audit(mode: AuditMode, sink: impl AuditSink + 'static) -> Audit {
    Audit::new(mode, Some(Arc::new(sink))).unwrap().unwrap()
}

fn broken(_: &AuditRecord) -> Result<()> {
    Err(Error::new(ErrorCode::StorageFailed, "disk full"))
}

fn deliver(audit: &Audit, refusal: Option<ErrorCode>) -> Result<bool> {
    block_on(audit.deliver(&record(refusal), future::pending()))
}

#[test]
fn a_record_holds_no_argument_and_no_claim() {
    let mut record = object(json!(record(None)));
    assert!(record.remove("at_ms").is_some_and(|at| at.as_u64() > Some(0)));
    let expected = json!({
        "run": "run", "route": "shop.add", "effect": "mutating",
        "fingerprint": endpoint("shop.add").fingerprint(), "principal": alice().pseudonym(),
        "verdict": "allow", "basis": "rule", "rule": 1, "refusal": null,
    });
    assert_eq!(json!(record), expected);
}

#[test]
fn a_failing_sink_changes_no_decision_unless_strict() {
    let lenient = audit(AuditMode::BestEffort, broken);
    assert!(!deliver(&lenient, None).unwrap());
    assert_eq!(
        json!(lenient.status()),
        json!({"delivered": 0, "failed": 1, "last_error": "disk full"})
    );

    let strict = audit(AuditMode::Strict, broken);
    let error = deliver(&strict, None).unwrap_err();
    assert_eq!(error.code(), ErrorCode::AuditFailed);
    assert!(!json!(error).to_string().contains("disk"));
    assert!(!deliver(&strict, Some(ErrorCode::PolicyDenied)).unwrap(), "a denial stays as it is");
    assert_eq!(format!("{strict:?}"), "Audit(Strict)");
}

#[test]
fn a_strict_audit_needs_a_sink_that_answers() {
    struct Silent;
    impl AuditSink for Silent {
        fn record<'a>(&'a self, _: &'a AuditRecord) -> BoxFuture<'a, Result<()>> {
            Box::pin(future::pending())
        }
    }
    assert_eq!(Audit::new(AuditMode::Strict, None).unwrap_err().code(), ErrorCode::InvalidConfig);
    assert!(Audit::new(AuditMode::BestEffort, None).unwrap().is_none());

    let late = block_on(audit(AuditMode::Strict, Silent).deliver(&record(None), future::ready(())));
    assert_eq!(late.unwrap_err().code(), ErrorCode::AuditFailed);

    let working = audit(AuditMode::Strict, |_: &AuditRecord| Ok(()));
    assert!(deliver(&working, None).unwrap());
    assert_eq!((working.status().delivered, working.status().failed), (1, 0));
}
