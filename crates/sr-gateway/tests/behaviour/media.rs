//! Binary results.

use serde_json::{Value, json};
use sr_demo::Reply;

use crate::support::*;

async fn read(rig: &Rig, route: &str) -> Value {
    rig.host().call_with("read", json!({"route": route}), json!({})).await
}

#[tokio::test]
async fn bytes_are_content_of_their_kind_and_stay_out_of_the_text() {
    let rig = Rig::start(json!({})).await;
    let inline = |kind, media_type| json!({"type": kind, "mimeType": media_type, "data": "/wAB"});
    let file = |media_type| json!({"type": "resource", "resource": {"uri": "schemarouter:result", "mimeType": media_type, "blob": "/wAB"}});
    for (media_type, expected) in [
        ("image/png", inline("image", "image/png")),
        ("audio/mpeg", inline("audio", "audio/mpeg")),
        ("application/pdf", file("application/pdf")),
        ("image/tiff", file("image/tiff")),
    ] {
        rig.upstream.on("/v1/export", Reply::bytes(media_type, &b"\xff\0\x01"[..]));
        let result = read(&rig, "shop.export").await;
        assert_eq!(result["content"][1], expected);
        assert_eq!(
            result["structuredContent"]["data"],
            json!({"media_type": media_type, "attached": true})
        );
    }
}

#[tokio::test]
async fn a_large_picture_is_not_cut() {
    let rig = Rig::start(json!({})).await;
    rig.upstream.on("/v1/export", Reply::bytes("image/jpeg", vec![0xff; 300_000]));
    let result = read(&rig, "shop.export").await;
    assert_eq!(result["content"][1]["data"].as_str().unwrap().len(), 400_000);
    assert!(result["structuredContent"].get("cut").is_none());
}

#[tokio::test]
async fn json_that_only_looks_like_bytes_stays_data() {
    let rig = Rig::start(json!({})).await;
    let data = json!({"media_type": "image/png", "base64": "/wAB"});
    rig.upstream.on("/v1/export", Reply::json(data.clone()));
    let result = read(&rig, "shop.export").await;
    assert_eq!(result["structuredContent"]["data"], data);
    assert_eq!(result["content"].as_array().unwrap().len(), 1);
}

#[tokio::test]
async fn the_pictures_of_an_mcp_source_are_passed_on() {
    let (rig, notes) = (Rig::start(json!({})).await, sr_demo::notes().unwrap());
    let source = sr_mcp::Source::url("notes", notes.url("/mcp")).read_only("*");
    rig.gateway.router().add(source).await.unwrap();
    let picture = json!({"type": "image", "mimeType": "image/png", "data": "/wAB"});
    let caption = json!({"type": "text", "text": "Saved."});
    let result = json!({"content": [caption, picture]});
    notes.on_request("POST /mcp", move |request| {
        Reply::json(
            json!({"jsonrpc": "2.0", "id": request.json().unwrap()["id"], "result": result}),
        )
    });

    let input = json!({"route": "notes.add_note", "arguments": {"title": "a", "text": "b"}});
    let result = rig.host().call_with("read", input, json!({})).await;
    assert_eq!(result["content"][1], picture);
    assert_eq!(
        result["structuredContent"]["data"],
        json!([caption, {"type": "image", "attached": true}])
    );
}
