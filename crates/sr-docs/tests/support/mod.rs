//! Pages and drafts, shared by both suites.
#![allow(dead_code, reason = "each suite uses a part")]

use serde_json::{Value, json};
use sr_docs::{Approval, Page, Proposal, Reason};
use sr_model::Result;
use sr_openapi::Source;
use sr_runtime::{Policy, Router, Rule};

pub(crate) const ORDERS: &str = include_str!("../../../../fixtures/proposals/orders.html");

pub(crate) fn saved() -> Value {
    include_str!("../../../../fixtures/proposals/orders.proposal.json").parse().unwrap()
}

pub(crate) fn orders() -> Proposal {
    Proposal::from_json(&saved()).unwrap()
}

pub(crate) fn approval() -> Approval {
    Approval::new("http://localhost:1/v1".parse().unwrap())
}

pub(crate) fn propose(text: &str, endpoints: Value) -> Proposal {
    let page = Page::from_text("page", text).unwrap();
    Proposal::ground(page, json!({"endpoints": endpoints})).unwrap()
}

/// An endpoint such as `GET /a`.
pub(crate) fn endpoint(route: &str, quote: &str) -> Value {
    let (method, path) = route.split_once(' ').unwrap();
    json!({"method": method, "path": path, "quote": quote})
}

pub(crate) fn reasons(proposal: &Proposal) -> Vec<Reason> {
    proposal.rejected().iter().map(|rejection| rejection.reason).collect()
}

/// Why a parameter of `POST /a` is left out, if it is.
pub(crate) fn fate_of_parameter(
    text: &str,
    place: &str,
    name: &str,
    quote: &str,
) -> Option<Reason> {
    let mut drafted = endpoint("POST /a", "POST /a");
    drafted["parameters"] = json!([{"name": name, "in": place, "quote": quote}]);
    reasons(&propose(&format!("POST /a\n{text}"), json!([drafted]))).pop()
}

pub(crate) async fn fetch(source: Source) -> Result<Page> {
    Page::fetch(source.settings()).await
}

/// A router that has imported `document` from a file, as the source `s`.
pub(crate) async fn importing(document: &Value, base_url: &str, rules: Vec<Rule>) -> Router {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, document.to_string()).unwrap();
    let router = Router::builder().policy(Policy::new(rules).unwrap()).build().unwrap();
    router.add(Source::file("s", file.path()).base_url(base_url)).await.unwrap();
    router
}
