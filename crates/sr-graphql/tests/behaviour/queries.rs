//! Selected fields to a query, and its reply to a result.

use serde_json::json;
use sr_demo::Reply;
use sr_model::ErrorCode;

use crate::support::{Service, call, query, router};

#[tokio::test]
async fn selected_fields_are_the_query_and_values_are_variables() {
    let service = Service::start();
    service.answers(json!({"data": {"user": {"name": "Ada", "friend": {"notes": ["a"]}}}}));
    let arguments = json!({"id": 7, "field_arguments": {"friend.notes": {"first": 2}}});
    let router = router(service.source()).await;
    let output = router.call(call("user", arguments, &["name", "friend.notes"])).await.unwrap();

    assert_eq!(output.data, json!({"name": "Ada", "friend.notes": ["a"]}));
    let text =
        "query($id: ID!, $first: Int) { user(id: $id) { name friend { notes(first: $first) } } }";
    assert_eq!(service.sent(), [json!({"query": text, "variables": {"id": 7, "first": 2}})]);
}

#[tokio::test]
async fn without_fields_it_asks_for_scalars_and_the_records_of_a_wrapper() {
    let router = router(Service::start().source()).await;
    let user = "{ id name email ssn notes balance }";
    assert!(query(&router, call("user", json!({"id": 1}), &[])).contains(user));
    assert_eq!(
        query(&router, call("orders", json!({}), &[])),
        "query { orders { totalCount edges { cursor node { id state total } } pageInfo { hasNextPage endCursor } } }"
    );
    let rename = call("rename", json!({"input": {"id": 1, "name": "n"}}), &[]);
    assert!(
        query(&router, rename).ends_with(&format!("{{ errors {{ message }} user {user} }} }}"))
    );
}

#[tokio::test]
async fn every_listed_field_gives_a_valid_query() {
    let router = router(Service::start().source()).await;
    for (name, arguments) in
        [("find", json!({"text": "a"})), ("node", json!({"id": 1})), ("actor", json!({}))]
    {
        let fields = router.view(None).route(&format!("s.{name}")).unwrap().fields().list(150);
        let mut ids: Vec<_> = fields.iter().map(|field| field.id.as_str()).collect();
        // These two require arguments.
        ids.retain(|id| !id.contains("orders") && !id.ends_with("total"));
        assert!(ids.len() > 5);
        for selected in ids.chunks(1).chain([&ids[..], &[]]) {
            query(&router, call(name, arguments.clone(), selected));
        }
    }
}

#[tokio::test]
async fn same_named_fields_of_different_types_come_back_under_their_name() {
    let service = Service::start();
    let router = router(service.source()).await;
    let find = call("find", json!({"text": "a"}), &["name"]);
    let text = query(&router, find.clone());
    assert!(
        text.ends_with("{ __typename ... on Firm { name } ... on User { name_1: name } } }"),
        "{text}"
    );

    let found = json!([{"__typename": "Firm", "name": 7}, {"__typename": "User", "name_1": null}, {"__typename": "Order"}]);
    let error = json!({"message": "it broke", "path": ["find", 1, "name_1"]});
    service.answers(json!({"data": {"find": found}, "errors": [error]}));
    let output = router.call(find).await.unwrap();
    assert_eq!(output.data, json!([{"name": 7}, {"name": null}, {}]));
    assert_eq!(output.warnings, ["`name` failed: \"it broke\""]);
}

#[tokio::test]
async fn a_namesake_that_requires_arguments_is_asked_for_only_with_them() {
    let router = router(Service::start().source()).await;
    let total = |given| {
        query(&router, call("find", json!({"text": "a", "field_arguments": given}), &["total"]))
    };
    assert!(total(json!({})).ends_with("{ __typename ... on Order { total } } }"));
    assert!(total(json!({"total": {"year": 2020}})).contains("... on Firm { total(year: $year) }"));
}

#[tokio::test]
async fn a_result_is_validated_and_keeps_its_digits() {
    let service = Service::start();
    let router = router(service.source()).await;
    let balance = || router.call(call("user", json!({"id": 1}), &["balance", "name"]));
    let reply = |user| Reply::bytes("application/json", format!(r#"{{"data":{{"user":{user}}}}}"#));
    service.mock.on("POST /graphql", reply(r#"{"balance": 9007199254740993}"#));
    assert_eq!(balance().await.unwrap().data, json!({"balance": 9_007_199_254_740_993_u64}));
    service.mock.on("POST /graphql", reply("null"));
    assert_eq!(balance().await.unwrap().data, json!(null));
    service.mock.on("POST /graphql", reply(r#"{"name": 5}"#));
    assert_eq!(balance().await.unwrap_err().code(), ErrorCode::InvalidResponse);
}
