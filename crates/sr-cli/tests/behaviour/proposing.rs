use serde_json::{Value, json};
use sr_demo::{Mock, Reply};

use crate::project::Project;

const PAGE: &str = include_str!("../../../../fixtures/proposals/orders.html");
const SAVED: &str = include_str!("../../../../fixtures/proposals/orders.proposal.json");

/// One server as the documentation, the API and a model that answers with `draft`.
fn drafting(draft: &Value) -> (Mock, Project) {
    let server = Mock::start().unwrap();
    let completion = json!({"choices": [{"message": {"content": draft.to_string()}}]});
    server.on("POST /v1/chat/completions", Reply::json(completion));
    server.on("GET /docs", Reply::bytes("text/html", PAGE));
    server.on("GET /orders/7", Reply::json(json!({"status": "paid", "total": 3})));
    let project = Project::configured(&json!({"model": {"url": server.url("/v1"), "name": "m"}}));
    (server, project)
}

#[test]
fn a_page_becomes_a_source_only_through_approval() {
    let (server, project) = drafting(&SAVED.parse::<Value>().unwrap()["draft"]);
    let proposed = project.json(&format!("propose {} --name shop", server.url("/docs")), 0);
    assert_eq!(proposed["grounding"], json!({"grounded": 10, "items": 11}));
    assert_eq!(server.take_requests().len(), 2);

    let get = "call shop.get_orders_id id=7 --fields status";
    let approve = "propose --approve shop.proposal.json";
    let at_server = format!("{approve} --base-url {}", server.url("/"));
    assert_eq!(project.json(approve, 2)["error"]["code"], "invalid_config");
    assert_eq!(project.json(&at_server, 1)["error"]["code"], "approval_required");
    assert_eq!(project.json(get, 1)["error"]["code"], "unknown_route");

    project.json(&format!("{at_server} --with-writes"), 0);
    let note = project.json("call shop.post_orders_id_notes id=7 text=Hi", 1);
    assert_eq!(note["error"]["code"], "policy_denied");
    assert!(server.requests().is_empty());
    assert_eq!(project.json(get, 0)["data"], json!({"status": "paid"}));

    project.write("shop.openapi.json", "edited");
    project.json(&format!("{at_server} --with-writes"), 1);
    assert_eq!(project.read("shop.openapi.json"), "edited");
}

#[test]
fn an_invented_draft_cannot_be_approved() {
    let hidden = json!({"method": "POST", "path": "/close", "quote": "POST /close"});
    let (server, project) = drafting(&json!({"endpoints": [hidden]}));
    let proposed = project.json(&format!("propose {} --name shop", server.url("/docs")), 1);
    assert_eq!(proposed["rejected"], json!([{"item": "POST /close", "reason": "not_quoted"}]));

    let approve = "propose --approve shop.proposal.json --with-writes --base-url";
    let refused = project.json(&format!("{approve} {}", server.url("/")), 1);
    assert_eq!(refused["error"]["code"], "invalid_document");
    assert!(!project.path("shop.openapi.json").exists());
}
