//! File values that try to reach, forge or hide something.

use serde_json::{Value, json};
use sr_toolbox::stores::{Answer, SignedAnswer};
use sr_toolbox::{LocalFiles, ToolboxSettings};

use crate::support::served::with_files;
use crate::support::*;

fn sending(route: &str, file: Value) -> Value {
    json!({"route": route, "arguments": {"file": file}})
}

#[tokio::test]
async fn a_bad_file_value_or_another_principals_handle_sends_nothing() {
    let rig = with_files(ToolboxSettings::default(), b"\xffsecret").await;
    let kept = rig.call("bob", "read", json!({"route": "api.get", "as_file": true})).await;
    rig.upstream.take_requests();
    for (file, expected) in [
        (kept["data"].clone(), "invalid_arguments"),
        (json!({"$file": "made-up"}), "invalid_arguments"),
        (json!({"$text": "a", "$base64": "YQ=="}), "invalid_arguments"),
        (json!({"$base64": "not base64"}), "invalid_arguments"),
        (json!({"$text": "a", "media_type": "a/b\r\nX-Admin: 1"}), "invalid_arguments"),
        (json!({"$path": "Cargo.toml"}), "policy_denied"),
    ] {
        rig.assert_refused(&rig.call("ann", "write", sending("api.putForm", file)).await, expected);
    }
    let save = json!({"route": "api.get", "save_to": "new.zip"});
    rig.assert_refused(&rig.call("ann", "write", &save).await, "policy_denied");
    rig.assert_refused(&rig.call("ann", "read", &save).await, "invalid_arguments");
}

#[tokio::test]
async fn an_approval_binds_a_files_content_and_shows_only_its_digest() {
    let (folder, mut settings) = (tempfile::tempdir().unwrap(), ToolboxSettings::default());
    settings.local_files = LocalFiles::default().readable(".").relative_to(folder.path());
    let rig = with_files(settings, b"").await;
    let write = |content: &str| std::fs::write(folder.path().join("a.txt"), content).unwrap();
    let pay = || rig.call("ann", "write", sending("api.pay", json!({"$path": "a.txt"})));

    write("ten euros");
    let id = pay().await["error"]["approval_id"].as_str().unwrap().to_owned();
    let parked = rig.toolbox.approvals().list().await.unwrap().remove(0);
    let digest = blake3::hash(b"ten euros").to_hex().to_string();
    let shown = json!({"name": "a.txt", "media_type": "text/plain", "size": 9, "blake3": digest});
    assert_eq!(parked.arguments, json!({"file": shown}));
    assert_eq!(parked.request.unwrap().body, json!({"file": shown}));
    rig.toolbox.approvals().sign(&id, SignedAnswer::new(Answer::Granted, None)).await.unwrap();

    write("all euros");
    rig.assert_refused(&pay().await, "approval_required");
    write("ten euros");
    assert_eq!(code(&pay().await), "ok");
}
