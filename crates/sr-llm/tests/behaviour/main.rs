//! Exchanges with a server that keeps to the API.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_llm::RemoteModel;
use sr_model::ErrorCode;
use sr_ports::models::{Embedder, TextRole};
use support::{CHAT, EMBEDDINGS, KEY, ask, saying, settings};

#[tokio::test]
async fn a_question_carries_its_schema_the_key_and_the_parameters() {
    let server = Mock::start().unwrap();
    server.on(CHAT, saying(r#"{"a": 1}"#));
    let mut settings = settings(&server);
    settings.parameters.insert("max_tokens".into(), 50.into());
    settings.parameters.insert("temperature".into(), Value::Null);
    assert_eq!(ask(&settings).await.unwrap(), json!({"a": 1}));

    let sent = &server.requests()[0];
    assert_eq!(sent.header("authorization").unwrap(), format!("Bearer {KEY}"));
    let expected = json!({
        "model": "tiny",
        "messages": [
            {"role": "system", "content": "the task"},
            {"role": "user", "content": "the material"},
        ],
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answer", "schema": {"type": "object"}},
        },
        "max_tokens": 50,
    });
    assert_eq!(sent.json().unwrap(), expected);
}

#[tokio::test]
async fn a_base_may_be_written_in_any_usual_way() {
    let server = Mock::serving(|_| saying("{}")).unwrap();
    let bases = [
        ("", "/v1/chat/completions"),
        ("/v1/", "/v1/chat/completions"),
        ("/openai/x?api-version=1", "/openai/x/chat/completions?api-version=1"),
    ];
    for (base, target) in bases {
        let mut settings = settings(&server);
        settings.url = server.url(base).parse().unwrap();
        ask(&settings).await.unwrap();
        assert_eq!(server.take_requests()[0].target, target);
    }
}

#[tokio::test]
async fn reasoning_and_fences_are_taken_off() {
    let server = Mock::start().unwrap();
    server.on(CHAT, saying("<think>{\"a\": 0}</think>\n```json\n{\"a\": 1}\n```\n"));
    assert_eq!(ask(&settings(&server)).await.unwrap(), json!({"a": 1}));
}

#[tokio::test]
async fn an_unusable_answer_names_its_cause() {
    let choice = |choice: Value| Reply::json(json!({"choices": [choice]}));
    let cases = [
        (saying("Sure!"), "not JSON"),
        (choice(json!({"message": {"content": "{"}, "finish_reason": "length"})), "cut off"),
        (choice(json!({"message": {"content": null, "refusal": "No."}})), "declined"),
        (Reply::json(json!({"choices": []})), "no answer"),
        (Reply::text("<html>"), "not one of OpenAI's"),
    ];
    for (reply, cause) in cases {
        let server = Mock::start().unwrap();
        let error = ask(&settings(server.on(CHAT, reply))).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidResponse);
        assert!(error.message().starts_with("model `tiny`") && error.message().contains(cause));
    }
}

#[tokio::test]
async fn vectors_come_in_the_order_of_their_texts_across_batches() {
    let server = Mock::serving(|request| {
        let texts = request.json().unwrap()["input"].as_array().unwrap().clone();
        let items = texts.iter().enumerate().rev().map(|(index, text)| {
            json!({"index": index, "embedding": [text.as_str().unwrap().parse::<f32>().unwrap()]})
        });
        Reply::json(json!({"data": items.collect::<Vec<_>>()}))
    })
    .unwrap();
    let texts: Vec<_> = (0..70_u8).map(|number| number.to_string()).collect();
    let model = RemoteModel::new(&settings(&server)).unwrap();
    let vectors = model.embed(&texts, TextRole::Passage).await.unwrap();
    assert_eq!(vectors, (0..70_u8).map(|number| [f32::from(number)]).collect::<Vec<_>>());
    assert_eq!(server.requests_to(EMBEDDINGS).len(), 3);
}
