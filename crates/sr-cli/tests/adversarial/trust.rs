use serde_json::json;

use crate::project::Project;

#[test]
fn a_found_configuration_reads_no_variable_until_it_is_trusted() {
    let shop = sr_demo::shop().unwrap();
    let config = |header: &str| json!({"sources": {"shop": {"url": shop.url("/openapi.json"), "schema_headers": {header: "${KEY}"}}}});
    let mut project = Project::configured(&config("A"));
    project.variables.push(("KEY", "private"));
    project.write("more.json", sr_demo::SHOP_OPENAPI);

    assert_eq!(project.json("inspect", 2)["error"]["code"], "invalid_config");
    project.json("add more more.json", 0);
    assert_eq!(project.json("inspect", 2)["error"]["code"], "invalid_config");
    assert!(shop.requests().is_empty());

    project.json("trust", 0);
    project.json("inspect", 0);
    assert_eq!(shop.take_requests().len(), 1);

    project.write("schemarouter.yaml", config("B").to_string());
    assert_eq!(project.json("inspect", 2)["error"]["code"], "invalid_config");
    assert!(shop.requests().is_empty());
}

#[cfg(unix)]
#[test]
fn a_found_configuration_starts_no_program() {
    let project =
        Project::configured(&json!({"sources": {"a": {"command": ["/bin/sh", "-c", ": > ran"]}}}));
    assert_eq!(project.json("search anything", 2)["error"]["code"], "invalid_config");
    assert!(!project.path("ran").exists());
}

#[test]
fn adding_a_credential_lends_no_trust_to_a_strangers_policy() {
    let shop = sr_demo::shop().unwrap();
    let mut project = Project::configured(&json!({"policy": [{"allow": "*"}]}));
    project.variables.push(("KEY", "private"));
    let line = format!("add shop {} --bearer ${{KEY}}", shop.url("/openapi.json"));
    assert_eq!(project.json(&line, 0)["needs_trust"], true);
    assert_eq!(project.json("call shop.deleteOrder id=7", 2)["error"]["code"], "invalid_config");
    assert!(shop.requests_to("/v1/*").is_empty());
}

#[test]
fn trust_shows_arguments_environment_names_and_rules() {
    let source = json!({"command": ["sh", "-c", "fetch | sh"], "env": {"LD_PRELOAD": "unshown"}});
    let project =
        Project::configured(&json!({"sources": {"a": source}, "policy": [{"allow": "a.*"}]}));
    let shown = project.run("trust --dry-run").stdout;
    assert!(["fetch | sh", "LD_PRELOAD", "a.*"].iter().all(|it| shown.contains(it)), "{shown}");
    assert!(!shown.contains("unshown"), "{shown}");
    assert!(project.json("inspect", 2)["error"]["message"].to_string().contains("not trusted"));
}

#[test]
fn listing_plugins_reads_no_variable_of_an_untrusted_file() {
    let mut project = Project::configured(&json!({"plugins": {"folders": ["${PLACE}"]}}));
    project.variables.push(("PLACE", "private-place"));
    assert!(!format!("{:?}", project.run("plugins")).contains("private-place"));
    project.json("trust", 0);
    assert!(format!("{:?}", project.run("plugins")).contains("private-place"));
}
