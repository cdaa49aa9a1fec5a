use serde_json::json;
use sr_model::{Effect, EndpointSpec, FieldAmendment, ToolDraft, ToolSpec};
use sr_search::Query;

use crate::support::{http, index, names, search, shop};

fn described(tool: &str, endpoints: &[(&str, &str)]) -> ToolDraft {
    let mut draft = ToolDraft::new(tool, "mcp");
    for (name, description) in endpoints {
        let mut endpoint = EndpointSpec::new(*name, Effect::Unclassified);
        endpoint.description = (*description).to_owned();
        draft.endpoints.push(endpoint);
    }
    draft
}

#[test]
fn every_endpoint_of_a_large_tool_is_found_once() {
    let all: Vec<_> = (0..301).map(|number| format!("job{number}")).collect();
    let endpoints: Vec<_> = all.iter().map(|name| (name.as_str(), "Runs a job")).collect();
    let index = index([described("jobs", &endpoints), shop()]);
    for name in &all {
        let found = search(&index, &format!("jobs.{name}"));
        assert_eq!(names(&found).iter().rposition(|found| found == name), Some(0), "{name}");
    }
}

#[test]
fn each_part_of_a_contract_is_read() {
    let index = index([shop()]);
    for (request, expected, why) in [
        ("orders", "listOrders", "the shortest name that fits"),
        ("notes on order 7", "listOrderNotes", "the path"),
        ("downloading invoices", "getInvoice", "stems"),
        ("filter by tenant", "listOrders", "a parameter"),
        ("birthday", "getCustomer", "a field"),
        ("postcode", "getCustomer", "a nested field"),
        ("show the client", "getCustomer", "the thesaurus"),
        ("me", "getProfile", "a name that is only grammar"),
        ("place an order", "createOrder", "the verb"),
        ("adjust my order", "updateOrder", "the verb"),
        ("cancel the order", "deleteOrder", "the verb"),
        ("which orders are there?", "listOrders", "a question"),
        ("POST /orders", "createOrder", "the request line"),
        ("shop.listOrderNotes", "listOrderNotes", "the route"),
    ] {
        assert_eq!(names(&search(&index, request)).first(), Some(&expected), "{request}: {why}");
    }
}

#[test]
fn any_script_is_read() {
    let index = index([described(
        "t",
        &[
            ("ko_stock", "상품의 재고를 조회합니다"),
            ("ko_order", "주문을 취소합니다"),
            ("zh", "查询城市的天气预报"),
            ("ja", "カレンダーに予定を追加する"),
            ("ru", "Список заказов клиента"),
            ("fr", "Réserver un café"),
            ("th", "ค้นหาร้านอาหาร"),
        ],
    )]);
    for (request, expected) in [
        ("재고가 얼마나 남았어", "ko_stock"),
        ("주문 취소해줘", "ko_order"),
        ("北京明天天气怎么样", "zh"),
        ("ｶﾚﾝﾀﾞｰ", "ja"),
        ("ЗАКАЗЫ", "ru"),
        ("reserver cafe", "fr"),
        ("อาหาร", "th"),
    ] {
        assert_eq!(names(&search(&index, request)).first(), Some(&expected), "{request}");
    }
    assert!(search(&index, "주문 취소해줘").confident);
    assert!(!search(&index, "파리행 비행기 예약해줘").confident);
}

#[test]
fn every_clause_gets_a_hit() {
    let request = "list the orders and their order notes, then download that invoice";
    let found = index([shop()]).search(&Query::new(request).limit(3));
    for expected in ["listOrders", "listOrderNotes", "getInvoice"] {
        assert!(names(&found).contains(&expected), "{:?}", names(&found));
    }
}

#[test]
fn an_endpoint_brings_along_the_one_that_yields_its_identifier() {
    let found = search(&index([shop()]), "ratings of the Blue Kettle");
    assert_eq!(names(&found), ["listRatings", "searchProducts"]);
}

#[test]
fn a_request_for_something_else_is_not_confident() {
    let index = index([shop()]);
    for served in ["list my orders", "download the invoice of Ada Lovelace", "getProfile"] {
        assert!(search(&index, served).confident, "{served}");
    }
    for unserved in ["book me a flight to Paris", "list the planets by their mass", "", "?!"] {
        assert!(!search(&index, unserved).confident, "{unserved}");
    }
}

#[test]
fn a_hit_is_short_and_has_method_and_path_only_for_http() {
    let long = format!("Adds\ta note {}. More.", "and so on ".repeat(50));
    let index = index([shop(), described("pad", &[("scribble", &long)])]);
    let hit = json!({
        "route": "shop.getInvoice", "name": "getInvoice", "method": "GET", "path": "/invoices/{id}",
        "summary": "Download an invoice", "effect": "read_only", "score": 1.0,
    });
    assert_eq!(json!(search(&index, "invoice")), json!({"hits": [hit], "confident": true}));

    let hit = &search(&index, "scribble").hits[0];
    assert!(hit.summary.starts_with("Adds a note") && hit.summary.chars().count() <= 121);
    assert_eq!((json!(hit).get("method"), json!(hit).get("path")), (None, None));
}

#[test]
fn amendments_are_searched() {
    let mut draft = shop();
    let mut amendment = FieldAmendment::default();
    amendment.aliases.push("turnover".to_owned());
    draft.endpoints[8].fields.insert("total".to_owned(), amendment);
    draft.endpoints[8].aliases.push("Rechnung".to_owned());
    let index = index([draft]);
    for request in ["turnover", "meine Rechnung"] {
        assert_eq!(names(&search(&index, request))[0], "getInvoice");
    }
}

#[test]
fn a_deprecated_twin_comes_second() {
    let mut draft = ToolDraft::new("t", "openapi");
    draft.endpoints = ["old", "young"].map(|name| http(name, "GET /pets", "List pets")).to_vec();
    draft.endpoints[0].deprecated = true;
    assert_eq!(names(&search(&index([draft]), "list pets")), ["young", "old"]);
}

#[test]
fn a_change_reaches_the_next_search_and_no_earlier_clone() {
    let mut index = index([shop()]);
    assert_eq!(names(&search(&index, "invoice")), ["getInvoice"]);
    let before = index.clone();
    index.insert(ToolSpec::new(described("shop", &[("payInvoice", "")])).unwrap().into());
    assert_eq!(names(&search(&index, "invoice")), ["payInvoice"]);
    index.remove("shop");
    assert!(search(&index, "invoice").hits.is_empty());
    assert_eq!(names(&search(&before, "invoice")), ["getInvoice"]);
}

#[test]
fn a_smaller_limit_gives_the_start_of_a_larger_one() {
    let index = index([shop()]);
    let at_most = |limit| index.search(&Query::new("list orders of a customer").limit(limit));
    let all = at_most(usize::MAX);
    assert!(all.hits.len() > 5 && all.hits.is_sorted_by(|a, b| a.score >= b.score));
    for limit in 0..=5 {
        assert_eq!(names(&at_most(limit)), names(&all)[..limit]);
    }
}

#[test]
fn a_number_counts_although_punctuation_follows_it() {
    let index = index([shop()]);
    let scores =
        |request| -> Vec<_> { search(&index, request).hits.iter().map(|hit| hit.score).collect() };
    assert_eq!(scores("status of order 7?"), scores("status of order 7"));
}
