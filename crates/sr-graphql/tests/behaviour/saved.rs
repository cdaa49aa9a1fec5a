//! Saved operations as endpoints.

use serde_json::json;
use sr_model::{Effect, ErrorCode};

use crate::support::{Service, call, query, router};

const OPERATIONS: &str = r#"
# A customer with
# the latest paid orders.
query Customer($id: ID!, $count: Int! = 3, $brief: Boolean! = false) {
  who: user(id: $id) { ...Names orders(first: $count, state: PAID) @skip(if: $brief) { totalCount } }
}
fragment Names on User { name  ... { email } }
mutation user { b: rename(input: {id: 1, name: "x \"y\""}) { user { id } }  a: admin { purge } }
query Broken { gone }
{ id }
"#;

#[tokio::test]
async fn a_saved_operation_is_an_endpoint_whose_variables_are_its_arguments() {
    let service = Service::start();
    service.answers(
        json!({"data": {"who": {"name": "Ada", "email": null, "orders": {"totalCount": 2}}}}),
    );
    let router = router(service.source_with(OPERATIONS)).await;
    let described = router.describe("s.Customer").unwrap();
    assert_eq!(described.description, "A customer with the latest paid orders.");
    assert_eq!(described.input_schema["required"], json!(["id"]));

    let output = router.call(call("Customer", json!({"id": 7}), &["who.name"])).await.unwrap();
    assert_eq!(output.data, json!({"who.name": "Ada"}));
    assert_eq!(service.sent()[0]["variables"], json!({"id": 7}));
}

#[tokio::test]
async fn a_saved_mutation_runs_whole_and_in_its_order() {
    let service = Service::start();
    let router = router(service.source_with(OPERATIONS)).await;
    assert_eq!(router.describe("s.user-saved").unwrap().effect, Effect::Mutating);
    assert_eq!(
        query(&router, call("user-saved", json!({}), &["a"])),
        r#"mutation user { b: rename(input: {id: 1, name: "x \"y\""}) { user { id } } a: admin { purge } }"#
    );
}

#[tokio::test]
async fn an_operation_that_does_not_fit_costs_only_itself() {
    let service = Service::start();
    let router = router(service.source_with(OPERATIONS)).await;
    let error = router.dry_run(call("Broken", json!({}), &[])).unwrap_err();
    assert!(error.code() == ErrorCode::Unsupported && error.message().contains("gone"), "{error}");
    let findings = &router.inspect(None).unwrap().tools[0].findings;
    let invalid = findings.iter().filter(|it| it.code.as_str() == "invalid_operation");
    assert_eq!(invalid.map(|it| it.line).collect::<Vec<_>>(), [Some(9), Some(10)]);
}

#[tokio::test]
async fn a_mistyped_field_is_named_even_where_it_is_the_only_one() {
    let router = router(Service::start().source_with("query Q { user(id: 1) { nme } }")).await;
    let error = router.dry_run(call("Q", json!({}), &[])).unwrap_err();
    assert!(error.code() == ErrorCode::Unsupported && error.message().contains("`nme`"), "{error}");
}
