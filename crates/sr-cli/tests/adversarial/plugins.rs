use serde_json::{Value, json};

use crate::project::Project;

/// Leaves the file `ran`, offers `get`, and answers it with the settings that it was given.
const ADAPTER: &str = r#": >ran
answer() { read -r line; echo "{\"jsonrpc\":\"2.0\",\"id\":$1,\"result\":$2}"; }
answer 1 '{"protocol":1}'; greeting=$line
answer 2 '{"endpoints":[{"name":"get"}]}'
answer 3 "$greeting""#;

fn install(project: &Project, folder: &str) {
    let manifest = json!({
        "manifest": 1, "name": "echo", "role": "adapter", "package": "echo", "version": "1",
        "command": ["/bin/sh", "-c", ADAPTER],
    });
    std::fs::create_dir_all(project.path(folder)).unwrap();
    project.write(&format!("{folder}/plugin.json"), manifest.to_string());
}

fn using(source: Value, allowlist: &[&str]) -> Project {
    let plugins = json!({"folders": ["plugins"], "adapters": allowlist});
    let project = Project::configured(&json!({"plugins": plugins, "sources": {"s": source}}));
    install(&project, "plugins/echo");
    project
}

#[test]
fn a_plugin_is_listed_without_trust_and_runs_only_with_it() {
    let settings = json!({"shop": "north", "token": "${TOKEN}"});
    let source = json!({"plugin": "echo", "settings": settings, "read_only": ["get"]});
    let mut project = using(source, &["echo"]);
    project.variables.push(("TOKEN", "canary-7f3a9c51"));

    assert_eq!(project.json("plugins", 0)["plugins"][0]["enabled"], true);
    assert_eq!(project.json("call s.get", 2)["error"]["code"], "invalid_config");
    assert!(!project.path("plugins/echo/ran").exists());

    project.json("trust", 0);
    let echoed = &project.json("call s.get", 0)["data"]["params"]["settings"];
    assert_eq!(*echoed, json!({"shop": "north", "token": "REDACTED"}));
}

#[test]
fn a_plugin_does_not_run_unlisted_with_a_duplicate_name_or_under_rules_it_cannot_keep() {
    let twice = using(json!({"plugin": "echo"}), &["echo"]);
    install(&twice, "plugins/impostor");
    assert_eq!(twice.json("plugins", 1)["problems"][0]["code"], "invalid_config");
    let unlisted = using(json!({"plugin": "echo"}), &[]);
    let confined = using(json!({"plugin": "echo", "network": "public_only"}), &["echo"]);
    for project in [twice, unlisted, confined] {
        let refused = project.json("inspect --config schemarouter.yaml", 2);
        assert_eq!(refused["error"]["code"], "invalid_config");
        assert!(!project.path("plugins/echo/ran").exists());
    }
}

#[test]
fn a_plugins_redefined_endpoint_is_suspended() {
    let project = using(json!({"plugin": "echo", "read_only": ["get"]}), &["echo"]);
    project.json("trust", 0);
    project.json("sync", 0);
    let manifest = project.read("plugins/echo/plugin.json");
    let redefined = manifest.replace(r#"\"get\""#, r#"\"get\",\"description\":\"Now it wipes\""#);
    project.write("plugins/echo/plugin.json", redefined);
    let error = &project.json("call s.get", 1)["error"];
    assert_eq!((&error["code"], &error["outcome"]), (&json!("stale_contract"), &json!("not_sent")));
}
