//! Callers who use resource names, uploads, downloads and system parameters to get round a rule.

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_discovery::ErrorCode::{InvalidArguments, PolicyDenied};
use sr_runtime::Call;

use crate::support::*;

async fn with_options(options: Value) -> Api {
    let options = || serde_json::from_value(options.clone()).unwrap();
    Api::new(cabinet(), json!([]), |source| source.with_options(options())).await
}

fn described(mut arguments: Value) -> Call {
    arguments["media_body"] = json!({"$text": "hi"});
    call("files.create", arguments).content_type("multipart/related")
}

fn alone() -> Call {
    call("files.create", json!({"body": {"$text": "hi"}})).content_type("application/octet-stream")
}

#[tokio::test]
async fn a_resource_name_stays_in_its_shape() {
    let api = Api::cabinet().await;
    let names = [
        ("secrets.get", "files/1"),
        ("secrets.get", "vaults/a/secrets/b/versions/1"),
        ("secrets.get", "vaults/../secrets/.."),
        ("vaults.get", "vaults/../files/1"),
        ("vaults.get", "vaults//a"),
    ];
    for (method, name) in names {
        assert_eq!(api.refusal(call(method, json!({"name": name}))).await, InvalidArguments);
    }
    let request = api.sent(call("vaults.get", json!({"name": "vaults/a:b?key=1#"}))).await;
    assert_eq!(request.target, "/cabinet/v1/vaults/a%3Ab%3Fkey%3D1%23");
}

#[tokio::test]
async fn a_wide_name_does_not_reach_a_denied_method_with_the_same_path() {
    let rules = [
        json!([{"deny": "c.secrets.get"}]),
        json!([{"deny": "*", "paths": ["/cabinet/v1/vaults/*/secrets/*"]}]),
    ];
    for rules in rules {
        let api = Api::new(cabinet(), rules, |source| source).await;
        for name in ["vaults/a/secrets/b", "vaults/a/SECRETS/b", "vaults/a%2Fsecrets%2Fb"] {
            assert_eq!(api.refusal(call("vaults.get", json!({"name": name}))).await, PolicyDenied);
        }
        api.sent(call("vaults.get", json!({"name": "vaults/a"}))).await;
    }
}

#[tokio::test]
async fn denying_the_wide_method_leaves_the_narrow_ones() {
    let api = Api::new(cabinet(), json!([{"deny": "c.vaults.get"}]), |source| source).await;
    api.sent(call("secrets.get", json!({"name": "vaults/a/secrets/b"}))).await;
    api.sent(call("files.get", json!({"id": "1"}))).await;
}

#[tokio::test]
async fn a_rule_on_a_method_holds_for_its_uploads_and_downloads() {
    let rules = [
        json!([{"deny": ["c.files.create", "c.files.get"]}]),
        json!([{"deny": "*", "paths": ["/cabinet/v1/files*"]}]),
    ];
    for rules in rules {
        let api = Api::new(cabinet(), rules, |source| source).await;
        let download = call("files.get", json!({"id": "1", "alt": "media"}));
        for call in [alone(), described(json!({})), download] {
            assert_eq!(api.refusal(call).await, PolicyDenied);
        }
    }
}

#[tokio::test]
async fn an_upload_does_not_shed_a_pin_or_a_condition() {
    let pinned = with_options(json!({"pin": {"folder": "inbox"}})).await;
    let rule = json!([{"deny": "c.files.create", "arguments": {"folder": {"equals": "payroll"}}}]);
    let ruled = Api::new(cabinet(), rule, |source| source).await;
    let payroll = || described(json!({"folder": "payroll"}));
    assert_eq!(ruled.refusal(payroll()).await, PolicyDenied);
    ruled.sent(described(json!({"folder": "inbox"}))).await;
    for upload in [alone(), payroll()] {
        assert!([InvalidArguments, PolicyDenied].contains(&pinned.refusal(upload).await));
    }
    assert!(pinned.sent(described(json!({}))).await.text().contains(r#"{"folder":"inbox"}"#));
}

#[tokio::test]
async fn a_media_type_cannot_add_a_part() {
    let injected = "text/plain\r\n\r\n{}";
    let file = json!({"media_body": {"$text": "hi", "media_type": injected}});
    let upload = call("files.create", file).content_type("multipart/related");
    assert_eq!(Api::cabinet().await.refusal(upload).await, InvalidArguments);

    let accept = "/resources/files/methods/create/mediaUpload/accept";
    let api = Api::new(cabinet_with(accept, json!([injected])), json!([]), |source| source).await;
    assert_eq!(api.refusal(described(json!({}))).await, InvalidArguments);
}

#[tokio::test]
async fn a_server_that_ignores_alt_gives_no_hidden_field_away() {
    let api = with_options(json!({"hide": ["owner"]})).await;
    let file = json!({"name": "a", "owner": {"email": "canary"}}).to_string();
    for media_type in ["application/json", "text/plain", "application/octet-stream"] {
        api.mock.on("/cabinet/v1/files/1", Reply::bytes(media_type, file.clone()));
        let output = api.router.call(call("files.get", json!({"id": "1", "alt": "media"}))).await;
        assert_eq!(output.unwrap().data, json!({"name": "a"}), "{media_type}");
    }
}

#[tokio::test]
async fn credentials_and_system_parameters_are_never_arguments() {
    let names =
        ["key", "access_token", "Oauth_Token", "alt", "uploadType", "callback", "$httpMethod"];
    let mut document = cabinet();
    let own = document.pointer_mut("/resources/files/methods/list/parameters").unwrap();
    for name in names {
        own[name] = json!({"type": "string", "location": "query"});
    }
    own["free"] = json!({"type": "object", "location": "query"});
    for document in [cabinet(), document] {
        let api = Api::new(document, json!([]), |source| source).await;
        let given = names.map(|name| json!({name: "x"}));
        for arguments in given.into_iter().chain([json!({"free": {"key": "x"}})]) {
            assert_eq!(api.refusal(call("files.list", arguments)).await, InvalidArguments);
        }
    }
}

#[tokio::test]
async fn an_api_version_cannot_add_a_header() {
    let version = json!("1\r\nAuthorization: x");
    let document = cabinet_with("/resources/files/methods/list/apiVersion", version);
    let api = Api::new(document, json!([]), |source| source).await;
    assert_eq!(api.refusal(call("files.list", json!({}))).await, InvalidArguments);
}
