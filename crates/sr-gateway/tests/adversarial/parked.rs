//! Calls that wait for an operator.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::future::join_all;
use serde_json::{Value, json};
use sr_ports::stores::{Answer, ApprovalStore, ParkedCall};
use sr_runtime::{Approval, ApprovalRequest, Call};

use crate::support::*;

fn asking(gateway: Value) -> Value {
    json!({"policy": [{"ask": "shop.addNote"}], "gateway": gateway})
}

/// Parks the note `hello` and answers it.
async fn answered(rig: &Rig, host: &Host, answer: Answer) {
    let parked = host.call("write", add_note("hello")).await;
    rig.assert_refused(&parked, "approval_required");
    let id = parked["error"]["approval_id"].as_str().unwrap();
    assert!(rig.store.answer(id, answer).await.unwrap());
}

#[tokio::test]
async fn repeating_a_parked_call_neither_runs_it_nor_parks_it_again() {
    let rig = Rig::start(asking(json!({"principal": {"subject": "ann"}}))).await;
    let first = rig.host().call("write", add_note("hello")).await;
    assert_eq!(rig.host().speaking(EARLIER).await.call("write", add_note("hello")).await, first);
    rig.assert_refused(&first, "approval_required");

    let parked = rig.store.list().await.unwrap();
    assert_eq!((parked.len(), parked[0].subject.as_deref()), (1, Some("ann")));
    assert_eq!(
        (&*parked[0].route, &parked[0].arguments),
        ("shop.addNote", &json!({"text": "hello"}))
    );
}

#[tokio::test]
async fn a_grant_is_spent_once_among_concurrent_calls_to_two_replicas() {
    let rig = Rig::start(asking(json!({}))).await;
    let hosts = [rig.host(), rig.replica(asking(json!({}))).await.host()];
    answered(&rig, &hosts[0], Answer::Granted).await;
    let results = join_all((0..12).map(|n| hosts[n % 2].call("write", add_note("hello")))).await;
    assert_eq!(results.iter().filter(|result| code(result) == "approval_required").count(), 11);
    assert_eq!(rig.sent().len(), 1);
}

#[tokio::test]
async fn a_grant_fits_no_other_arguments_principal_or_credential() {
    let setup = asking(json!({"auth": two_keys()}));
    let rig = Rig::start(setup.clone()).await;
    let ann = rig.host().bearer("key-of-ann");
    answered(&rig, &ann, Answer::Granted).await;

    let elsewhere = json!({"source": {"base_url": rig.upstream.url("/v1/other")}});
    let elsewhere = rig.replica(with(setup, &elsewhere)).await.host().bearer("key-of-ann");
    for (host, text) in
        [(&ann, "hello "), (&rig.host().bearer("key-of-bob"), "hello"), (&elsewhere, "hello")]
    {
        rig.assert_refused(&host.call("write", add_note(text)).await, "approval_required");
    }
    assert_eq!(code(&ann.call("write", add_note("hello")).await), "ok");
}

#[tokio::test]
async fn a_refusal_reaches_the_model() {
    let rig = Rig::start(asking(json!({}))).await;
    answered(&rig, &rig.host(), Answer::Refused).await;
    rig.assert_refused(&rig.host().call("write", add_note("hello")).await, "approval_denied");
}

#[tokio::test]
async fn a_grant_expires() {
    let rig = Rig::start(asking(json!({"approval_seconds": 2}))).await;
    answered(&rig, &rig.host(), Answer::Granted).await;
    until(async || rig.store.list().await.unwrap().is_empty()).await;
    rig.assert_refused(&rig.host().call("write", add_note("hello")).await, "approval_required");
}

#[tokio::test]
async fn a_grant_does_not_outrank_a_later_denial() {
    let rig = Rig::start(asking(json!({}))).await;
    answered(&rig, &rig.host(), Answer::Granted).await;
    rig.reload(json!({"policy": [{"deny": "shop.addNote"}]})).await.unwrap();
    rig.assert_refused(&rig.host().call("write", add_note("hello")).await, "policy_denied");
}

#[tokio::test]
async fn nothing_that_a_model_can_write_approves() {
    let rig = Rig::start(asking(json!({}))).await;
    let id = rig.host().call("write", add_note("hello")).await["error"]["approval_id"].take();
    let yes = json!({"approve": {"action": "accept", "content": {"approve": true}}});
    for claim in [
        json!({"approval_id": id}),
        json!({"approve": true}),
        json!({"cursor": id}),
        json!({"requestState": id, "inputResponses": yes}),
        json!({"_meta": {"approved": true}}),
    ] {
        let inside =
            json!({"route": "shop.addNote", "arguments": with(json!({"text": "hello"}), &claim)});
        for input in [with(add_note("hello"), &claim), inside] {
            rig.assert_refused(
                &rig.host().prompting().call("write", input).await,
                "invalid_arguments",
            );
        }
    }
    assert_eq!(rig.store.list().await.unwrap()[0].answer, None);
}

#[tokio::test]
async fn read_runs_no_write_even_one_that_is_allowed_or_granted() {
    let rig = Rig::start(json!({"policy": [{"allow": "*"}, {"ask": "shop.addNote"}]})).await;
    answered(&rig, &rig.host(), Answer::Granted).await;
    for input in [add_note("hello"), json!({"route": "shop.deleteOrder", "arguments": {"id": 7}})] {
        rig.assert_refused(&rig.host().call("read", input).await, "policy_denied");
    }
}

fn in_environment(name: &str, token: &str) -> Value {
    let source = json!({"trusted_headers": {"X-Env": name, "X-Api-Token": token}});
    with(asking(json!({})), &json!({"source": source}))
}

#[tokio::test]
async fn a_grant_outlives_a_new_credential_but_not_another_environment() {
    let rig = Rig::start(in_environment("staging", "old")).await;
    answered(&rig, &rig.host(), Answer::Granted).await;
    let production = rig.replica(in_environment("production", "old")).await;
    rig.assert_refused(
        &production.host().call("write", add_note("hello")).await,
        "approval_required",
    );
    let rotated = rig.replica(in_environment("staging", "new")).await;
    assert_eq!(code(&rotated.host().call("write", add_note("hello")).await), "ok");
}

#[tokio::test]
async fn a_grant_that_was_stored_under_the_earlier_digest_counts_once() {
    let rig = Rig::start(in_environment("staging", "old")).await;
    let asked = Arc::new(OnceLock::new());
    let seen = Arc::clone(&asked);
    let run = router(&rig.upstream, &in_environment("staging", "old")).await.run();
    let run = run.approver(move |request: &ApprovalRequest| {
        seen.get_or_init(|| request.earlier_digest().unwrap().to_string());
        Approval::Refused
    });
    run.start().call(Call::new("shop.addNote").arg("text", "hello")).await.unwrap_err();

    let (digest, lifetime) = (asked.get().unwrap().clone(), Duration::from_secs(600));
    rig.store
        .park(ParkedCall::new("a1", digest, "shop.addNote", json!({}), lifetime))
        .await
        .unwrap();
    rig.store.answer("a1", Answer::Granted).await.unwrap();
    for expected in ["ok", "approval_required"] {
        assert_eq!(code(&rig.host().call("write", add_note("hello")).await), expected);
    }
}
