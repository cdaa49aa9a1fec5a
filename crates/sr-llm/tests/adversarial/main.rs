//! What a hostile model server cannot achieve.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

#[path = "../support/mod.rs"]
mod support;

use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_llm::RemoteModel;
use sr_model::{ErrorCode, Outcome};
use sr_ports::models::{Embedder, TextRole};
use support::{CHAT, EMBEDDINGS, KEY, ask, saying, settings};

#[tokio::test]
async fn the_key_shows_nowhere_even_when_it_is_echoed() {
    let server = Mock::start().unwrap();
    let echoes = [Reply::text(KEY).with_status(401), saying(KEY), saying(&format!("[\"{KEY}\"]"))];
    let settings = settings(server.on_each(CHAT, echoes));
    let mut shown = format!("{settings:?} {:?}", RemoteModel::new(&settings));
    for _ in 0..3 {
        shown += &format!("{:?}", ask(&settings).await);
    }
    assert_eq!(shown.matches("REDACTED").count(), 3);
    assert!(!shown.contains(KEY));
}

#[tokio::test]
async fn a_redirect_takes_the_key_nowhere() {
    let (server, elsewhere) = (Mock::start().unwrap(), Mock::start().unwrap());
    server.on(CHAT, Reply::redirect(elsewhere.url("/v1/chat/completions")).with_status(307));
    assert_eq!(ask(&settings(&server)).await.unwrap_err().code(), ErrorCode::UpstreamError);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_hang_and_an_endless_answer_end() {
    let server = Mock::start().unwrap();
    let endless = Reply::text(" ".repeat(1 << 20)).endless();
    let mut settings = settings(server.on_each(CHAT, [endless, Reply::stall()]));
    assert_eq!(ask(&settings).await.unwrap_err().code(), ErrorCode::ResponseTooLarge);
    settings.timeout_seconds = Some(0.05);
    let error = ask(&settings).await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::Timeout, Outcome::NotSent));
}

#[tokio::test]
async fn unsound_vectors_are_refused() {
    let first = json!({"index": 0, "embedding": [1.0]});
    let replies = [
        json!([first]),
        json!([first, first]),
        json!([first, {"index": 7, "embedding": [1.0]}]),
        json!([first, {"index": 1, "embedding": [1.0, 2.0]}]),
        json!([first, {"index": 1, "embedding": [1e300]}]),
    ];
    for data in replies {
        let server = Mock::start().unwrap();
        server.on(EMBEDDINGS, Reply::json(json!({"data": data})));
        let model = RemoteModel::new(&settings(&server)).unwrap();
        let error = model.embed(&["a".into(), "b".into()], TextRole::Query).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidResponse, "{data}");
    }
}
