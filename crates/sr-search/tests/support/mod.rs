//! A small shop, and a model that needs no weights.

use std::sync::{Arc, Mutex};

use futures::future::BoxFuture;
use serde_json::json;
use sr_model::{
    Effect, EndpointSpec, HttpRoute, Location, OutputSpec, ParameterSpec, Result, Schema,
    ToolDraft, ToolSpec,
};
use sr_ports::models::{Embedder, TextRole};
use sr_search::{Index, Query, SearchResults};

/// An HTTP endpoint, with a required parameter for each variable of its path.
pub(crate) fn http(name: &str, request_line: &str, summary: &str) -> EndpointSpec {
    let (method, path) = request_line.split_once(' ').unwrap();
    let effect = match method {
        "GET" => Effect::ReadOnly,
        "DELETE" => Effect::Destructive,
        _ => Effect::Mutating,
    };
    let mut endpoint = EndpointSpec::new(name, effect);
    endpoint.summary = summary.to_owned();
    endpoint.http = Some(HttpRoute::new(method, path));
    for variable in path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}')) {
        endpoint
            .parameters
            .push(ParameterSpec::new(variable, Location::Path, json!({})).required());
    }
    endpoint
}

pub(crate) fn shop() -> ToolDraft {
    let mut customer = http("getCustomer", "GET /customers/{id}", "Get a customer");
    customer.outputs.push(OutputSpec::new(Schema::reference("Customer")));
    let mut orders = http("listOrders", "GET /orders", "List orders");
    orders.parameters.push(ParameterSpec::new("tenant", Location::Query, json!({})));
    let mut finder = http("searchProducts", "GET /search/products", "Search by title");
    finder.parameters.push(ParameterSpec::new("q", Location::Query, json!({})).required());

    let mut draft = ToolDraft::new("shop", "openapi");
    draft.endpoints = vec![
        http("listOrderNotes", "GET /orders/{id}/notes", "List the notes of an order"),
        orders,
        http("createOrder", "POST /orders", "Create an order"),
        http("updateOrder", "PATCH /orders/{id}", "Update an order"),
        http("deleteOrder", "DELETE /orders/{id}", "Delete an order"),
        customer,
        finder,
        http("listRatings", "GET /ratings/{product_id}/all", "List ratings"),
        http("getInvoice", "GET /invoices/{id}", "Download an invoice"),
        http("getProfile", "GET /me", "The signed-in account"),
    ];
    let contact = json!({"properties": {"postcode": {}, "ssn": {}}});
    let members =
        json!({"birthday": {}, "contact": contact, "referrer": *Schema::reference("Customer")});
    draft.definitions.insert("Customer", json!({"properties": members}));
    draft
}

pub(crate) fn index(drafts: impl IntoIterator<Item = ToolDraft>) -> Index {
    drafts.into_iter().map(|draft| ToolSpec::new(draft).unwrap().into()).collect()
}

pub(crate) fn names(found: &SearchResults) -> Vec<&str> {
    found.hits.iter().map(|hit| hit.name.as_str()).collect()
}

pub(crate) fn search(index: &Index, text: &str) -> SearchResults {
    index.search(&Query::new(text))
}

/// Gives each group of words its own dimension, and keeps the texts that it was given.
#[derive(Default)]
pub(crate) struct Topics {
    pub(crate) seen: Mutex<Vec<String>>,
}

impl Topics {
    pub(crate) fn new() -> Arc<Self> {
        Arc::default()
    }

    fn vector(text: &str) -> Vec<f32> {
        const GROUPS: [&[&str]; 4] = [
            &["invoice", "receipt", "청구서"],
            &["customer", "buyer"],
            &["order"],
            &["rating", "stars"],
        ];
        let text = text.to_lowercase();
        let mut topics = GROUPS.map(|words| words.iter().any(|word| text.contains(word))).to_vec();
        // Texts about none of these point every which way, as they do for a real model.
        let none = !topics.contains(&true);
        let direction = text.bytes().fold(0, |hash, byte| (hash * 31 + usize::from(byte)) % 251);
        topics.extend((0..251).map(|axis| none && axis == direction));
        topics.into_iter().map(f32::from).collect()
    }
}

impl Embedder for Topics {
    fn embed<'a>(
        &'a self,
        texts: &'a [String],
        _: TextRole,
    ) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        self.seen.lock().unwrap().extend_from_slice(texts);
        Box::pin(async { Ok(texts.iter().map(|text| Self::vector(text)).collect()) })
    }
}
