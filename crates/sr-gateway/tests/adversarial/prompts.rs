//! Approvals that the host asks its user for: inside a call before 2026-07-28, and since then as
//! a round trip.

use futures::future::join_all;
use serde_json::{Value, json};
use sr_ports::stores::ApprovalStore;

use crate::support::*;

fn asking(gateway: Value) -> Value {
    json!({"policy": [{"ask": "shop.addNote"}], "gateway": gateway})
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"approve": true}})
}

/// Each answer that is not a yes, and the code that it leads to.
fn other_answers() -> [(Value, &'static str); 5] {
    [
        (json!({"action": "accept", "content": {"approve": false}}), "approval_denied"),
        (json!({"action": "accept", "content": {"approve": "true"}}), "approval_denied"),
        (json!({"action": "accept", "content": {}}), "approval_denied"),
        (json!({"action": "decline", "content": {"approve": true}}), "approval_denied"),
        (json!({"action": "cancel"}), "approval_required"),
    ]
}

fn response(prompt: &Value, answer: &Value) -> Value {
    assert_eq!(prompt["method"], "elicitation/create", "{prompt}");
    json!({"jsonrpc": "2.0", "id": prompt["id"], "result": answer})
}

/// A write that is prompted for in a session.
async fn in_session(host: &Host, answer: &Value) -> Value {
    let mut call = host.start_call("write", add_note("hello")).await;
    host.post(&response(&call.message().await, answer)).await;
    call.message().await["result"]["structuredContent"].take()
}

/// The state of a round trip for the note `hello`.
async fn ask(host: &Host) -> Value {
    let mut asked = host.call_with("write", add_note("hello"), json!({})).await;
    assert_eq!(asked["inputRequests"]["approve"]["method"], "elicitation/create", "{asked}");
    asked["requestState"].take()
}

/// The result, or the JSON-RPC error.
async fn come_back(host: &Host, text: &str, state: &Value, answer: &Value) -> Value {
    let more = json!({"requestState": state, "inputResponses": {"approve": answer}});
    let params = with(json!({"name": "write", "arguments": add_note(text)}), &more);
    let message = host.request("tools/call", params).await.message().await;
    message.get("result").unwrap_or(&message["error"]).clone()
}

#[tokio::test]
async fn in_a_session_only_a_ticked_box_approves_and_only_once() {
    let rig = Rig::start(asking(json!({}))).await;
    let host = rig.host().prompting().speaking(EARLIER).await;
    for (answer, expected) in other_answers() {
        rig.assert_refused(&in_session(&host, &answer).await, expected);
    }
    assert_eq!(code(&in_session(&host, &yes()).await), "ok");
    assert_eq!(code(&in_session(&host, &json!({"action": "decline"})).await), "approval_denied");
    assert_eq!(rig.sent().len(), 1);
}

#[tokio::test]
async fn the_prompt_shows_every_argument_with_invisible_characters_spelt_out() {
    let rig = Rig::start(asking(json!({}))).await;
    let mut host = Pipe::open(&rig.gateway, EARLIER).await;
    let text = format!("{}\u{202e}\nend", "é".repeat(5000));
    host.start_call("write", add_note(&text)).await;
    let prompt = host.message().await;
    let shown = prompt["params"]["message"].as_str().unwrap();
    assert!(shown.starts_with("Allow one call to shop.addNote (mutating)?"));
    assert!(shown.contains(&format!("{}\\u{{202e}}\\nend", "é".repeat(5000))));
    assert!(rig.sent().is_empty());

    host.write(response(&prompt, &yes())).await;
    assert_eq!(host.message().await["result"]["isError"], false);
    assert_eq!(rig.sent()[0].json().unwrap()["text"], text);
}

#[tokio::test]
async fn a_rule_that_arrives_while_the_user_thinks_is_obeyed() {
    let rig = Rig::start(asking(json!({}))).await;
    let host = rig.host().prompting().speaking(EARLIER).await;
    let mut call = host.start_call("write", add_note("hello")).await;
    let prompt = call.message().await;
    rig.reload(json!({})).await.unwrap();
    host.post(&response(&prompt, &yes())).await;
    rig.assert_refused(&call.message().await["result"]["structuredContent"], "policy_denied");
}

#[tokio::test]
async fn another_principal_cannot_answer_in_a_session() {
    let rig = Rig::start(asking(json!({"auth": two_keys()}))).await;
    let ann = rig.host().bearer("key-of-ann").prompting().speaking(EARLIER).await;
    let mut call = ann.start_call("write", add_note("hello")).await;
    let prompt = call.message().await;

    let bob = ann.clone().bearer("key-of-bob");
    assert_eq!(bob.post(&response(&prompt, &yes())).await.status, 404);
    for line in ["GET /mcp", "DELETE /mcp"] {
        assert_eq!(bob.send(line, "").await.status, 404);
    }
    ann.post(&response(&prompt, &json!({"action": "decline"}))).await;
    rig.assert_refused(&call.message().await["result"]["structuredContent"], "approval_denied");
}

#[tokio::test]
async fn in_a_round_trip_only_a_ticked_box_approves() {
    let rig = Rig::start(asking(json!({}))).await;
    let host = rig.host().prompting();
    for (answer, expected) in other_answers() {
        let state = ask(&host).await;
        let result = come_back(&host, "hello", &state, &answer).await;
        rig.assert_refused(&result["structuredContent"], expected);
        let waiting = rig.store.list().await.unwrap();
        assert_eq!(waiting.len(), usize::from(expected == "approval_required"));
    }
}

#[tokio::test]
async fn a_round_trip_counts_once_on_any_replica_however_often_it_is_replayed() {
    let rig = Rig::start(asking(json!({}))).await;
    let other = rig.replica(asking(json!({}))).await.host().prompting();
    let (state, yes) = (ask(&rig.host().prompting()).await, yes());
    let results = join_all((0..8).map(|_| come_back(&other, "hello", &state, &yes))).await;
    assert_eq!(results.iter().filter(|result| result["code"] == -32602).count(), 7);
    assert_eq!(rig.sent().len(), 1);
}

#[tokio::test]
async fn a_state_cannot_be_invented_moved_or_used_again_after_a_no() {
    let rig = Rig::start(asking(json!({"auth": two_keys()}))).await;
    let [ann, bob] = ["key-of-ann", "key-of-bob"].map(|key| rig.host().bearer(key).prompting());
    let (state, declined) = (ask(&ann).await, ask(&ann).await);
    come_back(&ann, "hello", &declined, &json!({"action": "decline"})).await;
    let parked = rig.host().bearer("key-of-ann").call("write", add_note("hello")).await;

    for (host, text, state) in [
        (&ann, "hello", &json!("0".repeat(32))),
        (&ann, "hello", &json!("")),
        (&ann, "hello", &parked["error"]["approval_id"]),
        (&ann, "hello", &declined),
        (&ann, "another text", &state),
        (&bob, "hello", &state),
    ] {
        assert_eq!(come_back(host, text, state, &yes()).await["code"], -32602);
    }
    assert!(rig.sent().is_empty());
    assert_eq!(come_back(&ann, "hello", &state, &yes()).await["isError"], false);
}

#[tokio::test]
async fn with_elicitation_off_a_host_approves_nothing_even_what_it_was_asked_earlier() {
    let rig = Rig::start(asking(json!({}))).await;
    let state = ask(&rig.host().prompting()).await;
    rig.reload(asking(json!({"elicitation": false}))).await.unwrap();

    let result = come_back(&rig.host().prompting(), "hello", &state, &yes()).await;
    rig.assert_refused(&result["structuredContent"], "approval_required");
    let mut earlier = Pipe::open(&rig.gateway, EARLIER).await;
    rig.assert_refused(&earlier.call("write", add_note("hello")).await, "approval_required");
}

#[tokio::test]
async fn a_host_that_finds_no_room_for_a_session_has_its_calls_parked() {
    let rig = Rig::start(asking(json!({"max_sessions": 1}))).await;
    let open = async || rig.host().prompting().speaking(EARLIER).await;
    let (first, second) = (open().await, open().await);
    rig.assert_refused(&second.call("write", add_note("hello")).await, "approval_required");
    assert_eq!(first.send("DELETE /mcp", "").await.status / 100, 2);
    assert_eq!(code(&in_session(&open().await, &yes()).await), "ok");
}
