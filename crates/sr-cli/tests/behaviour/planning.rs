//! `plan` and `run`.

use serde_json::json;
use sr_demo::{Mock, Reply};

use crate::project::Project;

fn shop() -> (Mock, Project) {
    let shop = sr_demo::shop().unwrap();
    let project =
        Project::configured(&json!({"sources": {"shop": {"url": shop.url("/openapi.json")}}}));
    (shop, project)
}

#[test]
fn plan_sends_nothing_and_run_returns_what_was_asked_for() {
    let (shop, project) = shop();
    let shown = project.run("plan total of order 7 --unit EUR").stdout;
    assert!(shown.starts_with("1. shop.getOrder id=7") && shown.contains("unit EUR"), "{shown}");
    assert_eq!(project.json("plan book me a flight to Paris", 0)["calls"], json!([]));
    for (line, code) in [
        ("run book me a flight to Paris", "unknown_route"),
        ("run total of order 7 --unit USD", "unknown_route"),
        ("run add a note to order 7 --allow *", "invalid_arguments"),
    ] {
        assert_eq!(project.json(line, 1)["error"]["code"], code, "{line}");
    }
    let denied = project.json("run add a note to order 7 text=Hi", 1);
    assert_eq!(denied["results"][0]["error"]["code"], "policy_denied");
    assert!(shop.requests_to("/v1/*").is_empty());

    let ran = project.json("run email of the customer of order 7", 0);
    let data = ran["results"][0]["data"].as_object().unwrap();
    assert_eq!(Vec::from_iter(data.keys()), ["customer.email", "id", "customer.id"]);
    project.json("run add a note to order 7 text=42 --allow shop.addNote", 0);
    assert_eq!(shop.requests_to("POST /v1/*")[0].json(), Some(json!({"text": "42"})));
}

#[test]
fn a_saved_plan_runs_until_its_contract_changes() {
    let (shop, project) = shop();
    project.write("plan.json", project.json("plan status of order 7", 0).to_string());
    assert_eq!(project.json("run --plan plan.json", 0)["results"][0]["data"]["id"], 7);
    project.write("shop.json", sr_demo::SHOP_OPENAPI.replace("Get an order", "Ship an order"));
    let changed = format!("run --plan plan.json --source shop.json --base-url {}", shop.url("/v1"));
    assert_eq!(project.json(&changed, 1)["error"]["code"], "stale_contract");
    assert_eq!(shop.requests_to("/v1/*").len(), 1);
}

#[test]
fn a_server_can_give_the_embeddings() {
    let server = Mock::serving(|request| {
        let texts = request.json().unwrap()["input"].as_array().unwrap().clone();
        let data = texts.iter().map(|text| {
            let is_buyer =
                ["shopper", "contact"].iter().any(|word| text.to_string().contains(word));
            json!({"embedding": [f32::from(is_buyer), f32::from(!is_buyer)]})
        });
        Reply::json(json!({"data": Vec::from_iter(data)}))
    })
    .unwrap();
    let search = json!({"embedding_server": {"url": server.url("/v1"), "name": "tiny"}});
    let project =
        Project::configured(&json!({"sources": {"shop": {"file": "shop.json"}}, "search": search}));
    project.write("shop.json", sr_demo::SHOP_OPENAPI);
    assert_eq!(project.json("search shopper", 0)["hits"][0]["route"], "shop.getCustomer");
}
