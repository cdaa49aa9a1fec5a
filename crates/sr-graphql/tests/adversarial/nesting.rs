//! Pins and rules hold at any depth of an input object.

use serde_json::{Value, json};
use sr_graphql::Source;
use sr_model::ErrorCode::{InvalidArguments, PolicyDenied, Unsupported};
use sr_runtime::{Pin, Policy, Rule};

use crate::assert_refused;
use crate::support::{Service, call, router, router_with};

const SCHEMA: &str = "
    scalar Json
    input Search { scope: [Scope!]  text: String }
    input Scope { not: Scope  owner: Owner }
    input Owner { tenant: String }
    type Shop { count(search: Search): Int  total(tenant: String, search: Search): Int }
    type Query {
      shop: Shop
      count(search: Search): Int
      total(tenant: String, search: Search, extra: Json): Int
    }";

fn source(service: &Service) -> Source {
    Source::text("s", SCHEMA).base_url(service.mock.url("/graphql"))
}

fn search(tenant: &str) -> Value {
    json!({"scope": [{}, {"not": {"not": {"owner": {"tenant": tenant}}}}]})
}

#[tokio::test]
async fn a_pinned_name_can_be_neither_given_nor_left_out_deep_in_an_input() {
    let service = Service::start();
    let router = router(source(&service).pin("tenant", Pin::constant("acme"))).await;
    let of_field = json!({"field_arguments": {"total": {"search": search("other")}}});
    for (call, code) in [
        (call("total", json!({"search": search("other")}), &[]), InvalidArguments),
        (call("total", json!({"extra": [[{"a": {"Tenant": 1}}]]}), &[]), InvalidArguments),
        (call("shop", of_field, &[]), InvalidArguments),
        (call("count", json!({}), &[]), Unsupported),
        (call("shop", json!({}), &["count"]), Unsupported),
    ] {
        assert_refused(&service, &router, call, code).await;
    }
    let plain = router.dry_run(call("total", json!({"search": {"text": "a"}}), &[])).unwrap();
    assert_eq!(plain.request.body["variables"]["tenant"], "acme");
}

#[tokio::test]
async fn a_default_leaves_out_a_field_that_would_go_without_its_pin() {
    let service = Service::start();
    let router = router(source(&service).pin("tenant", Pin::constant("acme"))).await;
    let body = router.dry_run(call("shop", json!({}), &[])).unwrap().request.body;
    assert_eq!(body["query"], "query { shop { __typename } }");
}

#[tokio::test]
async fn each_field_of_a_saved_operation_must_get_the_pin_that_it_takes() {
    let (service, file) = (Service::start(), tempfile::NamedTempFile::new().unwrap());
    let operations = r#"
        query Pinned($tenant: String) { count(search: {scope: {owner: {tenant: $tenant}}}) }
        query Omitted { count(search: {text: "a"}) }
        query Beside($tenant: String, $s: Search) { total(tenant: $tenant) count(search: $s) }"#;
    std::fs::write(&file, operations).unwrap();
    let source = source(&service).own_setting("operations_file", file.path().to_str().unwrap());
    let router = router(source.pin("tenant", Pin::constant("acme"))).await;
    let body = router.dry_run(call("Pinned", json!({}), &[])).unwrap().request.body;
    assert_eq!(body["variables"], json!({"tenant": "acme"}));
    for name in ["Omitted", "Beside"] {
        assert_refused(&service, &router, call(name, json!({}), &[]), Unsupported).await;
    }
}

#[tokio::test]
async fn a_rule_holds_for_a_name_deep_in_an_input() {
    let (acme, other) = (json!({"equals": "acme"}), json!({"equals": "other"}));
    for rule in [
        json!({"deny": "s.*", "arguments": {"tenant": other}}),
        json!({"deny": "s.*", "arguments": {"owner.tenant": other}}),
        json!({"deny": "s.*", "arguments": {"search.scope.owner.tenant": other}}),
        json!({"deny": "s.*", "unless": {"arguments": {"tenant": acme}}}),
    ] {
        let service = Service::start();
        let policy = Policy::new([serde_json::from_value::<Rule>(rule).unwrap()]).unwrap();
        let router = router_with(source(&service), policy).await;
        let arguments = |tenant| json!({"tenant": "acme", "search": search(tenant)});
        let of_field = json!({"field_arguments": {"total": arguments("other")}});
        for call in [call("total", arguments("other"), &[]), call("shop", of_field, &[])] {
            assert_refused(&service, &router, call, PolicyDenied).await;
        }
        router.dry_run(call("total", arguments("acme"), &[])).unwrap();
    }
}

#[tokio::test]
async fn a_rule_about_the_argument_of_one_field_holds_at_any_depth_of_that_field_alone() {
    let path = "field_arguments.total.search.scope.owner.tenant";
    let rule = json!({"deny": "s.shop", "arguments": {path: {"equals": "other"}}});
    let (service, rule) = (Service::start(), serde_json::from_value::<Rule>(rule).unwrap());
    let router = router_with(source(&service), Policy::new([rule]).unwrap()).await;
    let shop = |field: &str| {
        call("shop", json!({"field_arguments": {field: {"search": search("other")}}}), &[])
    };
    assert_refused(&service, &router, shop("total"), PolicyDenied).await;
    router.dry_run(shop("count")).unwrap();
}
