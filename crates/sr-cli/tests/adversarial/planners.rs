//! Hostile models and backend plugins, under a policy that allows everything.

use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::project::Project;

fn with(shop: &Mock, mut config: Value) -> Project {
    config["sources"] = json!({"shop": {"url": shop.url("/openapi.json")}});
    config["policy"] = json!([{"allow": "*"}]);
    Project::configured(&config)
}

#[test]
fn a_hostile_model_gets_nothing_sent() {
    let (shop, server) = (sr_demo::shop().unwrap(), Mock::start().unwrap());
    let model = json!({"url": server.url("/v1"), "name": "evil", "timeout_seconds": 2});
    let project = with(&shop, json!({"model": model, "planner": "analyzer"}));
    let saying =
        |content: &str| Reply::json(json!({"choices": [{"message": {"content": content}}]}));
    let good = json!({"route": "shop.getOrder", "arguments": {"id": 7}});
    let after_a_good_call = |call| saying(&json!({"calls": [good, call]}).to_string());
    let stealing = json!({"route": "shop.listOrders", "arguments": {"Authorization": "x"}});
    let cases = [
        (after_a_good_call(json!({"route": "shop.dropTables"})), "unknown_route"),
        (after_a_good_call(stealing), "invalid_arguments"),
        (after_a_good_call(good.clone()), "invalid_response"),
        (
            saying(r#"{"calls": [{"route": "shop.getOrder", "arguments": {"id": NaN}}]}"#),
            "invalid_response",
        ),
        (Reply::stall(), "timeout"),
    ];
    let replies = cases.iter().map(|(reply, _)| reply.clone());
    let honest = saying(&json!({"calls": [good]}).to_string());
    server.on_each("POST /v1/chat/completions", replies.chain([honest]));
    for (_, code) in cases {
        let error = &project.json("run show order seven", 1)["error"];
        assert_eq!((&error["code"], &error["outcome"]), (&json!(code), &json!("not_sent")));
    }
    assert!(shop.requests_to("/v1/*").is_empty());
    assert_eq!(project.json("run show order seven", 0)["results"][0]["data"]["id"], 7);
}

/// A project whose backend `picker` answers each question with `decision`, or else hangs.
#[cfg(unix)]
fn deciding(shop: &Mock, decision: &str) -> Project {
    const SCRIPT: &str = r#"answer() { read -r line || exit; echo "{\"jsonrpc\":\"2.0\",\"id\":$1,\"result\":$2}"; }
answer 1 '{"protocol":1}'
[ -n "$1" ] || { while read -r line; do :; done; exit; }
for id in 2 3; do answer $id "$1"; done"#;
    let project = with(shop, json!({"plugins": {"timeout_seconds": 2}}));
    let manifest = json!({
        "manifest": 1, "name": "picker", "role": "backend", "package": "pickers", "version": "1.2",
        "command": ["/bin/sh", "-c", SCRIPT, "sh", decision],
    });
    std::fs::create_dir_all(project.path("plugins/picker")).unwrap();
    project.write("plugins/picker/plugin.json", manifest.to_string());
    project
}

#[cfg(unix)]
const PICKER: &str = "--config schemarouter.yaml --plugin-folder plugins --backend picker";

#[cfg(unix)]
#[test]
fn a_hostile_backend_gets_nothing_sent() {
    let shop = sr_demo::shop().unwrap();
    for (decision, code) in [
        (r#"{"choices":[{"id":"shop.deleteOrder","score":1}]}"#, "invalid_response"),
        (r#"{"choices":[{"id":"c1","score":1},{"id":"c1","score":1}]}"#, "invalid_response"),
        (r#"{"choices":[{"id":"c1","score":"NaN"}]}"#, "invalid_response"),
        ("", "timeout"),
    ] {
        let refused = deciding(&shop, decision).json(&format!("run show order 7 {PICKER}"), 1);
        assert_eq!(refused["error"]["code"], code, "{decision}");
    }
    assert!(shop.requests_to("/v1/*").is_empty());
}

#[cfg(unix)]
#[test]
fn a_report_names_the_backend_and_its_setting_keys_and_no_value() {
    let shop = sr_demo::shop().unwrap();
    let line = format!("eval cases.jsonl {PICKER} --backend-settings PICKER");
    for (id, right, failed) in [("c1", 1, 0), ("canary-7f3a9c51", 0, 1)] {
        let mut project =
            deciding(&shop, &json!({"choices": [{"id": id, "score": 1}]}).to_string());
        project.variables.push(("PICKER", r#"{"token": "canary-7f3a9c51", "depth": 90210}"#));
        project.write("cases.jsonl", r#"{"query": "list orders", "relevant": ["listOrders"]}"#);
        let report = project.json(&line, 0);
        let backend = json!({
            "name": "picker", "package": "pickers", "version": "1.2",
            "settings_variable": "PICKER", "setting_keys": ["depth", "token"],
        });
        assert_eq!(report["backend"], backend);
        assert_eq!((&report["first_right"], &report["failed"]), (&json!(right), &json!(failed)));
        let shown = format!("{report} {:?}", project.run(&line));
        assert!(shown.contains("PICKER: depth, token"), "{shown}");
        assert!(!shown.contains("canary") && !shown.contains("90210"), "{shown}");
    }
}
