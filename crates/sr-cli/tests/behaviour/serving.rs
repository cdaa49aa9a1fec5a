use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout};

use serde_json::{Value, json};

use crate::project::Project;

/// A host of `serve` on stdio.
struct Host {
    gateway: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Host {
    fn start(project: &Project) -> Self {
        let mut gateway = project.start("serve");
        Self { replies: BufReader::new(gateway.stdout.take().unwrap()).lines(), gateway }
    }

    #[cfg(unix)]
    fn signal(&self, name: &str) {
        let line = format!("kill -s {name} {}", self.gateway.id());
        assert!(std::process::Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    fn add_note(&mut self) -> Value {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let input = json!({"route": "shop.addNote", "arguments": {"id": 7, "text": "ring twice"}});
        let params = json!({"name": "write", "arguments": input, "_meta": meta});
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
        writeln!(self.gateway.stdin.as_ref().unwrap(), "{request}").unwrap();
        let reply: Value = serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap();
        reply.pointer("/result/structuredContent").unwrap().clone()
    }
}

fn configuration(shop: &sr_demo::Mock, policy: Value) -> Value {
    json!({"sources": {"shop": {"url": shop.url("/openapi.json")}}, "policy": policy})
}

#[test]
fn a_parked_call_is_granted_from_another_process_and_the_log_holds_no_argument() {
    let shop = sr_demo::shop().unwrap();
    let project = Project::configured(&configuration(&shop, json!([{"ask": "shop.addNote"}])));
    let mut host = Host::start(&project);
    let id = host.add_note()["error"]["approval_id"].take();
    assert_eq!(project.json("approvals", 0)["approvals"][0]["id"], id);
    project.json(&format!("approvals grant {} --principal boss", id.as_str().unwrap()), 0);
    assert_eq!(host.add_note()["ok"], true);
    assert_eq!(project.json("approvals history", 0)["answers"][0]["answered_by"], "boss");
    assert_eq!(host.add_note()["error"]["code"], "approval_required");
    assert_eq!(shop.requests_to("/v1/*").len(), 1);

    let ended = host.gateway.wait_with_output().unwrap();
    let log = String::from_utf8(ended.stderr).unwrap();
    assert!(ended.status.success() && log.contains("shop.addNote") && !log.contains("ring twice"));
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
}

#[cfg(unix)]
#[test]
fn sighup_reloads_a_sound_configuration_and_sigterm_ends_the_gateway() {
    let shop = sr_demo::shop().unwrap();
    let project = Project::configured(&configuration(&shop, json!([])));
    let mut host = Host::start(&project);
    let mut log = BufReader::new(host.gateway.stderr.take().unwrap()).lines();
    assert_eq!(host.add_note()["error"]["code"], "policy_denied");

    for (rule, logged, is_allowed) in [("alow", "stays", false), ("allow", "reloaded", true)] {
        project.write("schemarouter.yaml", configuration(&shop, json!([{rule: "*"}])).to_string());
        host.signal("HUP");
        assert!(log.any(|line| line.unwrap().contains(logged)));
        assert_eq!(host.add_note()["ok"], is_allowed);
    }
    let mut traced = configuration(&shop, json!([{"allow": "*"}]));
    traced["gateway"] = json!({"log": "debug", "max_sessions": 5});
    project.write("schemarouter.yaml", traced.to_string());
    host.signal("HUP");
    let lines = log.by_ref().map(Result::unwrap).take_while(|line| !line.contains("reloaded"));
    let warnings: Vec<_> = lines.filter(|line| line.contains("needs a restart")).collect();
    assert!(matches!(&warnings[..], [only] if only.contains("gateway.log")), "{warnings:?}");

    let mut mistyped = configuration(&shop, json!([]));
    mistyped["sources"]["shop"]["hide"] = json!(["ssnn"]);
    project.write("schemarouter.yaml", mistyped.to_string());
    host.signal("HUP");
    let mut verdicts = log.map(Result::unwrap).filter(|line| line.contains("configuration"));
    assert!(verdicts.next().unwrap().contains("stays"));
    assert_eq!(host.add_note()["ok"], true);

    let _still_open = host.gateway.stdin.take();
    host.signal("TERM");
    assert!(host.gateway.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn a_waiting_change_comes_into_force_through_the_lock_and_not_through_a_reload() {
    let shop = sr_demo::shop().unwrap();
    let watch = json!({"interval_seconds": 1});
    let source = json!({"file": "shop.json", "base_url": shop.url("/v1"), "watch": watch});
    let project =
        Project::configured(&json!({"sources": {"shop": source}, "policy": [{"allow": "*"}]}));
    project.write("shop.json", sr_demo::SHOP_OPENAPI.replace("addNote", "annotate"));
    let mut host = Host::start(&project);
    let mut log = BufReader::new(host.gateway.stderr.take().unwrap()).lines();
    let mut wait_for = |text: &str| assert!(log.any(|line| line.unwrap().contains(text)));
    wait_for("serving");

    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    wait_for("waits to be accepted");
    host.signal("HUP");
    wait_for("reloaded");
    assert_eq!(host.add_note()["error"]["code"], "unknown_route");
    assert!(shop.requests_to("/v1/*").is_empty());

    project.json("sync", 0);
    wait_for("in force");
    assert_eq!(host.add_note()["ok"], true);
    assert!(host.gateway.wait_with_output().unwrap().status.success());
}

#[test]
fn an_operator_needs_no_secret_for_records_and_is_told_of_concealed_routes() {
    let source = json!({"file": "shop.json", "auth": {"bearer": "${NOT_SET_ANYWHERE}"}});
    let project = Project::configured(&json!({"sources": {"shop": source}, "store": null}));
    assert_eq!(project.json("approvals --config schemarouter.yaml", 0)["approvals"], json!([]));
    assert_eq!(project.json("trace --config schemarouter.yaml", 0)["runs"], json!([]));

    let access = json!([{"allow": "*", "attributes": {"level": {"range": {"min": 3}}}}]);
    let project =
        Project::configured(&json!({"sources": {"shop": {"file": "shop.json"}}, "access": access}));
    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    assert_eq!(project.json("explain shop.getOrder id=7", 0)["basis"], "concealed");
    assert_eq!(project.json("explain shop.getOrder --attribute level:=5", 0)["verdict"], "allow");
}

#[test]
fn check_reports_a_limit_that_matches_nothing() {
    let shop = sr_demo::shop().unwrap();
    let mut config = configuration(&shop, json!([]));
    config["gateway"] = json!({"limits": [{"routes": "shpo.*", "max": 1, "window_seconds": 1}]});
    let report = Project::configured(&config).json("check", 1);
    assert_eq!(report["findings"][0]["pointer"], "/gateway/limits/0");
}
