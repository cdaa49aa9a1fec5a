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

#[test]
fn files_go_up_and_down_and_pages_are_joined() {
    let upstream = Mock::serving(|request| match (request.path(), request.query("page")) {
        ("/echo", _) => sr_demo::Reply::bytes("application/pdf", request.body.clone()),
        (_, None) => sr_demo::Reply::json(json!([1])).header("Link", "</list?page=2>; rel=next"),
        (_, Some(_)) => sr_demo::Reply::json(json!([2])),
    });
    let upstream = upstream.unwrap();
    let query = |name, kind| json!([{"name": name, "in": "query", "schema": {"type": kind}}]);
    let body = json!({"content": {"application/pdf": {}}});
    let document = json!({"openapi": "3.0.3", "paths": {
        "/echo": {"post": {"operationId": "echo", "parameters": query("to", "string"), "requestBody": body}},
        "/list": {"get": {"operationId": "list", "parameters": query("page", "integer")}},
    }});
    let project = Project::configured(&json!({
        "sources": {"s": {"file": "api.json", "base_url": upstream.url("")}},
        "policy": [{"allow": "*"}],
    }));
    project.write("api.json", document.to_string());
    project.write("a.pdf", b"%PDF\xff");

    project.json("call s.echo to=@ann body=@a.pdf --output b.pdf", 0);
    assert_eq!(std::fs::read(project.path("b.pdf")).unwrap(), b"%PDF\xff");
    assert_eq!(upstream.take_requests()[0].query("to").unwrap(), "@ann");
    project.json("call s.echo body=@missing.pdf", 1);
    project.json("call s.echo body=@a.pdf --output missing/b.pdf", 2);
    assert!(upstream.requests().is_empty());

    let all = project.json("call s.list --all-pages", 0);
    assert_eq!(all["data"], json!([1, 2]));
    assert_eq!(all["paging"], json!({"pages": 2, "complete": true}));
}
