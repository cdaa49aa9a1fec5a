//! A shell stands in for a script's engine that has been taken over.

use std::num::NonZeroU32;
use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use sr_toolbox::{Engine, ToolboxSettings};

use crate::support::{Rig, code, writing};

/// Makes one call, and returns the answer: `[number, error, result]`.
fn forging(function: &str, input: Value) -> impl FnOnce(&mut ToolboxSettings) {
    let shell = r#"read -r start; printf '%s\n"wait"\n' "$0"; read -r answer
        printf '{"returned":%s}\n' "$answer""#;
    let call = json!({"call": {"function": function, "input": input}}).to_string();
    let engine = Engine::program("/bin/sh").args(["-c", shell, &call]);
    |settings| settings.script_engine = Some(engine)
}

async fn script(rig: &Rig) -> Value {
    rig.call("ann", "script", json!({"code": ""})).await
}

#[tokio::test]
async fn forged_calls_meet_the_same_rules_as_any() {
    let cases = [
        ("read", writing("put", "a"), "policy_denied"),
        ("read", json!({"route": "api.list", "principal": "root"}), "invalid_arguments"),
        ("read", json!({"route": "api.list", "save_to": "a"}), "invalid_arguments"),
        ("stage", json!({"route": "api.pay", "approved": true}), "invalid_arguments"),
        ("stage", json!({"route": "api.put", "arguments": {"n": "x"}}), "invalid_arguments"),
        ("stage", json!([]), "invalid_arguments"),
    ];
    for (function, input, expected) in cases {
        let rig = Rig::start(forging(function, input)).await;
        let result = script(&rig).await;
        rig.assert_refused(&json!({"error": result["data"][1]}), expected);
        assert!(result.get("staged").is_none());
    }
    let rig = Rig::start(forging("write", writing("put", "a"))).await;
    rig.assert_refused(&script(&rig).await, "script_failed");
}

#[tokio::test]
async fn staging_sends_nothing_and_approves_nothing() {
    let rig = Rig::start(forging("stage", writing("pay", "a"))).await;
    let batch = json!({"batch": script(&rig).await["staged"]["batch"]});
    assert_eq!(rig.toolbox.approvals().list().await.unwrap(), []);
    rig.assert_refused(&rig.call("ann", "write", batch).await, "approval_required");
}

#[tokio::test]
async fn a_staged_batch_runs_once_and_only_for_its_principal() {
    let rig = Rig::start(forging("stage", writing("put", "a"))).await;
    let batch = json!({"batch": script(&rig).await["staged"]["batch"]});
    rig.assert_refused(&rig.call("eve", "write", &batch).await, "invalid_arguments");

    let results = join_all((0..8).map(|_| rig.call("ann", "write", &batch))).await;
    assert_eq!(results.iter().filter(|result| code(result) == "ok").count(), 1);
    assert_eq!(rig.sent().len(), 1);
}

#[tokio::test]
async fn a_staged_batch_expires() {
    let rig = Rig::start(|settings| {
        forging("stage", writing("put", "a"))(settings);
        settings.batch_seconds = NonZeroU32::MIN;
    })
    .await;
    let batch = json!({"batch": script(&rig).await["staged"]["batch"]});
    tokio::time::sleep(Duration::from_millis(1100)).await;
    let result = rig.call("ann", "write", batch).await;
    rig.assert_refused(&result, "invalid_arguments");
    assert!(result["error"]["message"].as_str().unwrap().contains("expired"));
}

#[tokio::test]
async fn a_script_that_is_off_is_neither_listed_nor_run() {
    let rig = Rig::start(|settings| {
        forging("read", json!({"route": "api.list"}))(settings);
        settings.scripts.enabled = false;
    })
    .await;
    assert!(rig.toolbox.definitions(None).iter().all(|tool| tool.name != "script"));
    rig.assert_refused(&script(&rig).await, "unsupported");
}
