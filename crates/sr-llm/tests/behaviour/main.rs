//! Exchanges with a server that keeps to the API.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_llm::RemoteModel;
use sr_model::ErrorCode;
use sr_ports::models::{Embedder, Prefixes, TextRole};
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

/// Embeds any text, but answers the requests with these numbers with a 429 and this `Retry-After`.
fn busy_at(numbers: std::ops::Range<usize>, seconds: &'static str) -> Mock {
    let mut count = 0;
    let answer = move |request: &sr_demo::Request| {
        count += 1;
        let texts = request.json().unwrap().get("input").unwrap().as_array().unwrap().len();
        match numbers.contains(&count) {
            true => Reply::status(429).header("retry-after", seconds),
            false => Reply::json(json!({"data": vec![json!({"embedding": [1.0]}); texts]})),
        }
    };
    Mock::serving(answer).unwrap()
}

#[tokio::test]
async fn a_busy_server_costs_no_finished_batch() {
    let texts: Vec<_> = (0..70).map(|number| number.to_string()).collect();
    for (busy, seconds, fails_once) in [(3..5, "0", false), (3..8, "0", true), (3..4, "900", true)]
    {
        let server = busy_at(busy.clone(), seconds);
        let model = RemoteModel::new(&settings(&server)).unwrap();
        if fails_once {
            let error = model.embed(&texts, TextRole::Passage).await.unwrap_err();
            assert_eq!(error.code(), ErrorCode::UpstreamError);
        }
        assert_eq!(model.embed(&texts, TextRole::Passage).await.unwrap().len(), 70);
        assert_eq!(server.requests().len(), 3 + busy.len());
    }
}

#[tokio::test]
async fn texts_get_the_prefixes_that_are_set_or_that_the_models_name_calls_for() {
    let server = busy_at(0..0, "0");
    for (name, set, role, expected) in [
        ("nomic-embed-text:latest", None, TextRole::Passage, "search_document: a"),
        ("intfloat/e5-small-v2", None, TextRole::Query, "query: a"),
        ("intfloat/e5-small-v2", Some(Prefixes::new("q: ", "")), TextRole::Query, "q: a"),
        ("text-embedding-3-small", None, TextRole::Query, "a"),
    ] {
        let mut settings = settings(&server);
        settings.name = name.to_owned();
        let model = RemoteModel::new(&settings).unwrap().prefixes(set);
        model.embed(&["a".to_owned()], role).await.unwrap();
        assert_eq!(server.take_requests()[0].json().unwrap()["input"], json!([expected]));
    }
}
