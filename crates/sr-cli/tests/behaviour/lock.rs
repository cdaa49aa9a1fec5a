use serde_json::{Value, json};

use crate::project::Project;

fn synced() -> (Project, Value) {
    let project = Project::configured(&json!({"sources": {"shop": {"file": "shop.json"}}}));
    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    project.json("sync", 0);
    (project, serde_json::from_str(sr_demo::SHOP_OPENAPI).unwrap())
}

#[test]
fn the_lock_does_not_depend_on_how_the_document_is_laid_out() {
    let (project, mut document) = synced();
    let first = project.read("schemarouter.lock");
    document.sort_all_objects();
    project.write("shop.json", document.to_string());
    assert_eq!(project.json("diff", 0)["sources"], json!([]));
    project.json("sync", 0);
    assert_eq!(project.read("schemarouter.lock"), first);
}

#[test]
fn a_new_write_waits_for_an_accept_that_quotes_it() {
    let (project, mut document) = synced();
    document["paths"]["/wipe"] =
        json!({"post": {"operationId": "wipe", "responses": {"204": {"description": ""}}}});
    project.write("shop.json", document.to_string());

    let change = &project.json("diff", 1)["sources"][0];
    assert_eq!((&change["severity"], &change["pending"]), (&json!("security"), &json!(true)));
    project.json("sync", 1);
    let wrong = project.json(&format!("accept shop {}", "0".repeat(64)), 1);
    assert_eq!(wrong["error"]["code"], "stale_contract");
    let refused = project.run("describe shop.wipe");
    assert!(refused.status == 1 && refused.stderr.contains("schemarouter diff"), "{refused:?}");

    project.json(&format!("accept shop {}", change["candidate"].as_str().unwrap()), 0);
    project.json("describe shop.wipe", 0);
    assert_eq!(project.json("diff", 0)["sources"], json!([]));
}

#[test]
fn an_edited_lock_is_refused() {
    let (project, _) = synced();
    project.write(
        "schemarouter.lock",
        project.read("schemarouter.lock").replace("destructive", "read_only"),
    );
    assert_eq!(project.json("call shop.deleteOrder id=7", 2)["error"]["code"], "invalid_config");
}

#[test]
fn the_version_1_sample_opens_whole() {
    let (project, _) = synced();
    let sample = include_str!("../../../../fixtures/lock/v1.lock");
    project.write("schemarouter.lock", sample.replace('\n', "\r\n"));
    project.write(
        "shop.json",
        r#"{"openapi": "3.1.0", "info": {"title": "Gone", "version": "2"}, "paths": {}}"#,
    );
    let locked: Value = serde_json::from_str(sample).unwrap();
    assert_eq!(
        project.json("inspect", 0)["tools"][0]["fingerprint"],
        locked["sources"]["shop"]["fingerprint"]
    );
}
