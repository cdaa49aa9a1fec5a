use std::time::Duration;

use serde_json::json;
use sr_model::{ErrorCode, LimitSettings, Outcome};
use sr_source::PrincipalCredentials;
use sr_transport::{Auth, Network, ProxySettings};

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

#[tokio::test]
async fn a_crash_shows_stderr_only_to_a_caller_who_was_alone() {
    let script = Script::new();
    let router = serving(script.source("")).await;
    assert_eq!(call(&router, "crash").await.unwrap_err().upstream().unwrap().body, "going down");
    text(&router, "gossip").await;
    let error = call(&router, "crash").await.unwrap_err();
    assert!(error.upstream().is_none() && error.help().unwrap().contains("log"), "{error:?}");
}

#[tokio::test]
async fn a_child_that_hangs_is_replaced_before_the_next_call() {
    let script = Script::new();
    let router = serving(script.source("").timeout(Duration::from_secs(4))).await;
    assert_eq!(call(&router, "freeze").await.unwrap_err().code(), ErrorCode::Timeout);
    assert_eq!(text(&router, "count").await, "1");
    eventually("the hung child has ended", || has_ended(&script.lines("starts")[0])).await;
}

#[tokio::test]
async fn a_flood_of_requests_is_not_queued() {
    let script = Script::new();
    let router = serving(script.source("")).await;
    assert_eq!(text(&router, "pings").await, "done");
    for _ in 0..2 {
        text(&router, "count").await;
    }
    eventually("the answers are counted", || !script.lines("pongs").is_empty()).await;
    let answered: usize = script.lines("pongs")[0].parse().unwrap();
    assert!((1..10_000).contains(&answered), "{answered}");
}

#[tokio::test]
async fn a_flawed_answer_is_mended_or_refused_and_never_waited_out() {
    let script = Script::new();
    let router = serving(script.source("")).await;
    let block =
        |text: &[u8]| [&br#"{"content":[{"type":"text","text":""#[..], text, br#""}]}"#].concat();
    let deep = format!(r#"{{"content":{}{}}}"#, "[".repeat(500), "]".repeat(500));
    for (result, expected) in [
        (block(br"a\ud83d"), Some("a\u{fffd}")),
        (block(br"\ude00\ud83d\ud83d\ude00 \\ud83d"), Some("\u{fffd}\u{fffd}😀 \\ud83d")),
        (block(b"caf\xe9"), Some("caf\u{fffd}")),
        (br#"{"structuredContent":{"n":NaN}}"#.to_vec(), None),
        (deep.into_bytes(), None),
        (b"null".to_vec(), None),
    ] {
        script.write("raw", &result);
        let got = call(&router, "raw").await.map(|output| output.data[0]["text"].clone());
        let expected = expected.map(|text| json!(text)).ok_or(ErrorCode::InvalidResponse);
        assert_eq!(got.map_err(|error| error.code()), expected);
    }
    assert_eq!(script.lines("starts").len(), 1);
}

#[tokio::test]
async fn a_setting_that_no_program_would_keep_is_refused() {
    let script = Script::new();
    for source in [
        script.source("").network(Network::PublicOnly),
        script.source("").allowed_hosts(["api.test"]),
        script.source("").auth(Auth::bearer(TOKEN)),
        script.source("").trusted_header("X-Key", TOKEN),
        script.source("").proxy(ProxySettings::url("http://localhost:1")),
        script.source("").credentials_for(PrincipalCredentials::role("a", Auth::bearer(TOKEN))),
    ] {
        assert_eq!(router().add(source).await.unwrap_err().code(), ErrorCode::InvalidConfig);
    }
    assert!(script.lines("starts").is_empty());
}
