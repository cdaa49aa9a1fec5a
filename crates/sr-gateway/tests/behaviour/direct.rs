//! One tool for each endpoint, in the form that hosts and model providers accept.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use sr_demo::Reply;
use sr_model::walk;

use crate::support::*;

async fn serve(document: Value) -> Rig {
    let (policy, gateway) = (json!([{"allow": "*"}]), json!({"mode": "direct"}));
    Rig::start(json!({"document": document, "policy": policy, "gateway": gateway})).await
}

/// A gateway with the one tool `shop_send`, and that tool's input schema.
async fn sending(body: Value, schemas: Value) -> (Rig, Value) {
    let operation = json!({"operationId": "send", "requestBody": content(body)});
    let rig = serve(document(json!({"/send": {"post": operation}}), schemas)).await;
    let schema = rig.host().tools().await[0]["inputSchema"].take();
    assert_acceptable(&schema);
    (rig, schema)
}

fn is_word(text: &str, marks: &str) -> bool {
    (1..=64).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c))
}

fn keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flatten().map(|(key, _)| &**key).collect()
}

fn assert_acceptable(root: &Value) {
    assert_eq!(root["type"], "object");
    assert!(["oneOf", "anyOf", "allOf", "not", "enum"].iter().all(|word| root.get(word).is_none()));
    for schema in walk::descendants(root) {
        assert!(keys(schema).iter().all(|key| is_word(key, "_.-")), "{schema}");
        assert!(schema["type"] != "array" || schema.get("items").is_some(), "{schema}");
        if let Some(reference) = schema["$ref"].as_str() {
            assert!(root.pointer(reference.trim_start_matches('#')).is_some(), "{reference}");
        }
    }
}

#[tokio::test]
async fn only_permitted_endpoints_are_listed_and_each_says_its_effect() {
    let policy = json!([{"ask": "shop.deleteOrder"}, {"deny": "shop.export"}]);
    let rig = Rig::start(json!({"policy": policy, "gateway": {"mode": "direct"}})).await;
    let tools = rig.host().tools().await;
    assert_eq!(names(&tools), ["shop_deleteOrder", "shop_getOrder", "shop_listOrders"]);
    assert_eq!(tools[0]["annotations"], json!({"readOnlyHint": false, "destructiveHint": true}));
    assert_eq!(tools[1]["annotations"], json!({"readOnlyHint": true}));

    rig.assert_refused(&rig.host().call("shop_export", json!({})).await, "policy_denied");
    let read = rig.host().call("shop_getOrder", json!({"id": 7, "_fields": ["status"]})).await;
    assert_eq!(read["data"], json!({"status": "open"}));
}

#[tokio::test]
async fn long_clashing_and_foreign_names_become_short_unique_ones_that_reach_their_endpoints() {
    let stem = "listAllTheThingsThatBelongToTheOrganisationOfTheAuthenticatedUser";
    let ids = [&format!("{stem}A"), &format!("{stem}B"), "a.b", "a_b", "a/b", "주문", "订单"];
    let paths = ids
        .iter()
        .enumerate()
        .map(|(n, id)| (format!("/{n}"), json!({"get": {"operationId": id}})));
    let rig = serve(document(paths.collect(), json!({}))).await;

    let tools = rig.host().tools().await;
    for name in names(&tools) {
        assert!(is_word(name, "_-"), "{name}");
        assert_eq!(code(&rig.host().call(name, json!({})).await), "ok");
    }
    let reached: BTreeSet<_> = rig.sent().into_iter().map(|sent| sent.target).collect();
    assert_eq!((tools.len(), reached.len()), (ids.len(), ids.len()));
    assert_eq!(
        rig.replica(json!({"gateway": {"mode": "direct"}})).await.host().tools().await,
        tools
    );
}

#[tokio::test]
async fn a_key_that_providers_refuse_has_an_alias_and_is_restored_on_the_wire() {
    let wire_names = ["Sent<", "Sent>", "page[size]", "$top", "_fields", &"k".repeat(70)];
    let parameters = wire_names.map(|name| json!({"name": name, "in": "query", "required": true, "schema": {"type": "integer"}}));
    let operation = json!({"operationId": "list", "parameters": parameters});
    let rig = serve(document(json!({"/list": {"get": operation}}), json!({}))).await;
    let schema = rig.host().tools().await[0]["inputSchema"].take();
    assert_acceptable(&schema);

    let aliases =
        schema["required"].as_array().unwrap().iter().map(|alias| alias.as_str().unwrap());
    assert!(aliases.clone().all(|alias| keys(&schema).contains(&alias)));
    let input: Value = aliases.zip(0_u8..).collect();
    assert_eq!(code(&rig.host().call("shop_list", input.clone()).await), "ok");
    for (number, name) in wire_names.iter().enumerate() {
        assert_eq!(rig.sent()[0].query(name), Some(number.to_string()), "{name}");
    }
    let twice = rig.host().call("shop_list", with(input, &json!({"Sent<": 9}))).await;
    assert_eq!((code(&twice), rig.sent().len()), ("invalid_arguments", 1));
}

#[tokio::test]
async fn nested_keys_have_aliases_too() {
    let item = json!({"type": "object", "properties": {"@type": {"type": "string"}}});
    let body = json!({"type": "array", "items": reference("Item")});
    let (rig, schema) = sending(body, json!({"Item": item})).await;
    let alias = keys(schema["$defs"].as_object().unwrap().values().next().unwrap())[0];
    rig.host().call("shop_send", json!({"body": [{alias: "Book"}]})).await;
    assert_eq!(rig.sent()[0].json().unwrap(), json!([{"@type": "Book"}]));
}

#[tokio::test]
async fn alternatives_are_never_at_the_root() {
    let variant = |name: &str| json!({"type": "object", "required": [name], "properties": {name: {"type": "string"}}});
    let (rig, schema) =
        sending(json!({"oneOf": [variant("cat"), variant("dog")]}), json!({})).await;
    assert_eq!(schema["properties"]["body"]["type"], "object");
    rig.host().call("shop_send", json!({"body": {"dog": "Rex"}})).await;
    assert_eq!(rig.sent()[0].json().unwrap(), json!({"dog": "Rex"}));
}

#[tokio::test]
async fn an_argument_is_never_a_bare_reference() {
    let schemas = json!({
        "Address": {"type": "object", "properties": {"city": {"type": "string"}}},
        "Alias": reference("Address"),
        "Untyped": {"properties": {"city": {"type": "string"}}},
        "Either": {"anyOf": [{"type": "string"}, {"type": "integer"}]},
        "EitherAlias": reference("Either"),
        "Loop": {"oneOf": [{"type": "string"}, {"type": "array", "items": reference("Loop")}]},
    });
    let members = json!({
        "direct": reference("Address"),
        "chained": reference("Alias"),
        "wrapped": {"allOf": [reference("Address")]},
        "implied": reference("Untyped"),
        "either": reference("Either"),
        "far": reference("EitherAlias"),
        "loop": reference("Loop"),
    });
    let (_, schema) = sending(json!({"type": "object", "properties": members}), schemas).await;
    let arguments = &schema["properties"];
    for name in ["direct", "chained", "wrapped", "implied"] {
        assert_eq!(arguments[name]["type"], "object", "{name}");
    }
    for name in ["either", "far"] {
        assert_eq!(arguments[name], json!({"anyOf": [{"type": "string"}, {"type": "integer"}]}));
    }
    assert!(arguments["loop"]["oneOf"].is_array());
}

#[tokio::test]
async fn a_schema_brings_the_definitions_that_it_reaches_and_no_others() {
    let node = json!({"type": "object", "properties": {"next": reference("Node"), "tag": reference("Tag"), "any": {"type": "array"}}});
    let schemas = json!({"Node": node, "Tag": {"type": "string"}, "Unused": {"type": "null"}});
    let (_, schema) = sending(json!({"type": "array", "items": reference("Node")}), schemas).await;
    assert_eq!(schema["$defs"].as_object().unwrap().len(), 2);
}

#[tokio::test]
async fn a_documents_slips_do_not_make_a_schema_invalid() {
    let item = json!({
        "type": "object",
        "title": {"en": "Item"},
        "required": ["size", "size"],
        "properties": {
            "$ref": "#/components/schemas/Members",
            "size": {"type": "integer", "minimum": "low", "allOf": []},
            "name": {"type": "thing", "maxLength": -1, "enum": "a, b", "deprecated": "soon"},
        },
    });
    let (_, schema) = sending(json!({"type": "array", "items": item}), json!({})).await;
    let members = json!({"size": {"type": "integer"}, "name": {}});
    let expected = json!({"type": "object", "required": ["size"], "properties": members});
    assert_eq!(schema["properties"]["body"]["items"], expected);
}

#[tokio::test]
async fn an_array_result_comes_in_an_object_and_under_no_output_schema() {
    let rig = serve(shop()).await;
    rig.upstream.on("/v1/orders", Reply::json(json!([{"id": 7}])));
    for revision in ["2025-06-18", STATELESS] {
        let host = rig.host().speaking(revision).await;
        assert!(host.tools().await.iter().all(|tool| tool.get("outputSchema").is_none()));
        assert_eq!(host.call("shop_listOrders", json!({})).await["data"], json!([{"id": 7}]));
    }
}

#[tokio::test]
async fn a_web_of_shared_schemas_is_neither_inlined_nor_copied_whole_into_each_tool() {
    let schemas = (0..120).map(|n| {
        let next = reference(&format!("S{}", (n + 1) % 120));
        let members = json!({"left": next, "right": next, "size": {"type": "integer"}});
        (
            format!("S{n}"),
            json!({"type": "object", "description": "word ".repeat(300), "properties": members}),
        )
    });
    let paths = (0..10).map(|n| {
        let operation =
            json!({"operationId": format!("put{n}"), "requestBody": content(reference("S0"))});
        (format!("/{n}"), json!({"put": operation}))
    });
    let rig = serve(document(paths.collect(), schemas.collect())).await;
    let tools = rig.host().tools().await;
    assert_eq!(tools.len(), 10);
    for tool in tools {
        assert_acceptable(&tool["inputSchema"]);
        assert!(tool.to_string().len() < 32_000 && keys(&tool["inputSchema"]).contains(&"left"));
    }
    let deep = (0..9).fold(json!({"size": "large"}), |inner, _| json!({"left": inner}));
    rig.assert_refused(&rig.host().call("shop_put0", deep).await, "invalid_arguments");
}

#[tokio::test]
async fn a_long_list_comes_in_pages() {
    let body = json!({"type": "string", "description": "a".repeat(30_000)});
    let paths = (0..150)
        .map(|n| (format!("/{n}"), json!({"put": {"requestBody": content(reference("Text"))}})));
    let rig = serve(document(paths.collect(), json!({"Text": body}))).await;
    let first = rig.host().result("tools/list", json!({})).await;
    let second = rig.host().result("tools/list", json!({"cursor": first["nextCursor"]})).await;
    assert!(first["nextCursor"].is_string() && second.get("nextCursor").is_none());
    let listed = [&first, &second].map(|page| names(page["tools"].as_array().unwrap())).concat();
    assert_eq!((listed.len(), BTreeSet::from_iter(&listed).len()), (150, 150));
}
