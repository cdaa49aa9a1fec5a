use serde_json::json;
use sr_demo::{Mock, Reply};

use crate::project::Project;

#[test]
fn a_failed_trial_names_the_flag_that_cures_it() {
    let server = Mock::serving(|request| match request.header("x-docs") {
        Some("typed-secret") => Reply::bytes("application/json", sr_demo::SHOP_OPENAPI),
        _ => Reply::status(401),
    })
    .unwrap();
    let project = Project::new();
    let add = format!("add shop {}", server.url("/openapi.json"));
    let failed = project.run(&add);
    assert!(failed.status == 0 && failed.stdout.contains("--schema-header"), "{failed:?}");
    assert!(project.read("schemarouter.yaml").contains("lenient: true"));
    project.json(&add, 2);

    let cure = format!("{add} --replace --literal --schema-header X-Docs:typed-secret");
    let cured = project.json(&cure, 0);
    assert!(cured["tried"][0]["endpoints"].as_u64() > Some(1), "{cured}");
    assert_eq!(cured["needs_trust"], false);
    let written = project.read("schemarouter.yaml");
    assert!(!written.contains("typed-secret") && !written.contains("lenient"), "{written}");
}

#[test]
fn a_trial_reads_the_secrets_of_a_trusted_file_and_of_no_other() {
    let server = Mock::serving(|request| match request.header("x-docs") {
        Some("kept-secret") => Reply::bytes("application/json", sr_demo::SHOP_OPENAPI),
        _ => Reply::status(401),
    })
    .unwrap();
    let project = Project::new();
    project.write("schemarouter.yaml", "secrets:\n  DOCS: {file: docs.txt}\n");
    project.write("docs.txt", "kept-secret\n");
    let url = server.url("/openapi.json");
    let add = format!("add shop {url} --replace --schema-header X-Docs:${{DOCS}}");
    let untrusted = project.json(&add, 0);
    assert_eq!(untrusted["needs_trust"], true);
    assert_eq!(untrusted["tried"][0]["error"]["code"], "invalid_config");
    assert!(server.requests().is_empty());

    project.json("trust", 0);
    let trusted = project.json(&add, 0);
    assert!(trusted["tried"][0]["endpoints"].as_u64() > Some(1), "{trusted}");
    assert_eq!(trusted["variables"], json!([]));

    project.write("docs.txt", "");
    let said = project.run(&add).stdout;
    assert!(said.contains("the secret `DOCS`") && said.contains("it is empty"), "{said}");
}

#[test]
fn each_kind_of_auth_is_saved_by_reference_and_reaches_calls() {
    let shop = sr_demo::shop().unwrap();
    for (flag, variable, header, sent) in [
        ("--bearer typed", "SHOP_TOKEN", "authorization", "Bearer set"),
        ("--basic ann:typed", "SHOP_PASSWORD", "authorization", "Basic YW5uOnNldA=="),
        ("--api-key cookie:id=typed", "SHOP_API_KEY", "cookie", "id=set"),
    ] {
        let mut project = Project::new();
        project.json(&format!("add shop {} --no-check {flag}", shop.url("/openapi.json")), 0);
        assert!(shop.requests().is_empty() && !project.read("schemarouter.yaml").contains("typed"));
        project.variables.push((variable, "set"));
        project.json("call shop.getOrder id=7", 0);
        assert_eq!(shop.take_requests().last().unwrap().header(header), Some(sent));
    }
}

#[test]
fn an_unset_variable_costs_only_its_source() {
    let shop = sr_demo::shop().unwrap();
    let project = Project::new();
    let url = shop.url("/openapi.json");
    let added = project.json(&format!("add locked {url} --bearer ${{UNSET}}"), 0);
    assert!(added["tried"][0]["endpoints"].is_u64(), "{added}");
    project.json(&format!("add shop {url}"), 0);

    project.json("call shop.getOrder id=7", 0);
    for line in ["call locked.getOrder id=7", "check", "sync"] {
        assert!(project.json(line, 2)["error"]["message"].to_string().contains("`UNSET`"));
    }
    assert_eq!(shop.requests_to("/v1/*").len(), 1);
}

#[test]
fn a_hosts_servers_that_are_left_out_are_named() {
    let project = Project::new();
    let servers = json!({"mcpServers": {
        "off": {"command": "server", "disabled": true},
        "old": {"type": "sse", "url": "http://127.0.0.1:1/events"},
        "older": {"url": "http://127.0.0.1:1/sse"},
        "new": {"type": "http", "url": "http://127.0.0.1:1/sse"},
    }});
    project.write("host.json", servers.to_string());
    let added = project.json("add --from host.json --no-check", 0);
    assert_eq!(added["added"], json!(["new"]));
    let skipped = added["skipped"].as_array().unwrap();
    assert!(skipped.iter().map(|server| &server["name"]).eq(["off", "old", "older"].iter()));
}
