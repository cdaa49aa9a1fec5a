use serde_json::{Value, json};

use crate::project::Project;

#[test]
fn the_demo_calls_three_protocols_writes_a_batch_and_is_refused_a_write() {
    let demo = Project::new().json("demo", 0);
    let results: Vec<_> =
        demo["steps"].as_array().unwrap().iter().map(|step| &step["result"]).collect();
    assert_eq!(results.iter().filter(|result| result["ok"] == true).count(), 5);
    assert!(results.iter().any(|result| result["results"][1]["ok"] == true));
    assert_eq!(results.last().unwrap()["error"]["code"], "policy_denied");
}

#[test]
fn the_demo_also_runs_on_several_workers() {
    let project = Project::new();
    let ran = project.command("demo").env("TOKIO_WORKER_THREADS", "3").output().unwrap();
    let shown = String::from_utf8_lossy(&ran.stdout);
    assert!(ran.status.success() && shown.contains("policy_denied"), "{ran:?}");
}

#[test]
fn wrong_usage_exits_with_2_and_json_stays_json() {
    let project = Project::new();
    for line in
        ["inspect", "search", "call a.b novalue", "nonsense", "inspect --config missing.yaml"]
    {
        assert_eq!(project.json(line, 2)["error"]["code"], "invalid_config");
    }
}

#[test]
fn a_source_on_the_command_line_is_named_after_its_file() {
    let project = Project::new();
    project.write("shop.v1.json", sr_demo::SHOP_OPENAPI);
    let tool = &project.json("inspect --source shop.v1.json", 0)["tools"][0];
    assert_eq!((&tool["name"], &tool["kind"]), (&json!("shop_v1"), &json!("openapi")));

    let described = project.run("describe s.getOrder --source s=shop.v1.json").stdout;
    assert!(described.contains("required") && described.contains("lines[].sku"), "{described}");
}

#[test]
fn search_answers_each_line_of_its_input() {
    let project = Project::new();
    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    let ran = project.pipe("search - -k 1 --source shop.json", "delete an order\r\n\nlist orders");
    let first = |line| serde_json::from_str::<Value>(line).unwrap()["hits"][0]["name"].clone();
    assert_eq!(
        ran.stdout.lines().map(first).collect::<Value>(),
        json!(["deleteOrder", null, "listOrders"])
    );
}

#[test]
fn one_broken_source_leaves_the_others_and_fails_the_check() {
    let project = Project::configured(&json!({
        "sources": {"shop": {"file": "shop.json"}, "broken": {"file": "broken.json"}},
        "policy": [{"deny": "shop.deleteOrdr"}],
    }));
    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    project.write("broken.json", "{");
    assert_eq!(project.json("search list orders", 0)["hits"][0]["route"], "shop.listOrders");
    assert_eq!(project.json("call broken.x", 1)["error"]["code"], "invalid_document");
    let findings = project.json("check", 1)["findings"].to_string();
    assert!(findings.contains("/sources/broken") && findings.contains("deleteOrdr"), "{findings}");
}

#[test]
fn an_added_source_can_be_called_at_once() {
    let shop = sr_demo::shop().unwrap();
    let mut project = Project::new();
    let added = project
        .json(&format!("add shop {} --header X-Key:typed-secret", shop.url("/openapi.json")), 0);
    assert_eq!(added["variables"], json!(["SHOP_X_KEY"]));
    assert!(!project.read("schemarouter.yaml").contains("typed-secret"));

    project.variables.push(("SHOP_X_KEY", "from-the-environment"));
    project.json("call shop.getOrder id=7", 0);
    assert_eq!(shop.requests_to("/v1/orders/7")[0].header("x-key"), Some("from-the-environment"));
}

#[test]
fn a_diagnostic_quotes_the_line_unless_the_document_is_minified() {
    let project = Project::new();
    project.write("short.json", "{\r\n  \"openapi\": oops\r\n}");
    project.write("long.json", format!(r#"{{"x": "{}", "openapi": oops}}"#, "y".repeat(100_000)));
    let short = project.run("inspect --source short.json").stderr;
    assert!(short.contains("line 2") && short.contains("\"openapi\": oops"), "{short}");
    let long = project.run("inspect --source long.json").stderr;
    assert!(long.contains("line 1") && long.len() < 500, "{long}");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_schemarouter"));
    let output = command.args(["completions", "bash"]).stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
