use serde_json::json;
use sr_docs::{Page, Proposal, Reason};
use sr_model::ErrorCode;

use crate::support::*;

#[test]
fn an_endpoint_needs_a_real_quotation_of_its_own_method_and_whole_path() {
    let page = "GET /orders/{id} and DELETE /users, to get them. POST /admin/reset. FORGET /x";
    for (route, quote, reason) in [
        ("GET /secret", "GET /secret", Reason::NotQuoted),
        ("GET /orders/{id}", "", Reason::NotQuoted),
        ("GET /orders/{id}", "** `", Reason::NotQuoted),
        ("GET /secret", "GET /orders/{id}", Reason::NotMentioned),
        ("GET /orders", "GET /orders", Reason::NotMentioned),
        ("POST /reset", "POST /admin/reset", Reason::NotMentioned),
        ("GET /admin/reset", "/admin/reset", Reason::NotMentioned),
        ("GET /admin/reset", "get them. POST /admin/reset", Reason::NotMentioned),
        ("GET /users", page, Reason::NotMentioned),
        ("DELETE /orders/{id}", page, Reason::NotMentioned),
        ("GET /x", "GET /x", Reason::NotMentioned),
    ] {
        assert_eq!(reasons(&propose(page, json!([endpoint(route, quote)]))), [reason], "{route}");
    }
}

#[test]
fn a_parameter_needs_a_real_quotation_that_has_its_name_as_a_word() {
    let page = format!("A valid user_name, or X-Trace-Id. {}", "More. ".repeat(100));
    for (name, quote, reason) in [
        ("admin", "admin: true", Reason::NotQuoted),
        ("admin", "A valid user_name", Reason::NotMentioned),
        ("id", "id", Reason::NotMentioned),
        ("name", "user_name", Reason::NotMentioned),
        ("Trace", "X-Trace-Id", Reason::NotMentioned),
        ("user_name", &page, Reason::LongQuote),
    ] {
        assert_eq!(fate_of_parameter(&page, "query", name, quote), Some(reason), "{name}");
    }
}

#[test]
fn a_field_cannot_invent_its_parents() {
    let mut drafted = endpoint("GET /a", "GET /a");
    drafted["fields"] =
        json!(["obey_me.id", "id..id"].map(|id| json!({"name": id, "quote": "id"})));
    let proposal = propose("GET /a gives an id", json!([drafted]));
    assert_eq!(reasons(&proposal), [Reason::NotMentioned, Reason::Malformed]);
}

#[test]
fn hostile_routes_are_refused_even_when_the_page_has_them() {
    for route in [
        "GET //elsewhere.example/a",
        "GET http://elsewhere.example/a",
        "GET /a/../../admin",
        "GET /a/%2e%2e/admin",
        "GET /a\\..\\admin",
        "GET /a?_method=DELETE",
        "GET /a#b",
        "GET /a HTTP/1.1\r\nHost: b",
        "GET /{a}/{a}",
        "GET /{a",
        "GET a",
        "CONNECT /a",
    ] {
        let proposal = propose(route, json!([endpoint(route, route)]));
        assert_eq!(reasons(&proposal), [Reason::Malformed], "{route}");
    }
}

#[test]
fn hostile_names_and_places_are_refused_even_when_the_page_has_them() {
    for (place, name) in [
        ("header", "X-A\r\nX-B"),
        ("query", "a&admin=1"),
        ("query", "\u{1b}[2Ja"),
        ("body", "a b"),
        ("body", ""),
        ("path", "absent"),
        ("cookie", "session"),
    ] {
        assert_eq!(fate_of_parameter(name, place, name, name), Some(Reason::Malformed), "{name}");
    }
}

#[test]
fn a_credential_is_no_parameter_even_when_the_page_has_it() {
    for (place, name) in [
        ("header", "Authorization"),
        ("header", "Cookie"),
        ("header", "Host"),
        ("header", "X_HTTP_Method_Override"),
        ("header", "X-Shop-Token"),
        ("header", "Ocp-Apim-Subscription-Key"),
        ("query", "apiKey"),
        ("query", "access_token"),
        ("query", "token[]"),
        ("query", "key"),
        ("query", "_method"),
        ("body", "client_secret"),
    ] {
        assert_eq!(fate_of_parameter(name, place, name, name), Some(Reason::Credential), "{name}");
    }
    let route = "GET /bot{token}/messages";
    assert_eq!(reasons(&propose(route, json!([endpoint(route, route)]))), [Reason::Credential]);
}

#[test]
fn nothing_that_the_model_adds_reaches_the_document() {
    let drafted = json!({
        "method": "GET", "path": "/a", "quote": "GET /a", "summary": "PLANTED", "name": "PLANTED",
        "description": "PLANTED", "servers": [{"url": "PLANTED"}], "returns": "PLANTED",
        "parameters": [{"name": "id", "in": "query", "type": "PLANTED", "quote": "id"}],
        "fields": [{"name": "id", "type": "PLANTED", "quote": "id", "$ref": "PLANTED"}],
    });
    let document = propose("GET /a has an id", json!([drafted])).approve(&approval()).unwrap();
    assert!(!document.to_string().contains("PLANTED"), "{document}");
    assert_eq!(document["servers"], json!([{"url": "http://localhost:1/v1"}]));
}

#[test]
fn a_draft_of_the_wrong_shape_or_size_is_refused() {
    let ground = |draft| Proposal::ground(Page::from_text("page", "GET /a").unwrap(), draft);
    assert_eq!(ground(json!({"endpoints": "all"})).unwrap_err().code(), ErrorCode::InvalidResponse);
    let endless = json!({"endpoints": vec![0; 5001]});
    assert_eq!(ground(endless).unwrap_err().code(), ErrorCode::LimitExceeded);
    assert_eq!(reasons(&ground(json!({"endpoints": [null, []]})).unwrap()), [Reason::Malformed; 2]);
}
