use serde_json::json;
use sr_model::{ErrorCode, LimitSettings, Outcome};

use crate::support::*;

const TOKEN: &str = "canary-7f3a9c51";

#[tokio::test]
async fn a_child_sees_only_its_own_environment_and_cannot_echo_it() {
    let script = Script::new();
    let seen = text(&serving(script.source("").env("TOKEN", TOKEN)).await, "env").await;
    assert!(std::env::var_os("CARGO_MANIFEST_DIR").is_some());
    assert!(!seen.contains("CARGO_MANIFEST_DIR="), "{seen}");
    assert!(seen.contains("TOKEN=REDACTED") && seen.contains("PATH="), "{seen}");
}

#[tokio::test]
async fn the_last_words_of_a_server_are_shown_masked() {
    let script = Script::new();
    let error = router().add(script.source("broken").env("TOKEN", TOKEN)).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UpstreamUnreachable);
    assert_eq!(error.upstream().unwrap().body, "cannot log in with REDACTED");
}

#[tokio::test]
async fn a_call_that_kills_the_server_is_not_repeated_and_the_next_one_works() {
    let script = Script::new();
    let router = serving(script.source("")).await;
    let error = call(&router, "crash").await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamUnreachable, Outcome::Unknown));
    assert_eq!(text(&router, "count").await, "1");
    assert_eq!(script.lines("calls"), ["crash"]);
}

#[tokio::test]
async fn an_endless_line_ends_the_process() {
    let script = Script::new();
    let limits: LimitSettings =
        serde_json::from_value(json!({"max_response_bytes": 10_000})).unwrap();
    let router = serving(script.source("").limits(limits)).await;
    assert_eq!(call(&router, "flood").await.unwrap_err().code(), ErrorCode::ResponseTooLarge);
    assert!(has_ended(&script.lines("starts")[0]));
    assert_eq!(text(&router, "count").await, "1");
}
