use std::time::Duration;

use serde_json::json;
use sr_model::{ErrorCode, LimitSettings, Outcome};

use crate::support::*;

/// A plugin that runs `script` for its first call, and answers later ones with 2.
fn faulty_once(script: &str) -> Plugin {
    Plugin::adapter(&format!("if [ -e done ]; then answer 2; else : >done; {script}; fi"))
}

#[tokio::test]
async fn a_call_that_goes_wrong_is_not_repeated_and_the_next_gets_a_new_process() {
    let limits: LimitSettings =
        serde_json::from_value(json!({"max_response_bytes": 10_000})).unwrap();
    for (script, code) in [
        ("exit 9", ErrorCode::UpstreamUnreachable),
        ("tr '\\0' x </dev/zero", ErrorCode::ResponseTooLarge),
        ("yes", ErrorCode::InvalidResponse),
        ("answer NaN", ErrorCode::InvalidResponse),
        (r#"answer '1,"result":2'"#, ErrorCode::InvalidResponse),
        ("id=99; answer 1", ErrorCode::InvalidResponse),
        (r#"echo "{\"jsonrpc\":\"2.0\",\"id\":$id}""#, ErrorCode::InvalidResponse),
        ("head -c 5000 /dev/zero | tr '\\0' '['; echo", ErrorCode::InvalidResponse),
    ] {
        let plugin = faulty_once(script);
        let router = serving(plugin.source().limits(limits)).await;
        let error = get(&router, 1).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::Unknown), "{script}");
        assert_eq!(get(&router, 2).await.unwrap().data, 2, "{script}");
        assert_eq!((plugin.received("call").len(), plugin.starts()), (2, 2), "{script}");
    }
}

#[tokio::test]
async fn a_second_answer_is_not_taken_for_the_next_call() {
    let plugin = faulty_once("answer 1; answer 1");
    let router = serving(plugin.source()).await;
    assert_eq!(get(&router, 1).await.unwrap().data, 1);
    assert_eq!(get(&router, 2).await.unwrap_err().code(), ErrorCode::InvalidResponse);
}

#[tokio::test]
async fn an_abandoned_call_ends_its_process() {
    let plugin = faulty_once("sleep 60; answer 1");
    let router = serving(plugin.source()).await;
    let arrived = async {
        while !plugin.folder().join("p/done").exists() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let was_answered = tokio::select! { _ = get(&router, 1) => true, () = arrived => false };
    assert!(!was_answered);
    assert_eq!(get(&router, 2).await.unwrap().data, 2);
    assert_eq!(plugin.starts(), 2);
}

#[tokio::test]
async fn a_plugin_that_never_answers_meets_the_deadline() {
    for (method, script) in [("initialize", "sleep 60"), ("describe", "yes >&2")] {
        let plugin = Plugin::adapter("").on(method, script);
        let source = plugin.source().timeout(Duration::from_millis(200));
        let error = router().add(source).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::Timeout, Outcome::NotSent));
    }
}

#[tokio::test]
async fn a_plugin_of_another_protocol_version_is_asked_nothing() {
    let plugin = Plugin::adapter("").on("initialize", r#"answer '{"protocol":2}'"#);
    assert_eq!(router().add(plugin.source()).await.unwrap_err().code(), ErrorCode::Unsupported);
    assert!(plugin.received("describe").is_empty());
}

#[tokio::test]
async fn what_a_process_wrote_for_one_caller_is_not_shown_to_another() {
    for first in
        ["echo private >&2; answer 1", r#"answer 1; answer '"private"'"#, "answer 1; echo private"]
    {
        let plugin = Plugin::adapter(&format!("if [ -e done ]; then exit 3; fi; : >done; {first}"));
        let router = serving(plugin.source()).await;
        get(&router, 1).await.unwrap();
        let error = get(&router, 2).await.unwrap_err();
        assert!(!format!("{error:?}").contains("private"), "{error:?}");
    }
}
