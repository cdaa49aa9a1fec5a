//! Input that is malformed, or that would have to be guessed at.

use serde_json::json;

use crate::support::*;

#[tokio::test]
async fn values_inside_arguments_are_never_converted_or_rounded() {
    let rig = Rig::start(|_| ()).await;
    let deep = format!(r#"{{"n": {}{}}}"#, "[".repeat(500), "]".repeat(500));
    for arguments in [
        r#"{"n": "1"}"#,
        r#"{"text": 1}"#,
        r#"{"n": 123456789012345678901234567890}"#,
        r#"{"n": 1e999}"#,
        r#"{"n": 1"#,
        "[1]",
        &deep,
    ] {
        let as_json = format!(r#"{{"route": "api.put", "arguments": {arguments}}}"#);
        let as_text = json!({"route": "api.put", "arguments": arguments}).to_string();
        for input in [as_json, as_text] {
            rig.assert_refused(&rig.call("ann", "write", input).await, "invalid_arguments");
        }
    }
}

#[tokio::test]
async fn an_unknown_tool_and_a_count_that_is_not_whole_are_refused() {
    let rig = Rig::start(|_| ()).await;
    rig.assert_refused(&rig.call("ann", "approve", "{}").await, "invalid_arguments");
    for k in [json!(1.5), json!(-1), json!("five"), json!([1])] {
        let input = json!({"query": "put", "k": k});
        rig.assert_refused(&rig.call("ann", "search", input).await, "invalid_arguments");
    }
}
