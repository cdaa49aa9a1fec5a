use serde_json::json;
use sr_demo::{Mock, Reply};

use crate::project::Project;

#[test]
fn a_call_leaves_a_trace_an_audit_record_and_spans() {
    let shop = sr_demo::shop().unwrap();
    let collector = Mock::serving(|_| Reply::status(200)).unwrap();
    let project = Project::configured(&json!({
        "sources": {"shop": {"url": shop.url("/openapi.json")}},
        "store": {"path": "state/runs.db"},
        "audit": "strict",
        "otel": {"endpoint": collector.url("/")},
    }));
    project.json("call shop.getOrder id=404", 1);

    let run = &project.json("trace", 0)["runs"][0];
    assert_eq!(
        (&run["routes"], &run["errors"]),
        (&json!(["shop.getOrder"]), &json!(["upstream_error"]))
    );
    let events = &project.json(&format!("trace {:.8}", run["id"].as_str().unwrap()), 0)["events"];
    assert_eq!((&events[1]["verdict"], &events[2]["status"]), (&json!("allow"), &json!(404)));
    assert_eq!(project.json("trace --audit", 0)["audit"][0]["run"], run["id"]);
    assert!(collector.requests_to("POST /v1/traces")[0].text().contains("shop.getOrder"));
}

#[test]
fn trace_filters_and_exports_lines() {
    let shop = sr_demo::shop().unwrap();
    let sources = json!({"shop": {"url": shop.url("/openapi.json")}});
    let project = Project::configured(&json!({"sources": sources, "store": {}}));
    project.json("call shop.getOrder id=7 --principal analyst", 0);
    project.json("call shop.deleteOrder id=7 --principal operator", 1);
    let exported = |flags: &str, pointer: &str| -> Vec<String> {
        let output = project.command(&format!("trace --jsonl {flags}")).output().unwrap();
        assert!(output.status.success(), "{flags}");
        let lines = str::from_utf8(&output.stdout).unwrap().lines();
        let values = lines.map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        values.map(|it| it.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
    };
    let both = ["shop.deleteOrder", "shop.getOrder"];
    for (flags, routes) in [
        ("--route shop.* --since 2h", &both[..]),
        ("--since 2020-01-01 --until 2999-01-01T09:30+01:00", &both),
        ("--limit 1", &both[..1]),
        ("--verdict deny", &both[..1]),
        ("--principal analyst", &both[1..]),
        ("--principal analyst --route shop.deleteOrder", &[]),
        ("--until 7d", &[]),
    ] {
        assert_eq!(exported(flags, "/events/1/route"), routes, "{flags}");
        assert_eq!(exported(&format!("--audit {flags}"), "/route"), routes, "{flags}");
    }
    for flags in ["--since yesterday", "--route *.getOrder", "abc --route shop.*"] {
        let output = project.command(&format!("trace {flags}")).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{flags}");
    }
}

#[test]
fn variables_alone_export_spans_and_a_source_is_told_its_attempt() {
    let shop = sr_demo::shop().unwrap();
    let collector = Mock::serving(|_| Reply::status(200)).unwrap();
    let source = json!({"url": shop.url("/openapi.json"), "forward_traceparent": true});
    let mut project = Project::configured(&json!({"sources": {"shop": source}}));
    project.variables.push(("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url("").leak()));
    project.json("call shop.getOrder id=7", 0);

    assert_eq!(shop.requests_to("/openapi.json")[0].header("traceparent"), None);
    let request = shop.requests_to("/v1/*").remove(0);
    let parent: Vec<_> = request.header("traceparent").unwrap().split('-').collect();
    let spans = collector.requests_to("POST /v1/traces").remove(0).body;
    let spans: String = spans.iter().map(|byte| format!("{byte:02x}")).collect();
    // In protobuf, a span's id follows its trace's as field 2 of 8 bytes.
    assert!(spans.contains(&format!("{}1208{}", parent[1], parent[2])));
    assert_eq!(parent[3], "01");
}

#[test]
fn a_command_that_makes_no_call_leaves_no_run() {
    let shop = sr_demo::shop().unwrap();
    let sources = json!({"shop": {"url": shop.url("/openapi.json")}});
    let project = Project::configured(&json!({"sources": sources, "store": {}}));
    project.json("call shop.getOrder id=7 --dry-run", 0);
    project.json("call shop.getOdrer id=7", 1);
    assert_eq!(project.json("trace", 0)["runs"], json!([]));
}

#[test]
fn a_strict_audit_that_cannot_be_kept_stops_the_call() {
    let shop = sr_demo::shop().unwrap();
    let project = Project::configured(&json!({
        "sources": {"shop": {"url": shop.url("/openapi.json")}},
        "store": {"path": "notes.txt"},
        "audit": "strict",
    }));
    project.write("notes.txt", "This file is no database, and must stay as it is.");
    assert_eq!(project.json("call shop.getOrder id=7", 1)["error"]["code"], "audit_failed");
    assert!(shop.requests_to("/v1/*").is_empty());
    assert!(project.read("notes.txt").ends_with("stay as it is."));
}
