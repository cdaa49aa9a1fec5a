//! The four tools.

use serde_json::{Value, json};
use sr_demo::Reply;

use crate::support::*;

fn routes(found: &Value) -> Vec<&str> {
    found["hits"].as_array().unwrap().iter().map(|hit| hit["route"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn every_revision_searches_describes_reads_and_writes() {
    let rig = Rig::start(json!({"policy": [{"allow": "shop.addNote"}]})).await;
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", EARLIER, STATELESS] {
        let host = rig.host().speaking(revision).await;
        assert_eq!(names(&host.tools().await), ["search", "describe", "read", "write"]);

        let found = host.call("search", json!({"query": "get an order", "k": 1})).await;
        assert_eq!(routes(&found), ["shop.getOrder"]);
        let described = host.call("describe", json!({"route": "shop.getOrder"})).await;
        assert_eq!(described["input_schema"]["required"], json!(["id"]));

        let read = host.call("read", with(get_order(), &json!({"fields": ["status"]}))).await;
        assert_eq!(
            read,
            json!({"ok": true, "data": {"status": "open"}, "warnings": [], "headers": {}})
        );
        assert_eq!(code(&host.call("write", add_note(revision)).await), "ok");
        assert_eq!(rig.sent().last().unwrap().json().unwrap(), json!({"text": revision}));
    }
}

#[tokio::test]
async fn the_list_hits_and_descriptions_stay_small_in_a_large_catalogue() {
    let members = (0..200)
        .map(|n| (format!("m{n}"), json!({"type": "string", "description": "word ".repeat(60)})));
    let wide = json!({"type": "object", "properties": Value::from_iter(members)});
    let paths = (0..60).map(|n| {
        let (body, words) = (content(reference("Wide")), "Store a thing. ".repeat(200));
        let operation = json!({"summary": words, "requestBody": body, "responses": {"200": body}});
        (
            format!("/things{n}"),
            json!({"post": with(operation, &json!({"operationId": format!("store{n}")}))}),
        )
    });
    let document = document(paths.collect(), json!({"Wide": wide}));
    let rig = Rig::start(json!({"document": document, "policy": [{"allow": "*"}]})).await;
    let host = rig.host();

    assert!(host.result("tools/list", json!({})).await.to_string().len() < 4000);
    let found = host.call("search", json!({"query": "store a thing"})).await;
    assert!(routes(&found).len() == 5 && found.to_string().len() < 2600, "{found}");
    let short = host.call("describe", json!({"route": "shop.store1"})).await;
    assert!(short.to_string().len() <= 4000 && short["cut"].to_string().contains("max_bytes"));

    let longer = host.call("describe", json!({"route": "shop.store1", "max_bytes": 30_000})).await;
    assert!((8000..30_000).contains(&longer.to_string().len()));
    let one = host.call("describe", json!({"route": "shop.store1", "argument": "m199"})).await;
    assert_eq!(one["input_schema"]["properties"]["m199"]["description"], "word ".repeat(60).trim());
}

#[tokio::test]
async fn search_leaves_out_what_policy_denies_and_marks_what_it_asks_about() {
    let rig = Rig::start(json!({"policy": [{"ask": "shop.addNote"}]})).await;
    let found = rig.host().call("search", json!({"query": "delete an order"})).await;
    assert!(!routes(&found).is_empty() && !routes(&found).contains(&"shop.deleteOrder"));
    let found = rig.host().call("search", json!({"query": "add a note"})).await;
    assert_eq!(found["hits"][0]["policy"], "ask");
}

#[tokio::test]
async fn a_source_can_be_searched_by_effect_and_looked_through_without_what_is_denied() {
    let rig = Rig::start(json!({"policy": [{"allow": "shop.addNote"}]})).await;
    let host = rig.host();
    let narrowed = json!({"query": "get an order's note", "source": "shop", "effect": "mutating"});
    assert_eq!(routes(&host.call("search", narrowed).await), ["shop.addNote"]);
    let wrong = host.call("search", json!({"query": "order", "effect": "safe"})).await;
    assert!(code(&wrong) == "invalid_arguments" && wrong.to_string().contains("read_only"));

    let mut listed = String::new();
    for group in host.call("describe", json!({"route": "shop"})).await["groups"].as_array().unwrap()
    {
        let page = host.call("describe", json!({"route": "shop", "group": group["name"]})).await;
        assert_eq!(page["routes"].as_array().unwrap().len(), group["count"]);
        listed += &page.to_string();
    }
    assert!(listed.contains("shop.addNote") && !listed.contains("shop.deleteOrder"), "{listed}");
}

#[tokio::test]
async fn a_models_mistakes_come_back_as_results_that_it_can_read() {
    let rig = Rig::start(json!({})).await;
    for (tool, input, expected, hint) in [
        ("read", json!({}), "invalid_arguments", "`route` is required"),
        (
            "read",
            json!({"route": "shop.getOrder", "id": 7}),
            "invalid_arguments",
            "inside `arguments`",
        ),
        (
            "read",
            json!({"route": "shop.getOrder", "arguments": "7"}),
            "invalid_arguments",
            "`arguments`",
        ),
        ("read", json!({"route": "shop.getOrdr"}), "unknown_route", "shop.getOrder"),
        ("read", with(get_order(), &json!({"fields": ["stats"]})), "unknown_field", "status"),
        ("search", json!({"query": "order", "k": -1}), "invalid_arguments", "`k`"),
        ("write", add_note("hello"), "policy_denied", "shop.addNote"),
    ] {
        let result = rig.host().call(tool, input).await;
        rig.assert_refused(&result, expected);
        assert!(result.to_string().contains(hint), "{result}");
    }
    let unknown = rig.host().start_call("approve", json!({})).await.message().await;
    assert_eq!(unknown["error"]["code"], -32602);
}

#[tokio::test]
async fn null_or_empty_stands_for_an_unused_argument() {
    let rig = Rig::start(json!({})).await;
    let input = with(get_order(), &json!({"fields": null, "cursor": ""}));
    assert_eq!(rig.host().call("read", input).await["data"]["id"], 7);
}

#[tokio::test]
async fn an_upstreams_failure_says_what_became_of_the_call() {
    let rig = Rig::start(json!({})).await;
    rig.upstream.on("/v1/*", Reply::json(json!({"message": "no such order"})).with_status(404));
    let error = &rig.host().call("read", get_order()).await["error"];
    assert_eq!(
        (&error["outcome"], &error["upstream"]["status"]),
        (&json!("rejected"), &json!(404))
    );
}

#[tokio::test]
async fn a_call_has_one_result_whichever_way_its_request_is_read() {
    let rig = Rig::start(json!({})).await;
    for revision in [EARLIER, STATELESS] {
        let usual = rig.host().speaking(revision).await;
        let unusual = usual.clone().header("accept", "application/json;q=1, text/event-stream;q=1");
        for input in [get_order(), json!({"route": "shop.nothing"})] {
            let mut results = [
                usual.call_with("read", input.clone(), json!({})).await,
                unusual.call_with("read", input, json!({})).await,
            ];
            results
                .iter_mut()
                .for_each(|result| drop(result.as_object_mut().unwrap().remove("_meta")));
            assert_eq!(results[0], results[1]);
        }
    }
}

#[tokio::test]
async fn integers_are_sent_exactly_or_not_at_all() {
    let rig = Rig::start(json!({"policy": [{"allow": "*"}]})).await;
    let host = rig.host().speaking(EARLIER).await;
    let write = async |weight: &str| {
        let input = json!({"route": "shop.addNote", "arguments": {"text": "", "weight": "WEIGHT"}});
        let params = json!({"name": "write", "arguments": input});
        let body = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        let body = body.to_string().replace("\"WEIGHT\"", weight);
        host.send("POST /mcp", &body).await.message().await["result"]["structuredContent"].take()
    };
    rig.assert_refused(&write("18446744073709551617").await, "invalid_arguments");
    assert_eq!(code(&write("18446744073709551615").await), "ok");
    assert!(rig.sent()[0].text().contains("18446744073709551615"));
}
