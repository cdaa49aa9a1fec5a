//! A shell stands in for an engine that a script has taken over, and writes what it likes.

use serde_json::json;
use sr_model::{Error, ErrorCode, Outcome};
use sr_script::Engine;

use crate::support::{echo, settings};

async fn failure_of(shell: &str, max_seconds: u32) -> Error {
    let settings = settings(json!({"max_seconds": max_seconds, "max_memory_mb": 1}));
    let engine = Engine::program("/bin/sh").args(["-c", shell]);
    engine.run(String::new(), &settings, echo).await.result.unwrap_err()
}

#[tokio::test]
async fn made_up_messages_are_only_a_failed_script() {
    let messages = [
        r#"{"call":{"function":"write","input":{}}}"#,
        r#"{"call":{"function":"read","input":{},"principal":"root"}}"#,
        r#"{"threw":{"message":"done","call":1}}"#,
        r#"{"threw":{"message":"done","code":"upstream_error","outcome":"applied"}}"#,
        r#"{"returned":1,"staged":{"batch":"b"}}"#,
        r#"{"returned":1},"ok":true}"#,
        "",
    ];
    for message in messages {
        let error = failure_of(&format!("echo '{message}'"), 30).await;
        assert_eq!((error.code(), error.outcome()), (ErrorCode::ScriptFailed, Outcome::NotSent));
    }
}

#[tokio::test]
async fn floods_are_cut_off() {
    let calls = r#"while :; do echo '{"call":{"function":"read","input":{}}}'; done"#;
    for flood in [calls, "exec /bin/cat /dev/zero"] {
        assert_eq!(failure_of(flood, 60).await.code(), ErrorCode::LimitExceeded, "{flood}");
    }
}

#[tokio::test]
async fn a_child_that_ignores_signals_is_killed_at_the_deadline() {
    let stalls = r#"trap '' TERM INT; echo '"wait"'; read start; read never"#;
    assert_eq!(failure_of(stalls, 1).await.code(), ErrorCode::Timeout);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_child_that_ignores_its_memory_limit_is_killed() {
    let grows = "a=x; while [ ${#a} -lt 100000000 ]; do a=$a$a; done; read start; read never";
    assert!(failure_of(grows, 60).await.message().contains("max_memory_mb"));
}

#[tokio::test]
async fn a_system_that_cannot_confine_says_how_to_accept_that() {
    let error = failure_of(r#"echo '{"unconfined":"no seccomp"}'"#, 30).await;
    assert_eq!(error.code(), ErrorCode::Unsupported);
    assert!(error.help().unwrap().contains("allow_unconfined"));
}
