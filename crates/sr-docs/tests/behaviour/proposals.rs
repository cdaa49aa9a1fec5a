use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_docs::{Page, Proposal, Reason};
use sr_model::Result;
use sr_ports::BoxFuture;
use sr_ports::models::{ChatModel, ChatRequest};
use sr_runtime::{Call, Rule};

use crate::support::*;

struct Recorded;

impl ChatModel for Recorded {
    fn complete<'a>(&'a self, request: &'a ChatRequest) -> BoxFuture<'a, Result<Value>> {
        assert_eq!(request.input, orders().page().text());
        Box::pin(async { Ok(saved()["draft"].take()) })
    }
}

#[tokio::test]
async fn a_draft_is_grounded_and_saved_in_the_form_of_version_1() {
    let page = Page::from_html("orders.html", ORDERS).unwrap();
    let proposal = Proposal::draft(page, &Recorded).await.unwrap();
    assert_eq!(proposal.grounding().to_string(), "10 of 11 items are grounded (90%)");
    assert_eq!(reasons(&proposal), [Reason::Credential, Reason::NotQuoted]);
    assert_eq!(proposal.to_json(), saved());
}

#[tokio::test]
async fn an_approved_proposal_imports_cleanly_and_calls() {
    let order = json!({"id": 7, "status": null, "lines": [{"sku": "A", "count": 2}]});
    let shop = Mock::start().unwrap();
    shop.on("GET /v1/orders", Reply::json(json!([order])));
    shop.on("GET /v1/orders/7", Reply::json(order));
    shop.on("POST /v1/orders/7/notes", Reply::status(201));
    let document = orders().approve(&approval().with_writes()).unwrap();
    let router = importing(&document, &shop.url("/v1"), vec![Rule::allow("s.post_*")]).await;
    assert_eq!(router.inspect(None).unwrap().tools[0].findings, []);
    assert_eq!(router.search("status of an order", 1).hits[0].route, "s.get_orders_id");

    let list = Call::new("s.get_orders").arg("ids", [7, 8]).fields(["id"]);
    assert_eq!(router.call(list).await.unwrap().data, json!([{"id": 7}]));
    let get = Call::new("s.get_orders_id").arg("id", 7).fields(["status", "lines[].sku"]);
    let selected = json!({"status": null, "lines": [{"sku": "A"}]});
    assert_eq!(router.call(get).await.unwrap().data, selected);
    router
        .call(Call::new("s.post_orders_id_notes").arg("id", "7").arg("text", "Hi"))
        .await
        .unwrap();

    let sent = shop.requests();
    assert_eq!(sent[0].target, "/v1/orders?ids=7&ids=8");
    assert_eq!(sent[2].json(), Some(json!({"text": "Hi"})));
}

#[test]
fn routes_are_recognised_as_pages_write_them() {
    for (route, text) in [
        ("GET /a/{id}", "**GET** `/a/{{id}}`"),
        ("GET /a/{id}", "get /a/<int:id>"),
        ("GET /a/:id", "GET /a/{id}?expand=true HTTP/1.1"),
        ("GET /v1/a.json", "curl --request GET \"https://api.example:8443/v1/a.json\""),
        ("GET /a", "GET {base_url}/a"),
        ("PUT /a", "PUT/PATCH /a"),
        ("PUT /a", "PUT, PATCH /a"),
        ("POST /a/{id}:undo", "POST /a/{id}:undo"),
        ("DELETE /a", "URL: /a Method: DELETE"),
        ("POST /a", "주문은 POST /a로 보냅니다"),
    ] {
        assert_eq!(reasons(&propose(text, json!([endpoint(route, text)]))), [], "{text}");
    }
}

#[test]
fn ordinary_parameters_are_kept() {
    for (place, name, text) in [
        ("query", "page_token", "page_token: from the last page"),
        ("query", "filter[status]", "?filter[status]=open"),
        ("query", "$top", "$top=5"),
        ("query", "id", "id는 주문 번호입니다"),
        ("header", "Idempotency-Key", "Idempotency-Key: any text"),
        ("body", "key", r#"{"key": "colour"}"#),
    ] {
        assert_eq!(fate_of_parameter(text, place, name, text), None, "{name}");
    }
}

#[test]
fn routes_that_read_alike_get_names_of_their_own() {
    let endpoints = ["GET /a/b", "GET /a-b"].map(|route| endpoint(route, route));
    let document = propose("GET /a/b GET /a-b", json!(endpoints)).approve(&approval()).unwrap();
    let names = ["/a/b", "/a-b"].map(|path| &document["paths"][path]["get"]["operationId"]);
    assert_eq!(names, ["get_a_b", "get_a_b_2"]);
}
