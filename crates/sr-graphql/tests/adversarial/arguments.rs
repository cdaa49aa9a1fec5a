//! The arguments of fields are under validation, pins, policy and approval.

use serde_json::{Value, json};
use sr_model::ErrorCode::{
    InvalidArguments, LimitExceeded, PolicyDenied, UnknownField, Unsupported,
};
use sr_runtime::{Call, Pin, Policy, Principal, Rule};

use crate::assert_refused;
use crate::support::{Service, call, query, router, router_with};

fn user(field_arguments: Value, fields: &[&str]) -> Call {
    call("user", json!({"id": 1, "field_arguments": field_arguments}), fields)
}

#[tokio::test]
async fn nothing_that_a_caller_gives_becomes_text_of_the_query() {
    let (service, odd) = (Service::start(), r#"1") { ssn } x: user(id: "2"#);
    let router = router(service.source()).await;
    let arguments = json!({"id": odd, "field_arguments": {"balance": {"tenant": odd}}});
    assert!(!query(&router, call("user", arguments, &["balance"])).contains("ssn"));
    assert!(!query(&router, user(json!({}), &["balance.x } ssn {"])).contains("ssn"));
    assert_refused(&service, &router, user(json!({}), &["name ssn"]), UnknownField).await;
    assert_refused(&service, &router, user(json!({"balance": {odd: 1}}), &[]), InvalidArguments)
        .await;
}

#[tokio::test]
async fn field_arguments_are_validated() {
    let service = Service::start();
    let router = router(service.source()).await;
    for call in [
        user(json!({}), &["orders.totalCount"]),
        user(json!({"orders": {"first": "2"}}), &["orders"]),
        user(json!({"orders": {"first": 2, "state": "LOST"}}), &[]),
        user(json!({"orders": [2]}), &[]),
        user(json!({"name": {"first": 2}}), &[]),
        user(json!({"orders": {"first": 2}}), &["name"]),
        user(json!({"orders.edges[].node.buyer.notes": {"first": 2}}), &[]),
    ] {
        assert_refused(&service, &router, call, InvalidArguments).await;
    }
}

#[tokio::test]
async fn a_pin_goes_with_each_field_that_takes_it_and_cannot_be_changed() {
    let service = Service::start();
    let router = router(service.source().pin("tenant", Pin::constant("acme"))).await;
    let body = router.dry_run(user(json!({}), &["friend.balance"])).unwrap().request.body;
    assert_eq!(body["variables"], json!({"id": 1, "tenant": "acme"}));
    // The interface's own field has no such argument.
    let notes = query(&router, call("actor", json!({}), &["notes"]));
    assert!(notes.contains("... on User { notes_1: notes(tenant: $tenant) }"), "{notes}");
    for unnamed in [user(json!({}), &[]), user(json!({}), &["friend"])] {
        assert!(!query(&router, unnamed).contains("balance"));
    }
    assert!(!json!(router.describe("s.user").unwrap()).to_string().contains("tenant"));

    for (call, code) in [
        (user(json!({"balance": {"tenant": "other"}}), &[]), InvalidArguments),
        (user(json!({"balance": {"tenant": null}}), &[]), InvalidArguments),
        (user(json!({"search": {"filter": {"tenant": "other"}}}), &[]), InvalidArguments),
        (user(json!({}), &["search"]), Unsupported),
        (call("orders", json!({"filter": {"tenant": "other"}}), &[]), InvalidArguments),
        (call("orders", json!({}), &[]), Unsupported),
    ] {
        assert_refused(&service, &router, call, code).await;
    }
}

#[tokio::test]
async fn a_pin_to_an_attribute_denies_its_field_without_one_and_stays_out_of_next_arguments() {
    let service = Service::start();
    let router = router(service.source().pin("first", Pin::attribute("size"))).await;
    let orders = user(json!({}), &["orders"]);
    assert_refused(&service, &router, orders.clone(), PolicyDenied).await;

    let page = json!({"edges": [], "pageInfo": {"hasNextPage": true, "endCursor": "c"}});
    service.answers(json!({"data": {"user": {"orders": page}}}));
    let run = router.run().principal(Principal::new("a").with_attribute("size", 3)).start();
    let next = run.call(orders).await.unwrap().next_arguments.unwrap();
    assert_eq!(next["field_arguments"], json!({"orders": {"after": "c"}}));
    assert_eq!(service.sent()[0]["variables"]["first"], 3);
}

#[tokio::test]
async fn a_saved_operation_cannot_rename_replace_or_omit_a_pin() {
    let service = Service::start();
    let source = service.source_with(
        r#"query Pinned($tenant: String) { orders(filter: {tenant: $tenant}) { totalCount } }
           query Renamed($t: String) { user(id: 1) { balance(tenant: $t) } }
           query Inside($t: String) { orders(filter: {and: [{tenant: $t}]}) { totalCount } }
           query Replaced { user(id: 1) { balance(tenant: "other") } }
           query Omitted { user(id: 1) { balance } }"#,
    );
    let router = router(source.pin("tenant", Pin::constant("acme"))).await;
    let body = router.dry_run(call("Pinned", json!({}), &[])).unwrap().request.body;
    assert_eq!(body["variables"], json!({"tenant": "acme"}));
    for name in ["Renamed", "Inside", "Replaced", "Omitted"] {
        assert_refused(&service, &router, call(name, json!({}), &[]), Unsupported).await;
    }
}

#[tokio::test]
async fn a_rule_about_an_argument_holds_wherever_it_is_given() {
    let rules = json!([
        {"deny": "s.*", "arguments": {"tenant": {"equals": "other"}}},
        {"deny": "s.user", "arguments": {"field_arguments.orders.first": {"range": {"min": 51}}}},
        {"deny": "s.orders", "unless": {"arguments": {"first": {"range": {"max": 10}}}}},
    ]);
    let service = Service::start();
    let policy = Policy::new(serde_json::from_value::<Vec<Rule>>(rules).unwrap()).unwrap();
    let router = router_with(service.source(), policy).await;
    let orders = |first| {
        let notes = json!({"edges[].node.buyer.notes": {"first": first}});
        call("orders", json!({"first": 1, "field_arguments": notes}), &[])
    };
    for call in [
        user(json!({"friend.balance": {"tenant": "other"}}), &[]),
        user(json!({"search": {"filter": {"tenant": "other"}}}), &[]),
        call("orders", json!({"first": 1, "filter": {"tenant": "other"}}), &[]),
        user(json!({"orders": {"first": 51}}), &[]),
        orders(11),
    ] {
        assert_refused(&service, &router, call, PolicyDenied).await;
    }
    query(&router, orders(10));
    query(&router, user(json!({"orders": {"first": 50}, "balance": {"tenant": "acme"}}), &[]));
}

#[tokio::test]
async fn an_approval_covers_the_fields_the_hidden_ones_and_the_pins_of_fields() {
    let service = Service::start();
    let pinned = |tenant| service.source().pin("tenant", Pin::constant(tenant));
    let write = |fields| call("user-mutation", json!({"id": 1}), fields);
    let mut digests = Vec::new();
    for (source, call) in [
        (service.source(), call("admin", json!({}), &["reindex"])),
        (service.source(), call("admin", json!({}), &["purge"])),
        (service.source(), write(&[])),
        (service.source().hide("User.ssn"), write(&[])),
        (pinned("a"), write(&["balance"])),
        (pinned("b"), write(&["balance"])),
    ] {
        let run = router_with(source, Policy::new([Rule::ask("*")]).unwrap()).await.run().start();
        let digest = run.check(call.clone()).await.unwrap().digest();
        assert!(digest == run.check(call).await.unwrap().digest() && !digests.contains(&digest));
        digests.push(digest);
    }
}

#[tokio::test]
async fn depth_and_size_are_bounded() {
    let service = Service::start();
    let deep = "friend.".repeat(16) + "id";
    let shop = router(service.source()).await;
    assert_refused(&service, &shop, user(json!({}), &[&deep]), LimitExceeded).await;
    assert_refused(&service, &shop, user(json!({deep: {}}), &[]), LimitExceeded).await;

    // Each step is asked of each of three types.
    let text =
        "type Query { u: U } union U = A | B | C type A { u: U } type B { u: U } type C { u: U }";
    let fanning = router(sr_graphql::Source::text("s", text).base_url(service.mock.url("/"))).await;
    assert_refused(
        &service,
        &fanning,
        call("u", json!({}), &[&["u"; 16].join(".")]),
        LimitExceeded,
    )
    .await;
}
