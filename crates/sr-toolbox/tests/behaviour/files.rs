//! Files on their way from one call to another.

use serde_json::json;
use sr_toolbox::{Mode, ToolboxSettings};

use crate::support::served::with_files;
use crate::support::*;

#[tokio::test]
async fn a_handle_carries_bytes_and_their_type_in_direct_mode() {
    let mut settings = ToolboxSettings::default();
    settings.mode = Mode::Direct;
    let rig = with_files(settings, b"PK\xff\x00").await;
    let mut file = rig.call("ann", "api_get", json!({"_as_file": true})).await["data"].clone();
    assert_eq!((&file["size"], &file["media_type"]), (&json!(4), &json!("application/zip")));

    file["name"] = "a.zip".into();
    assert_eq!(code(&rig.call("ann", "api_putForm", json!({"file": file})).await), "ok");
    let part = b"filename=\"a.zip\"\r\nContent-Type: application/zip\r\n\r\nPK\xff\x00\r\n";
    assert!(rig.sent()[1].body.windows(part.len()).any(|window| window == part));
}

#[tokio::test]
async fn a_file_value_counts_only_where_bytes_are_taken() {
    let rig = with_files(ToolboxSettings::default(), b"").await;
    let put = |arguments| {
        rig.call("ann", "write", json!({"route": "api.putJson", "arguments": arguments}))
    };
    rig.assert_refused(&put(json!({"title": {"$text": "hi"}})).await, "invalid_arguments");
    let filter = json!({"$text": "roses", "$path": "a.b"});
    put(json!({"content": {"$text": "hi"}, "filter": filter})).await;
    assert_eq!(rig.sent()[0].json(), Some(json!({"content": "aGk=", "filter": filter})));
}
