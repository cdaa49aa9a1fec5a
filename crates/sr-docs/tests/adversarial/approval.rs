use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_docs::{Approval, Proposal};
use sr_model::ErrorCode;
use sr_runtime::Call;

use crate::support::*;

const PAGE: &str = "GET /a GET /b GET /c GET /d";

fn approving(routes: &[&str]) -> Result<Value, ErrorCode> {
    let endpoints = routes.iter().map(|route| endpoint(route, route)).collect();
    propose(PAGE, endpoints).approve(&approval().with_writes()).map_err(|error| error.code())
}

#[test]
fn four_items_in_five_must_be_grounded() {
    let document = approving(&["GET /a", "GET /b", "GET /c", "GET /d", "GET /x"]).unwrap();
    assert_eq!(document["paths"].as_object().unwrap().len(), 4);
    for routes in [&["GET /a", "GET /b", "GET /c", "GET /x"][..], &[]] {
        assert_eq!(approving(routes), Err(ErrorCode::InvalidDocument));
    }
}

#[test]
fn repeats_do_not_raise_the_share() {
    let padded = ["GET /a", "get /a", "GET /a", "GET /a", "GET /a", "GET /x"];
    assert_eq!(approving(&padded), Err(ErrorCode::InvalidDocument));
}

#[test]
fn the_items_of_an_invented_endpoint_count_against_the_draft() {
    let mut invented = endpoint("GET /x", "GET /x");
    invented["fields"] = json!(["a", "b"].map(|name| json!({"name": name, "quote": PAGE})));
    let grounding = propose(PAGE, json!([endpoint("GET /a", "GET /a"), invented])).grounding();
    assert_eq!((grounding.grounded, grounding.items), (1, 4));
}

#[test]
fn writes_need_consent_of_their_own() {
    assert_eq!(orders().approve(&approval()).unwrap_err().code(), ErrorCode::ApprovalRequired);
    let reads = orders().approve(&approval().without_writes()).unwrap();
    assert!(reads["paths"].as_object().unwrap().keys().eq(["/orders", "/orders/{id}"]));
}

#[tokio::test]
async fn policy_still_applies_and_a_dropped_credential_cannot_be_given() {
    let shop = Mock::serving(|_| Reply::status(200)).unwrap();
    let document = orders().approve(&approval().with_writes()).unwrap();
    let router = importing(&document, &shop.url("/"), Vec::new()).await;
    let note = Call::new("s.post_orders_id_notes").arg("id", "7").arg("text", "Hi");
    assert_eq!(router.call(note).await.unwrap_err().code(), ErrorCode::PolicyDenied);
    let keyed = Call::new("s.get_orders").arg("api_key", "stolen");
    assert_eq!(router.call(keyed).await.unwrap_err().code(), ErrorCode::InvalidArguments);
    assert!(shop.requests().is_empty());
}

#[test]
fn a_saved_proposal_carries_no_verdict_and_is_no_source() {
    let mut claimed = saved();
    claimed["approved"] = true.into();
    assert_eq!(Proposal::from_json(&claimed).unwrap_err().code(), ErrorCode::InvalidDocument);

    let mut edited = saved();
    edited["draft"]["endpoints"][0]["path"] = "/admin".into();
    let refusal = Proposal::from_json(&edited).unwrap().approve(&approval().with_writes());
    assert_eq!(refusal.unwrap_err().code(), ErrorCode::InvalidDocument);
    assert!(!sr_http::Protocol::recognises(&sr_openapi::OpenApi::default(), &saved()));
}

#[test]
fn a_credential_in_the_base_url_stays_out_of_the_document() {
    let approval = Approval::new("http://localhost:1/?key=canary".parse().unwrap());
    let document = orders().approve(&approval.without_writes()).unwrap();
    assert!(!document.to_string().contains("canary"));
}
