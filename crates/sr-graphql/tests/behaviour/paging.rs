//! Connections, at the root and inside a result.

use serde_json::{Value, json};
use sr_demo::Reply;

use crate::support::{Service, call, router};

/// Serves five orders, two at a time, in either direction.
fn serve(service: &Service, wrap: fn(Value) -> Value) {
    service.mock.on_request("POST /graphql", move |request| {
        let body = request.json().unwrap();
        let given = |name| body.get("variables").unwrap().get(name);
        let cursor = |name| given(name).map(|it| it.as_str().unwrap().parse::<usize>().unwrap());
        let (start, end) =
            match (given("last"), cursor("before").unwrap_or(5), cursor("after").unwrap_or(0)) {
                (Some(_), end, _) => (end.saturating_sub(2), end),
                (None, _, start) => (start, (start + 2).min(5)),
            };
        let edges: Vec<_> =
            (start..end).map(|id| json!({"node": {"id": id.to_string()}})).collect();
        let info = match given("last") {
            Some(_) => json!({"hasPreviousPage": start > 0, "startCursor": start.to_string()}),
            None => json!({"hasNextPage": end < 5, "endCursor": end.to_string()}),
        };
        Reply::json(json!({"data": wrap(json!({"orders": {"edges": edges, "pageInfo": info}}))}))
    });
}

#[tokio::test]
async fn a_root_connection_is_followed_in_the_direction_that_was_asked_for() {
    let service = Service::start();
    serve(&service, |orders| orders);
    let run = router(service.source()).await.run().start();
    for arguments in [json!({"first": 2}), json!({"last": 2})] {
        let all = run.all_pages(call("orders", arguments, &["edges[].node.id"])).await.unwrap();
        assert_eq!(all.data["edges"].as_array().unwrap().len(), 5);
        assert_eq!((all.data.get("pageInfo"), all.paging.unwrap().complete), (None, true));
        assert_eq!(service.sent().len(), 3);
    }
}

#[tokio::test]
async fn a_connection_inside_the_result_is_followed_through_its_field_arguments() {
    let service = Service::start();
    serve(&service, |orders| json!({"user": orders}));
    let run = router(service.source()).await.run().start();
    let arguments = json!({"id": 1, "field_arguments": {"orders": {"first": 2}}});
    let first = call("user", arguments, &["orders.edges[].node.id"]);

    let next = json!({"id": 1, "field_arguments": {"orders": {"first": 2, "after": "2"}}});
    assert_eq!(json!(run.call(first.clone()).await.unwrap().next_arguments), next);
    let all = run.all_pages(first).await.unwrap();
    assert_eq!(all.data["orders"]["edges"].as_array().unwrap().len(), 5);
    assert!(all.paging.unwrap().complete);
}

#[tokio::test]
async fn two_connections_with_more_records_are_not_called_complete() {
    let service = Service::start();
    let page = |more| json!({"edges": [], "pageInfo": {"hasNextPage": more, "endCursor": "1"}});
    service.answers(
        json!({"data": {"user": {"orders": page(false), "friend": {"orders": page(true)}}}}),
    );
    let sizes = json!({"orders": {"first": 1}, "friend.orders": {"first": 1}});
    let both =
        call("user", json!({"id": 1, "field_arguments": sizes}), &["orders", "friend.orders"]);
    let all = router(service.source()).await.run().start().all_pages(both).await.unwrap();
    assert!(!all.paging.unwrap().complete);
}
