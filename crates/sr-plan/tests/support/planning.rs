//! A catalogue to plan against.

use std::time::Duration;

use futures::{executor::block_on, future::BoxFuture};
use serde_json::{Value, json};
use sr_model::{
    Effect, Endpoint, EndpointSpec, HttpRoute, Location, OutputSpec, ParameterSpec, Result,
    ToolDraft, ToolSpec,
};
use sr_plan::{
    Catalogue, Index, Offer, Plan, PlanRequest, Planner, Query, SearchResults, ToolIndex,
};
use sr_policy::Verdict;
use sr_schema::{Hidden, Validators, input_schema};

const PINNED: [&str; 1] = ["tenant"];
const HIDDEN: [&str; 2] = ["ssn", "customer.ssn"];

/// One tool, whose `tenant` is pinned and whose `ssn` is hidden. No time passes in it.
pub(crate) struct Store {
    tool: ToolSpec,
    index: Index,
    validators: Validators,
}

impl Store {
    pub(crate) fn new() -> Self {
        let mut draft = ToolDraft::new("shop", "openapi");
        draft.endpoints = orders().into_iter().chain(others()).collect();
        let tool = ToolSpec::new(draft).unwrap();
        let index = Index::from_iter([ToolIndex::new(tool.clone(), HIDDEN, PINNED)]);
        Self { validators: Validators::new(tool.clone()), index, tool }
    }

    pub(crate) fn plan(&self, planner: &Planner, request: impl Into<PlanRequest>) -> Result<Plan> {
        block_on(planner.plan(self, &request.into()))
    }
}

impl Catalogue for Store {
    fn search<'a>(&'a self, text: &'a str, limit: usize) -> BoxFuture<'a, Result<SearchResults>> {
        Box::pin(async move { Ok(self.index.search(&Query::new(text).limit(limit))) })
    }

    fn offer(&self, endpoint: &Endpoint) -> Option<Offer<'_>> {
        let offer = Offer::new(endpoint.clone(), &self.validators, Verdict::Allow);
        Some(offer.without(PINNED.map(String::from).into(), Hidden::new(HIDDEN)))
    }

    fn amended(&self) -> Vec<Offer<'_>> {
        let amended = self.tool.endpoints().filter(|endpoint| !endpoint.fields.is_empty());
        amended.filter_map(|endpoint| self.offer(&endpoint)).collect()
    }

    fn input_schema(&self, offer: &Offer<'_>) -> Result<Value> {
        let endpoint = self.tool.endpoints().find(|it| it.route() == offer.route()).unwrap();
        Ok(input_schema(&endpoint, PINNED))
    }

    fn sleep(&self, _: Duration) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }
}

/// Each call as `name(arguments) fields ?missing`.
pub(crate) fn outline(plan: &Plan) -> String {
    let calls = plan.calls.iter().map(|call| {
        let arguments = call.arguments.iter().map(|(name, value)| format!("{name}={value}"));
        let head = format!(
            "{}({})",
            call.route.trim_start_matches("shop."),
            Vec::from_iter(arguments).join(" ")
        );
        let missing = call.missing.iter().map(|name| format!("?{name}"));
        Vec::from_iter([head].into_iter().chain(call.fields.clone()).chain(missing)).join(" ")
    });
    Vec::from_iter(calls).join("; ").replace('"', "'")
}

/// An endpoint with these arguments, of which those that end in `!` are required.
fn endpoint(
    name: &str,
    line: &str,
    summary: &str,
    arguments: Value,
    output: Value,
) -> EndpointSpec {
    let (method, path) = line.split_once(' ').unwrap();
    let graver = if method == "DELETE" { Effect::Destructive } else { Effect::Mutating };
    let mut endpoint =
        EndpointSpec::new(name, if method == "GET" { Effect::ReadOnly } else { graver });
    (endpoint.summary, endpoint.http) = (summary.to_owned(), Some(HttpRoute::new(method, path)));
    let variables = path.split(['{', '}']).skip(1).step_by(2);
    let in_path = |name| ParameterSpec::new(name, Location::Path, json!({})).required();
    endpoint.parameters.extend(variables.map(in_path));
    for (name, schema) in arguments.as_object().unwrap() {
        let mut parameter =
            ParameterSpec::new(name.trim_end_matches('!'), Location::Query, schema.clone());
        parameter.required = name.ends_with('!');
        match endpoint.parameters.iter_mut().find(|own| own.name == *name) {
            Some(in_path) => in_path.schema = parameter.schema,
            None => endpoint.parameters.push(parameter),
        }
    }
    endpoint.outputs.push(OutputSpec::new(output));
    endpoint
}

fn orders() -> Vec<EndpointSpec> {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer", "minimum": 1}));
    let customer = json!({"properties": {"id": number, "name": text, "email": text, "ssn": text}});
    let lines = json!({"type": "array", "items": {"properties": {"sku": text, "price": {}}}});
    let order = json!({"properties": {
        "id": number, "status": text, "shipped_at": text, "total": {}, "created_at": text, "customer": customer, "lines": lines,
    }});
    let id = || json!({"id": number, "tenant": text});
    let filters = json!({"status": {"enum": ["open", "shipped", "on_hold"]}, "limit": number});
    vec![
        endpoint("listOrders", "GET /orders", "List orders", filters, json!({"items": order})),
        endpoint("getOrder", "GET /orders/{id}", "Get an order", id(), order),
        endpoint("deleteOrder", "DELETE /orders/{id}", "Delete an order", id(), json!({})),
        endpoint("refundOrder", "POST /orders/{id}/refund", "Refund an order", id(), json!({})),
        endpoint(
            "clearNotes",
            "DELETE /orders/{id}/notes",
            "Remove an order's notes",
            id(),
            json!({}),
        ),
        endpoint("getCustomer", "GET /customers/{id}", "Get a customer", id(), customer),
        endpoint(
            "addNote",
            "POST /orders/{id}/notes",
            "Add a note to an order",
            json!({"id": number, "text!": text}),
            json!({}),
        ),
    ]
}

fn others() -> Vec<EndpointSpec> {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let ticket = json!({"properties": {"id": number, "title": text, "stars_count": number}});
    let papers = json!({"q": text, "limit": number});
    let invite = json!({"to!": {"type": "string", "format": "email"}, "team!": text});
    let pet = json!({"oneOf": [{"properties": {"kind": {"const": "cat"}}, "required": ["kind"]}]});
    let weather = |name: &str, line: &str, summary: &str, field: &str, amendment: Value| {
        let output = json!({"properties": {field: {"type": "number"}, "sky": text}});
        let mut endpoint = endpoint(name, line, summary, json!({"city!": text}), output);
        endpoint.fields.insert(field.to_owned(), serde_json::from_value(amendment).unwrap());
        endpoint
    };
    let air = |unit: &str, source: &str| json!({"semantic_id": "air.temperature", "unit": unit, "source_type": source});
    vec![
        endpoint(
            "getTicket",
            "GET /repos/{owner}/{repo}/tickets/{index}",
            "Get a ticket",
            json!({"index": number}),
            ticket,
        ),
        endpoint("searchPapers", "GET /papers", "Search papers", papers, json!({})),
        endpoint("listEmails", "GET /user/emails", "List your emails", json!({}), json!({})),
        endpoint(
            "getUser",
            "GET /users/{username}",
            "Get a user",
            json!({}),
            json!({"properties": {"email": text}}),
        ),
        endpoint("sendInvitation", "POST /invitations", "Send an invitation", invite, json!({})),
        endpoint("createPet", "POST /pets", "Create a pet", json!({"body!": pet}), json!({})),
        endpoint(
            "getRoute",
            "GET /route",
            "Get a route",
            json!({"from!": text, "to!": text}),
            json!({}),
        ),
        weather(
            "getWeather",
            "GET /weather",
            "Get the weather",
            "temperature",
            air("C", "calculated"),
        ),
        weather("readStation", "GET /station", "Read a station", "t_air", air("C", "measured")),
        weather("readProbe", "GET /probe", "Read a probe", "kelvins", air("K", "measured")),
        weather("resetSensor", "POST /sensor", "Reset a sensor", "last", air("C", "measured")),
    ]
}
