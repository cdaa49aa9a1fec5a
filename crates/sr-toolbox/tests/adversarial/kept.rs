//! What is parked or kept for a caller.

use std::time::Duration;

use bytes::Bytes;
use serde_json::{Value, json};
use sr_demo::Reply;
use sr_toolbox::stores::{Answer, ParkingLimit, ResultStore};
use sr_toolbox::{Consent, MemoryStore, Request, Step};

use crate::support::*;

#[tokio::test]
async fn one_caller_cannot_take_every_parking_place_by_number_or_by_size() {
    let large = "x".repeat(3 << 20);
    for (text, most) in [("", ParkingLimit::PER_SUBJECT.calls), (&large, 2)] {
        let rig = Rig::start(|_| ()).await;
        let pay = async |who, n| rig.call(who, "write", writing("pay", format!("{n}{text}"))).await;
        for n in 0..most {
            assert_eq!(code(&pay("eve", n).await), "approval_required");
        }
        rig.assert_refused(&pay("eve", most).await, "approval_denied");
        rig.assert_refused(&pay("eve", 0).await, "approval_required");
        rig.assert_refused(&pay("ann", 0).await, "approval_required");
    }
}

#[tokio::test]
async fn an_open_prompt_is_not_listed_and_nobody_overrules_its_no() {
    let (rig, input) = (Rig::start(|_| ()).await, writing("pay", "rent").to_string());
    let handle = |consent| rig.toolbox.handle(Request::new(None, "write", &input).consent(consent));
    let Step::Ask(question) = handle(Consent::Askable).await else { panic!("nobody is asked") };
    for (other, user) in [(Answer::Granted, Answer::Refused), (Answer::Refused, Answer::Granted)] {
        let state = rig.toolbox.open_prompt(&question).await.unwrap();
        assert_eq!(rig.toolbox.approvals().list().await.unwrap(), []);

        let digest = blake3::hash(format!("{} {state}", question.digest()).as_bytes()).to_hex();
        let id = format!("{:.12}", blake3::hash(digest.as_bytes()).to_hex());
        assert!(rig.toolbox.approvals().answer(&id, other).await.unwrap());
        let Step::Done(reply) = handle(Consent::Returned { state, answer: Some(user) }).await
        else {
            panic!("it is asked again")
        };
        rig.assert_refused(&serde_json::from_str(reply.json()).unwrap(), "approval_denied");
    }
}

#[tokio::test]
async fn other_fields_or_arguments_beside_a_cursor_are_refused_and_the_same_are_not() {
    let rig = Rig::start(|settings| settings.max_result_bytes = 2000).await;
    let items: Value = (0..200).map(|id| json!({"id": id, "text": "some text"})).collect();
    rig.upstream.on("/v1/*", Reply::json(items));
    let mut input =
        json!({"route": "api.list", "arguments": {"page": 1}, "fields": ["id", "text"]});
    input["cursor"] = rig.call("ann", "read", &input).await["next_cursor"].take();
    rig.upstream.take_requests();

    for (member, value, is_refused) in [
        ("fields", json!(["id"]), true),
        ("arguments", json!({"page": 2}), true),
        ("fields", json!(["text", "id"]), false),
        ("arguments", json!({}), false),
    ] {
        let mut input = input.clone();
        input[member] = value;
        let page = rig.call("ann", "read", input).await;
        match is_refused {
            true => rig.assert_refused(&page, "invalid_arguments"),
            false => assert_eq!(page["cut"]["page"], 2),
        }
    }
}

#[tokio::test]
async fn every_cursor_of_a_result_too_large_to_keep_works_and_the_last_page_says_so() {
    let rig = Rig::start(|settings| settings.max_result_bytes = 2 << 20).await;
    rig.upstream.on("/v1/*", Reply::text("\u{1}".repeat(12_000_000)));
    let mut page = rig.call("ann", "write", writing("put", "")).await;
    while let Some(cursor) = page.get("next_cursor") {
        page = rig.call("ann", "read", json!({"route": "api.put", "cursor": cursor})).await;
    }
    assert_eq!((page["cut"]["page"].as_u64(), page["cut"]["pages"].as_u64()), (Some(32), Some(35)));
    assert!(page["warnings"].to_string().contains("could not be kept"));
}

#[tokio::test]
async fn a_flood_of_results_pushes_out_only_those_of_who_holds_most() {
    let (store, page) = (MemoryStore::default(), Bytes::from(vec![0; 1 << 20]));
    let keep = async |owner: &str, key: &str, pages| {
        let pages = vec![vec![page.clone()]; pages];
        store.put_pages(owner, key, pages, Duration::from_secs(600)).await.unwrap();
    };
    keep("ann", "hers", 1).await;
    for n in 0..100 {
        keep(&format!("eve{}", n % 10), &n.to_string(), 30).await;
    }
    let is_kept = async |key| store.get_page(key, 0).await.unwrap().is_some();
    assert!(is_kept("hers").await && is_kept("99").await && !is_kept("0").await);
}
