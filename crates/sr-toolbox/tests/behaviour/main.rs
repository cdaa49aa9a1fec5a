//! The toolbox as an agent meets it.
#![expect(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    reason = "a helper that fails should fail its test"
)]

mod files;
mod paging;
#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_toolbox::stores::{Answer, SignedAnswer};
use sr_toolbox::{Attachment, Mode, Toolbox, ToolboxSettings};

use self::support::*;

#[tokio::test]
async fn a_definition_has_the_shape_of_each_api() {
    let tools = Rig::start(|_| ()).await.toolbox.definitions(None);
    let read = tools.iter().find(|tool| tool.name == "read").unwrap();
    let (about, schema) = (&read.description, &read.input_schema);
    let function = json!({"name": "read", "description": about, "parameters": schema});
    assert_eq!(read.to_openai(), json!({"type": "function", "function": function}));
    assert_eq!(
        read.to_openai_responses(),
        json!({"type": "function", "name": "read", "description": about, "parameters": schema, "strict": false})
    );
    assert_eq!(
        read.to_anthropic(),
        json!({"name": "read", "description": about, "input_schema": schema})
    );
    assert_eq!(
        read.to_mcp(),
        json!({"name": "read", "description": about, "inputSchema": schema, "annotations": {"readOnlyHint": true}})
    );
}

#[tokio::test]
async fn the_envelope_may_be_written_loosely() {
    let rig = Rig::start(|_| ()).await;
    for k in [json!(1.0), json!("1")] {
        let found = rig.call("ann", "search", json!({"query": "put", "k": k})).await;
        assert_eq!(found["hits"].as_array().unwrap().len(), 1);
    }
    rig.upstream.on("/v1/*", Reply::json(json!([{"id": 1, "text": "a"}])));
    let input = json!({"route": "api.list", "arguments": r#"{"page": 2}"#, "fields": r#"["id"]"#, "cursor": null});
    for input in [json!(input.to_string()), input] {
        assert_eq!(rig.call("ann", "read", input).await["data"], json!([{"id": 1}]));
    }
    assert!(rig.sent().iter().all(|sent| sent.target == "/v1/items?page=2"));
}

#[tokio::test]
async fn a_media_type_can_be_chosen_in_both_modes() {
    let routed =
        json!({"route": "api.put", "arguments": {"body": "hi"}, "content_type": "text/plain"});
    let direct = json!({"body": "hi", "_content_type": "text/plain"});
    for (mode, tool, input) in [(Mode::Router, "write", routed), (Mode::Direct, "api_put", direct)]
    {
        let rig = Rig::start(|settings| settings.mode = mode).await;
        let tools = rig.toolbox.definitions(None);
        let offered = &tools.iter().find(|it| it.name == tool).unwrap().input_schema["properties"];
        assert!(
            input.as_object().unwrap().keys().all(|key| offered.get(key).is_some()),
            "{offered}"
        );

        assert_eq!(code(&rig.call("ann", tool, input).await), "ok");
        let sent = &rig.sent()[0];
        assert!(sent.header("content-type").unwrap().starts_with("text/plain"));
        assert_eq!(sent.text(), "hi");
    }
}

#[tokio::test]
async fn direct_names_keep_to_the_length_that_is_set() {
    let rig = Rig::start(|it| (it.mode, it.max_name_chars) = (Mode::Direct, 24)).await;
    let longest = rig.toolbox.definitions(None).into_iter().max_by_key(|it| it.name.len()).unwrap();
    assert_eq!(longest.name.len(), 24);
    assert_eq!(code(&rig.call("ann", &longest.name, "").await), "ok");
    assert_eq!(rig.sent()[0].target, "/v1/long");

    let mut settings = ToolboxSettings::default();
    settings.max_name_chars = 5;
    let refused = Toolbox::builder(rig.toolbox.router().clone()).settings(settings).build();
    assert!(refused.unwrap_err().message().contains("max_name_chars"));
}

#[tokio::test]
async fn bytes_are_attached_as_they_came() {
    let rig = Rig::start(|_| ()).await;
    rig.upstream.on("/v1/*", Reply::bytes("image/png", &b"\xff\0"[..]));
    let reply = rig.toolbox.dispatch(None, "write", &writing("put", "").to_string()).await;
    let bytes = b"\xff\0"[..].into();
    assert_eq!(reply.attachments(), [Attachment::Blob { media_type: "image/png".into(), bytes }]);
}

#[tokio::test]
async fn a_parked_call_shows_its_request_and_its_answer_stays_on_record() {
    let rig = Rig::start(|_| ()).await;
    rig.assert_refused(
        &rig.call("ann", "write", writing("pay", "rent")).await,
        "approval_required",
    );
    let store = rig.toolbox.approvals();
    let parked = store.list().await.unwrap().remove(0);
    assert_eq!(parked.request.unwrap().url, rig.upstream.url("/v1/pay"));

    let signed = SignedAnswer::new(Answer::Granted, Some("boss".to_owned()));
    assert!(store.sign(&parked.id, signed.clone()).await.unwrap());
    assert_eq!(code(&rig.call("ann", "write", writing("pay", "rent")).await), "ok");
    let record = store.history(5).await.unwrap().remove(0);
    assert_eq!((record.subject.as_deref(), &record.signed), (Some("ann"), &signed));
    assert_eq!(json!(record).get("arguments"), None::<&Value>);
}
