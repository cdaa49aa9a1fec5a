use serde_json::json;
use sr_model::{ErrorCode, Outcome};
use sr_ports::Adapter;
use sr_ports::models::{Choice, Decision};
use sr_runtime::Call;

use crate::support::*;

#[tokio::test]
async fn a_call_is_validated_sent_and_projected() {
    let order = json!({
        "$ref": "#/$defs/Order",
        "$defs": {"Order": {"properties": {"status": {"type": "string"}, "total": {}}}},
    });
    let id = json!({"name": "id", "required": true, "schema": {"type": "integer"}});
    let plugin = Plugin::adapter(r#"answer '{"status":"paid","total":3}'"#)
        .describing(json!([{"name": "get order", "parameters": [id], "output": order}]));
    let router = serving(plugin.source().setting("shop", "north").relative_to("/srv")).await;

    let call = Call::new("s.get_order").arg("id", 7).fields(["status"]);
    let sent = json!({"endpoint": "get order", "arguments": {"id": 7}});
    assert_eq!(router.dry_run(call.clone()).unwrap().request.body, sent);
    assert_eq!(router.call(call).await.unwrap().data, json!({"status": "paid"}));
    assert_eq!(plugin.received("call"), [sent]);
    assert_eq!(
        plugin.received("initialize"),
        [json!({"protocol": 1, "max_concurrent_requests": 64,
                   "role": "adapter", "settings": {"shop": "north"}, "folder": "/srv"})]
    );
}

#[tokio::test]
async fn concurrent_calls_share_one_process_and_get_their_own_answers() {
    let plugin = Plugin::adapter(r#"n=${line##*:}; answer "${n%%\}*}""#);
    let router = serving(plugin.source()).await;
    let answers = tokio::join!(get(&router, 1), get(&router, 2), get(&router, 3));
    assert_eq!(<[_; 3]>::from(answers).map(|answer| answer.unwrap().data), [1, 2, 3]);
    assert_eq!(plugin.starts(), 1);
}

#[tokio::test]
async fn an_error_says_what_became_of_the_call_and_keeps_the_process() {
    for (code, outcome) in [(-32602, Outcome::Rejected), (7, Outcome::Unknown)] {
        let plugin = Plugin::adapter(&format!(r#"refuse '{{"code":{code},"message":"no"}}'"#));
        let router = serving(plugin.source()).await;
        for id in [1, 2] {
            let error = get(&router, id).await.unwrap_err();
            assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, outcome));
            assert_eq!(error.upstream().unwrap().body["message"], "no");
        }
        assert_eq!(plugin.starts(), 1);
    }
}

#[tokio::test]
async fn a_program_given_as_a_path_is_found_beside_its_manifest() {
    let (plugin, mut beside) = (Plugin::adapter("answer 1"), manifest("p", "adapter"));
    beside["command"] = json!(["./sh", "plugin.sh"]);
    plugin.install("p", beside.to_string());
    std::os::unix::fs::symlink("/bin/sh", plugin.folder().join("p/sh")).unwrap();
    assert_eq!(get(&serving(plugin.source()).await, 1).await.unwrap().data, 1);
}

#[test]
fn settings_tell_sources_apart_and_credentials_do_not() {
    let plugin = Plugin::adapter("");
    let identity = |shop: &str, token: &str| {
        plugin.source().setting("shop", shop).setting("token", token).secret(token).identity()
    };
    assert_eq!(identity("north", "first-token"), identity("north", "second-token"));
    assert_ne!(identity("north", "first-token"), identity("south", "first-token"));
}

#[tokio::test]
async fn a_backend_gets_its_settings_and_the_candidates() {
    let plugin = Plugin::backend(r#"answer '{"choices":[{"id":"a","score":0.5}]}'"#);
    let backend = plugin.load().settings_from("S", |_| Some(r#"{"depth": 2}"#.into())).unwrap();
    assert_eq!(plugin.starts(), 0);
    assert_eq!(decide(&backend).await.unwrap(), Decision::new([Choice::new("a", 0.5)]));
    assert_eq!(plugin.received("initialize")[0]["settings"], json!({"depth": 2}));
    let candidates = json!([{"id": "a", "description": "Get it"}]);
    let asked = json!({"query": "an order", "candidates": candidates, "max_choices": 1});
    assert_eq!(plugin.received("decide"), [asked]);
}
