use serde_json::{Value, json};
use sr_demo::Reply;
use sr_model::{ErrorCode, Finding, Result};
use sr_resolve::Document;
use tempfile::NamedTempFile;

use crate::support::{Source, document, import, serve, source};

fn overlay(actions: &Value) -> String {
    format!("{:#}", json!({"overlay": "1.1.0", "actions": actions}))
}

async fn apply(text: &str, root: Value) -> Result<(Value, Vec<Finding>)> {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let source = Source::url("api", "http://localhost/api").overlay(file.path());
    let document = source.context()?.apply_overlays(Document::from_value("api", root)).await?;
    Ok((document.root().clone(), document.findings()))
}

#[tokio::test]
async fn actions_merge_append_replace_copy_and_remove() {
    let root = json!({"a/b": {"n": 1, "list": [1]}, "items": [{"x": 1}, {"x": 2}, {"x": 1}]});
    for (action, pointer, wanted) in [
        (
            json!({"target": "$['a/b']", "update": {"list": [2], "m": 3}}),
            "/a~1b",
            json!({"n": 1, "list": [1, 2], "m": 3}),
        ),
        (json!({"target": "$..list", "update": {"k": 1}}), "/a~1b/list", json!([1, {"k": 1}])),
        (json!({"target": "$..n", "update": "one"}), "/a~1b/n", json!("one")),
        (json!({"target": "$.items[1]", "copy": "$['a/b']"}), "/items/1/n", json!(1)),
        (json!({"target": "$.items[?@.x == 1]", "remove": true}), "/items", json!([{"x": 2}])),
        (json!({"target": "$.items[0,0]", "remove": true}), "/items", json!([{"x": 2}, {"x": 1}])),
        (json!({"target": "$..*", "remove": true}), "", json!({})),
    ] {
        let (edited, findings) = apply(&overlay(&json!([action])), root.clone()).await.unwrap();
        assert_eq!((edited.pointer(pointer), findings.len()), (Some(&wanted), 0), "{action}");
    }
}

#[tokio::test]
async fn an_action_that_matches_nothing_is_reported_with_its_line() {
    let text = "overlay: 1.0.0\nactions:\n  - {target: $.gone, remove: true}\n";
    let [finding] = apply(text, json!({})).await.unwrap().1.try_into().unwrap();
    assert_eq!((finding.code.as_str(), finding.line), ("overlay_unmatched", Some(3)));
}

#[tokio::test]
async fn a_malformed_overlay_is_a_fault_of_the_configuration() {
    let actions = [
        json!({"target": "$.paths./a", "remove": true}),
        json!({"target": "$", "updates": {}}),
        json!({"target": "$"}),
        json!({"target": "$", "remove": true}),
        json!({"target": "$", "update": 1}),
        json!({"target": "$", "copy": "$.*"}),
    ];
    let texts = actions.iter().map(|action| overlay(&json!([action])));
    for text in texts.chain(["openapi: 3.1.0".to_owned(), "{\"overlay\"".to_owned()]) {
        let error = apply(&text, json!({"a": 1, "b": 2})).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidConfig, "{text}");
    }
}

#[tokio::test]
async fn copies_cannot_nest_without_end() {
    let wrap = [
        json!({"target": "$", "update": {"b": {"inner": {}}}}),
        json!({"target": "$.b.inner", "copy": "$.a"}),
        json!({"target": "$.a", "copy": "$.b"}),
    ];
    let actions = wrap.iter().cycle().take(600).cloned().collect();
    let error = apply(&overlay(&actions), json!({"a": {}})).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::LimitExceeded);
}

#[tokio::test]
async fn an_overlay_is_read_again_on_each_import_and_approves_no_server() {
    let (mock, file) = (serve(json!({})), NamedTempFile::new().unwrap());
    mock.on("/spec/api", Reply::json(document(json!({}))).header("etag", "\"1\""));
    let source = source(&mock, json!({})).overlay(file.path());
    for server in ["https://a.test", "https://b.test"] {
        let action = json!({"target": "$.endpoints[0]", "update": {"servers": [server]}});
        std::fs::write(&file, overlay(&json!([action]))).unwrap();
        let imported = import(&source).await.unwrap();
        assert_eq!(imported.tool.endpoint("op").unwrap().servers, [server]);
        assert_eq!(imported.findings[0].code.as_str(), "unapproved_server");
        assert_eq!(imported.validators, None);
    }
}
