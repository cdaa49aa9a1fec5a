//! What a contract shows beyond its words.

use serde_json::{Value, json};
use sr_model::{EndpointSpec, Location, ParameterSpec, ToolDraft, ToolSpec};
use sr_search::{Index, WordLists};

use crate::support::{http, index, names, search, shop};

fn with_body(mut endpoint: EndpointSpec, body: Value) -> EndpointSpec {
    endpoint.parameters.push(ParameterSpec::new("body", Location::Body, body));
    endpoint
}

fn library(name: &str) -> ToolDraft {
    let loan = json!({"properties": {"loan": {"properties": {
        "urgency": {"enum": ["low", "high"]}, "phase": {"enum": ["running", "archived"]},
    }}}});
    let mut draft = ToolDraft::new(name, "openapi");
    draft.endpoints = vec![
        http("watchLoans", "GET /v1/watch/loans", "List changes of loans"),
        http("adminLoans", "GET /v1/admin/loans", "List loans"),
        http("listLoans", "GET /v1/loans", "List loans"),
        http("listOwn", "GET /v1/me/loans", "List loans"),
        http("createLoan", "POST /v1/loans", "Create a loan"),
        http("getLoan", "GET /v1/loans/{id}", "Get a loan"),
        http("editRemark", "PATCH /v1/loans/{id}/remarks/{remark}", "Edit a remark on a loan"),
        with_body(http("editLoan", "PATCH /v1/loans/{id}", "Edit a loan"), loan),
        http("deleteLoan", "DELETE /v1/loans/{id}", "Delete a loan"),
        http("deleteRemark", "DELETE /v1/loans/{id}/remarks/{remark}", "Delete a remark"),
        http("listWishes", "GET /v1/wishes", "List purchase suggestions"),
        http("createWish", "POST /v1/wishes", "Create a purchase suggestion"),
        http("getReader", "GET /v1/readers/{id}", "Get a reader"),
        http("getSelf", "GET /v1/reader", "Get the authenticated user"),
        http("logout", "POST /v1/readers/{id}/logout", "End all sessions"),
        http("listShelves", "GET /v1/shelves", "List shelves"),
    ];
    draft
}

#[test]
fn everyday_requests_find_the_plain_operation() {
    let index = index([library("books")]);
    for (request, expected, why) in [
        ("archive loan 5", "editLoan", "a value that can be written"),
        ("change urgency to high", "editLoan", "a member that can be written"),
        ("list loans", "listLoans", "the central route"),
        ("list loans as admin", "adminLoans", "a marginal route that is asked for"),
        ("create a PS", "createWish", "an abbreviation that the headlines spell out"),
        ("who am I", "getSelf", "the caller"),
        ("list my loans", "listOwn", "the caller's own"),
        ("show loan SHELF-12", "getLoan", "an identifier is a value"),
        ("remove a remark from a loan", "deleteRemark", "the object, and not the place"),
        ("log the reader out", "logout", "a verb and its particle"),
    ] {
        assert_eq!(names(&search(&index, request)).first(), Some(&expected), "{request}: {why}");
    }
}

#[test]
fn a_source_that_the_request_names_comes_first() {
    let index = index([library("alma"), library("koha"), shop()]);
    for (request, expected) in [
        ("koha list loans", "koha.listLoans"),
        ("list loans in Alma", "alma.listLoans"),
        ("list the orders of koha", "shop.listOrders"),
    ] {
        let found = search(&index, request);
        let is_served_there = !expected.starts_with("shop");
        let place = found.hits.iter().position(|hit| hit.route == expected);
        assert!(if is_served_there { place == Some(0) } else { place.is_some() }, "{request}");
    }
}

#[test]
fn a_source_may_be_named_after_its_subject() {
    assert_eq!(names(&search(&index([library("shelves")]), "list shelves"))[0], "listShelves");
}

#[test]
fn word_lists_can_be_extended_and_replaced() {
    let first = |words: WordLists, request| {
        let mut index = Index::with_words(words);
        index.insert(ToolSpec::new(shop()).unwrap().into());
        search(&index, request).hits.first().map(|hit| hit.name.clone())
    };
    let changed = |changes| serde_json::from_value::<WordLists>(changes);
    let extended = json!({"extend": {"synonyms": ["Rechnung, invoice"], "delete": ["storniere"]}});
    let extended = changed(extended).unwrap();
    assert_eq!(first(WordLists::default(), "rechnung"), None);
    assert_eq!(first(extended.clone(), "rechnung").unwrap(), "getInvoice");
    assert_eq!(first(extended.clone(), "storniere order").unwrap(), "deleteOrder");
    assert_eq!(first(extended, "bill").unwrap(), "getInvoice");
    assert_eq!(first(changed(json!({"replace": {"synonyms": []}})).unwrap(), "bill"), None);
    // A contract is read with the lists too.
    let same = WordLists::default().extend("same", ["beleg invoice"]).unwrap();
    assert_eq!(first(same, "beleg").unwrap(), "getInvoice");

    let error = changed(json!({"extend": {"synonims": []}})).unwrap_err().to_string();
    assert!(error.contains("synonims") && error.contains("synonyms"), "{error}");
}
