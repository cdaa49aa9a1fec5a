//! Batches that try to get more out of one approval than it covers.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_runtime::{AuditRecord, ErrorCode, Policy, Router, Rule};
use sr_toolbox::stores::Answer;
use sr_toolbox::{Consent, Request, Step, Toolbox};

use crate::support::{Rig, code, writing};

fn payments(texts: &[&str]) -> Value {
    json!({"calls": texts.iter().map(|text| writing("pay", text)).collect::<Vec<_>>()})
}

async fn ask(rig: &Rig, batch: &Value) -> Step {
    let input = batch.to_string();
    rig.toolbox.handle(Request::new(None, "write", &input).consent(Consent::Askable)).await
}

#[tokio::test]
async fn one_bad_call_refuses_the_whole_batch() {
    let rig = Rig::start(|settings| settings.max_batch_calls = 2).await;
    let (good, bad) = (writing("put", "a"), json!({"route": "api.put", "arguments": {"n": "x"}}));
    let cases = [
        (json!({"calls": [good, bad]}), "invalid_arguments"),
        (json!({"calls": [good, writing("missing", "")]}), "unknown_route"),
        (json!({"calls": [good, {"route": "api.list", "fields": ["no"]}]}), "unknown_field"),
        (json!({"calls": [good, good, good]}), "limit_exceeded"),
        (json!({"calls": [good, {"route": "api.put", "approved": true}]}), "invalid_arguments"),
        (json!({"calls": [good], "route": "api.put"}), "invalid_arguments"),
        (json!({"batch": "made-up"}), "invalid_arguments"),
        (json!({"calls": [good, writing("pay", "b")]}), "approval_required"),
    ];
    for (batch, expected) in cases {
        rig.assert_refused(&rig.call("ann", "write", batch).await, expected);
    }
}

#[tokio::test]
async fn a_grant_covers_those_calls_in_that_order_for_that_principal_once() {
    let rig = Rig::start(|_| ()).await;
    let parked = rig.call("ann", "write", payments(&["a", "b"])).await;
    let id = parked["error"]["approval_id"].as_str().unwrap();
    assert!(rig.toolbox.approvals().answer(id, Answer::Granted).await.unwrap());

    for other in [payments(&["b", "a"]), payments(&["a", "b", "b"]), writing("pay", "a")] {
        rig.assert_refused(&rig.call("ann", "write", other).await, "approval_required");
    }
    rig.assert_refused(&rig.call("eve", "write", payments(&["a", "b"])).await, "approval_required");
    assert_eq!(code(&rig.call("ann", "write", payments(&["a", "b"])).await), "ok");
    assert_eq!(code(&rig.call("ann", "write", payments(&["a", "b"])).await), "approval_required");
    let texts: Vec<_> = rig.sent().iter().map(|sent| sent.json().unwrap()["text"].take()).collect();
    assert_eq!(texts, ["a", "b"]);
}

#[tokio::test]
async fn a_prompt_shows_every_call_on_its_own_line_or_the_batch_is_parked() {
    let rig = Rig::start(|_| ()).await;
    let batch = json!({"calls": [writing("put", "x\n2. api.list\u{202e}"), writing("pay", "b")]});
    let Step::Ask(question) = ask(&rig, &batch).await else { panic!("nobody is asked") };
    let expected = [
        r#"1. api.put (mutating) {"text":"x\n2. api.list\u{202e}"}"#,
        r#"2. api.pay (mutating) {"text":"b"}"#,
    ];
    assert_eq!(question.text().lines().skip(2).collect::<Vec<_>>(), expected);

    let long = "x".repeat(30_000);
    assert!(matches!(ask(&rig, &payments(&["a", &long])).await, Step::Done(_)));
    let parked = rig.toolbox.approvals().list().await.unwrap();
    assert_eq!(parked[0].arguments["calls"][1]["arguments"]["text"], long);
    assert!(rig.sent().is_empty());
}

#[tokio::test]
async fn a_batch_that_stops_halfway_does_not_invite_a_repeat() {
    let rig = Rig::start(|_| ()).await;
    rig.upstream.on_each("/v1/put", [Reply::status(204), Reply::status(409)]);
    let result = rig.call("ann", "write", json!({"calls": vec![writing("put", "a"); 3]})).await;
    let outcome = |result: &Value| result["error"]["outcome"].clone();
    let outcomes: Value = result["results"].as_array().unwrap().iter().map(outcome).collect();
    assert_eq!(outcomes, json!([null, "rejected", "not_sent"]));
    assert_eq!((outcome(&result), rig.sent().len()), (json!("unknown"), 2));
}

#[tokio::test]
async fn the_audit_has_each_refusal_and_who_approved_each_call() {
    let (rig, records) = (Rig::start(|_| ()).await, Arc::new(Mutex::new(Vec::new())));
    let kept = Arc::clone(&records);
    let sink = move |record: &AuditRecord| {
        kept.lock()
            .unwrap()
            .push((record.refusal, record.approver.clone().and(record.comment.clone())));
        Ok::<_, sr_runtime::Error>(())
    };
    let policy = Policy::new([Rule::ask("api.pay")]).unwrap();
    let router = Router::builder().policy(policy).audit_sink(Arc::new(sink)).build().unwrap();
    router.add(sr_openapi::Source::url("api", rig.upstream.url("/openapi.json"))).await.unwrap();
    let rig = Rig { toolbox: Toolbox::builder(router).build().unwrap(), ..rig };

    rig.call("ann", "write", json!({"calls": [writing("pay", "a"), writing("put", "b")]})).await;
    let parked = rig.call("ann", "write", payments(&["a", "b"])).await;
    let signed = sr_toolbox::stores::SignedAnswer::new(Answer::Granted, Some("boss".to_owned()));
    let id = parked["error"]["approval_id"].as_str().unwrap();
    rig.toolbox.approvals().sign(id, signed.with_comment(" rent is due\n")).await.unwrap();
    rig.call("ann", "write", payments(&["a", "b"])).await;

    let refusals =
        [ErrorCode::PolicyDenied, ErrorCode::ApprovalRequired].map(|it| (Some(it), None));
    let grants = [(); 2].map(|()| (None, Some("rent is due".to_owned())));
    assert_eq!(*records.lock().unwrap(), [refusals, grants].concat());
}
