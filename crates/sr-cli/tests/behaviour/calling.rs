use serde_json::json;
use sr_demo::Mock;

use crate::project::Project;

fn shop() -> (Mock, Project) {
    let shop = sr_demo::shop().unwrap();
    let project = Project::configured(&json!({
        "sources": {"shop": {"url": shop.url("/openapi.json")}},
        "policy": [{"ask": "shop.*", "effects": ["destructive"]}],
    }));
    (shop, project)
}

#[test]
fn pairs_are_typed_by_the_schema_and_fields_are_selected() {
    let (shop, project) = shop();
    assert_eq!(
        project.json("call shop.getOrder id=7 --fields id,customer.id", 0)["data"],
        json!({"id": 7, "customer.id": 1})
    );
    project.json("call shop.addNote id=7 text=42 --allow shop.addNote", 0);
    assert_eq!(shop.requests_to("POST /v1/*")[0].json(), Some(json!({"text": "42"})));
}

#[test]
fn arguments_come_from_a_file_or_stdin_as_windows_saves_them() {
    let (_shop, project) = shop();
    let saved = "\u{feff}{\r\n  \"id\": 8\r\n}\r\n";
    project.write("args.json", saved);
    assert_eq!(project.json("call shop.getOrder --args @args.json", 0)["data"]["id"], 8);
    assert_eq!(
        project.pipe("call shop.getOrder --args @- --fields id", saved).stdout,
        "{\n  \"id\": 8\n}\n"
    );
}

#[test]
fn refusals_and_dry_runs_send_nothing() {
    let (shop, project) = shop();
    for (line, code) in [
        ("call shop.addNote id=7 text=hi", "policy_denied"),
        ("call shop.deleteOrder id=7", "approval_required"),
        ("call shop.getOrder id=7 id=8", "invalid_arguments"),
        (r#"call shop.getOrder --args {"id":7,"id":8}"#, "invalid_arguments"),
        (r#"call shop.getOrder --args {"id":18446744073709551616}"#, "invalid_arguments"),
        ("call shop.getOrder --args [7]", "invalid_arguments"),
        ("call shop.getOrdr", "unknown_route"),
    ] {
        assert_eq!(project.json(line, 1)["error"]["code"], code, "{line}");
    }
    assert_eq!(
        project.json("call shop.deleteOrder id=7 --dry-run", 0)["request"]["url"],
        shop.url("/v1/orders/7")
    );
    assert_eq!(project.json("explain shop.deleteOrder id=7", 0)["verdict"], "ask");
    assert!(shop.requests_to("/v1/*").is_empty());
}
