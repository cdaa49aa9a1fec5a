use std::io::Write;

use serde_json::{Value, json};
use sr_demo::Mock;

use crate::project::Project;

const NOTE_OPEN_ORDERS: &str = r#"const open = await read("shop.listOrders", {status: "open"});
open.forEach(order => stage("shop.addNote", {id: order.id, text: "late"}));
return open.length"#;

fn project(shop: &Mock, policy: Value, gateway: Value) -> Project {
    let sources = json!({"shop": {"url": shop.url("/openapi.json"), "hide": ["customer.email"]}});
    let project =
        Project::configured(&json!({"sources": sources, "policy": policy, "gateway": gateway}));
    project.write("job.js", NOTE_OPEN_ORDERS);
    project
}

#[test]
fn a_script_stages_and_one_grant_covers_its_batch() {
    let shop = sr_demo::shop().unwrap();
    let project = project(&shop, json!([{"ask": "shop.addNote"}]), json!({}));
    let shown = project.run("script job.js");
    assert_eq!((shown.status, shown.stdout.trim()), (0, "2"), "{shown:?}");
    assert!(shown.stderr.contains(r#"2. shop.addNote …{"id":9}: staged"#));

    let id = project.json("script job.js --apply", 1)["error"]["approval_id"].take();
    let listed = project.run("approvals").stdout;
    assert!(listed.contains("/orders/8/notes") && listed.contains("2. shop.addNote"), "{listed}");
    assert!(shop.requests_to("POST /v1/*").is_empty());

    project.json(&format!("approvals grant {}", id.as_str().unwrap()), 0);
    assert_eq!(project.json("script job.js --apply", 0)["results"][1]["data"]["text"], "late");
    project.json("script job.js --apply", 1);
    assert_eq!(shop.requests_to("POST /v1/*").len(), 2);
}

#[test]
fn reads_are_bounded_hide_fields_and_ask_nobody() {
    let shop = sr_demo::shop().unwrap();
    let gateway = json!({"scripts": {"max_calls": 2}});
    let project = project(&shop, json!([{"ask": "shop.getCustomer"}]), gateway);
    let run = |code: &str| -> Value {
        serde_json::from_str(&project.pipe("--json script -", code).stdout).unwrap()
    };
    let asked = run("await read('shop.getCustomer', {id: 1})");
    assert_eq!(asked["error"]["code"], "approval_required");
    assert_eq!(project.json("approvals", 0)["approvals"], json!([]));

    let endless =
        run("for (;;) console.log((await read('shop.getOrder', {id: 7})).customer.email)");
    assert_eq!(endless["error"]["code"], "budget_exceeded");
    assert_eq!(endless["logs"], json!(["undefined", "undefined"]));
    assert_eq!(shop.requests_to("/v1/*").len(), 2);
}

#[test]
fn stdio_lists_the_script_tool_unless_it_is_off_and_all_tools_take_under_5_kb() {
    let shop = sr_demo::shop().unwrap();
    for (gateway, count) in [(json!({}), 5), (json!({"scripts": false}), 4)] {
        let project = project(&shop, json!([]), gateway);
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let list =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}});
        let serve = project.start("serve");
        writeln!(serve.stdin.as_ref().unwrap(), "{list}").unwrap();
        let reply = serve.wait_with_output().unwrap().stdout;
        assert!(reply.len() < 5000, "{}", reply.len());
        let tools = serde_json::from_slice::<Value>(&reply).unwrap()["result"]["tools"].take();
        assert_eq!(tools.as_array().unwrap().len(), count);
        assert!(tools[4]["description"].as_str().unwrap_or_default().len() < 1000);
    }
}

#[test]
fn a_mistyped_bound_is_named() {
    let shop = sr_demo::shop().unwrap();
    let project = project(&shop, json!([]), json!({"scripts": {"max_second": 1}}));
    assert!(project.json("script job.js", 2)["error"].to_string().contains("max_seconds"));
}

#[test]
fn a_script_is_not_given_fewer_records_than_the_upstream_counted() {
    let short = json!({"items": [{"id": 1}, {"id": 2}], "total_count": 25});
    let api = Mock::serving(move |_| sr_demo::Reply::json(short.clone())).unwrap();
    let list = json!({"operationId": "list", "responses": {"200": {"description": "ok"}}});
    let document = json!({"openapi": "3.1.0", "paths": {"/items": {"get": list}}});
    let source = json!({"file": "api.json", "base_url": api.url("/")});
    let project = Project::configured(&json!({"sources": {"api": source}}));
    project.write("api.json", document.to_string());
    project.write("job.js", r#"return read("api.list", {}, {all_pages: true})"#);
    assert_eq!(project.json("script job.js", 1)["error"]["code"], "limit_exceeded");
}
