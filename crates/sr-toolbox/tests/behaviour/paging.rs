//! Lists that come in pages, in the ways that APIs spell them.

use serde_json::{Value, json};
use sr_demo::{Reply, Request};

use crate::support::served::{asked, records};
use crate::support::*;

fn integer() -> Value {
    json!({"type": "integer"})
}

fn text() -> Value {
    json!({"type": "string"})
}

fn token(start: usize) -> Option<String> {
    (start < 20).then(|| format!("t{}", start + 10))
}

/// Checks that all 25 records arrive at `pointer`, in `calls` requests, and gives the data.
async fn assert_whole(rig: Rig, arguments: Value, pointer: &str, calls: usize) -> Value {
    let whole = rig.all_pages(arguments).await;
    assert_eq!(whole["data"].pointer(pointer), Some(&records(0, 25)), "{whole}");
    assert_eq!(whole["paging"]["complete"], true, "{whole}");
    assert_eq!(whole.get("next_arguments"), None);
    assert_eq!(rig.sent().len(), calls, "{whole}");
    whole["data"].clone()
}

#[tokio::test]
async fn a_token_is_found_wherever_the_reply_has_it() {
    type Shape = fn(Value, Option<String>) -> Value;
    let shapes: [(&str, &str, Shape); 6] = [
        (
            "cursor",
            "/members",
            |list, next| json!({"members": list, "response_metadata": {"next_cursor": next.unwrap_or_default()}}),
        ),
        (
            "after",
            "/results",
            |list, next| json!({"results": list, "paging": next.map(|it| json!({"next": {"after": it}}))}),
        ),
        ("continue", "/items", |list, next| json!({"metadata": {"continue": next}, "items": list})),
        ("offset", "/records", |list, next| json!({"records": list, "offset": next})),
        (
            "after",
            "/data/nodes",
            |list, next| json!({"data": {"nodes": list, "pageInfo": {"hasNextPage": next.is_some(), "endCursor": next.unwrap_or("end".into())}}}),
        ),
        (
            "$skiptoken",
            "/value",
            |list, next| json!({"value": list, "@odata.nextLink": next.map(|it| format!("/items?%24skiptoken={it}"))}),
        ),
    ];
    for (name, pointer, shape) in shapes {
        let rig = Rig::listing(json!({name: text()}), json!({}), json!({}), move |request| {
            let start = asked(request, name).unwrap_or(0);
            Reply::json(shape(records(start, 10), token(start)))
        });
        let data = assert_whole(rig.await, json!({}), pointer, 3).await;
        assert!(!data.to_string().contains("t10"), "a spent token stays in {data}");
    }
}

#[tokio::test]
async fn pages_may_be_counted_from_zero_or_from_one_without_saying_so() {
    for (first, calls) in [(0, 3), (1, 4)] {
        let rig = Rig::listing(json!({"page": integer()}), json!({}), json!({}), move |request| {
            Reply::json(records((asked(request, "page").unwrap_or(first) - first) * 10, 10))
        });
        assert_whole(rig.await, json!({}), "", calls).await;
    }
}

#[tokio::test]
async fn a_page_that_the_server_has_capped_is_not_the_last() {
    let query = json!({"offset": integer(), "limit": integer()});
    let rig = Rig::listing(query, json!({}), json!({}), |request| {
        Reply::json(records(asked(request, "offset").unwrap_or(0), 7))
    });
    assert_whole(rig.await, json!({"limit": 100}), "", 4).await;
}

#[tokio::test]
async fn a_cursor_may_lie_inside_a_request_body() {
    let paging = json!({"type": "object", "properties": {"cursor": text(), "size": integer()}});
    let schema = json!({"type": "object", "properties": {"q": text(), "pagination": paging}});
    let body = json!({"content": {"application/json": {"schema": schema}}});
    let paths = json!({"/search": {"post": {"operationId": "putQuery", "requestBody": body}}});
    let answer = |request: &Request| {
        let body = request.json().unwrap();
        assert_eq!((&body["q"], &body["pagination"]["size"]), (&json!("x"), &json!(10)));
        let start = body["pagination"]["cursor"].as_str().map(|it| it.trim_start_matches('t'));
        let start = start.map_or(0, |it| it.parse().unwrap());
        Reply::json(json!({"hits": records(start, 10), "next_cursor": token(start)}))
    };
    let rig = Rig::serving(paths, json!({}), Default::default(), answer).await;
    let mut arguments = json!({"q": "x", "pagination": {"size": 10}});
    for start in [0, 10, 20] {
        let input = json!({"route": "api.putQuery", "arguments": arguments});
        let page = rig.call("ann", "write", input).await;
        assert_eq!(page["data"]["hits"], records(start, 10));
        arguments = page["next_arguments"].clone();
    }
    assert_eq!(arguments, Value::Null);
}

#[tokio::test]
async fn unknown_names_are_incomplete_until_they_are_declared() {
    let answer = |request: &Request| {
        let start = asked(request, "resume").unwrap_or(0);
        Reply::json(json!({"rows": records(start, 10), "state": {"at": token(start)}}))
    };
    let rig = Rig::listing(json!({"resume": text()}), json!({}), json!({}), answer).await;
    assert_eq!(rig.all_pages(json!({})).await["paging"]["complete"], false);

    let declared = json!({"list": {"cursor": "resume", "next": "state.at"}});
    let options = json!({"paging": {"endpoints": declared}});
    let rig = Rig::listing(json!({"resume": text()}), json!({}), options, answer).await;
    assert_whole(rig, json!({}), "/rows", 3).await;
}

#[tokio::test]
async fn a_cut_result_still_says_how_far_paging_got() {
    let options = json!({"paging": {"max_pages": 2}});
    let rig = Rig::listing(json!({"cursor": text()}), json!({}), options, |request| {
        let start = asked(request, "cursor").unwrap_or(0);
        let items = vec![json!({"id": start, "text": "x".repeat(3000)}); 10];
        Reply::json(json!({"items": items, "next": token(start)}))
    });
    let first = rig.await.all_pages(json!({})).await;
    assert!(first["next_cursor"].is_string());
    assert_eq!(first["next_arguments"], json!({"cursor": "t20"}));
    assert_eq!(
        (&first["paging"]["pages"], &first["paging"]["complete"]),
        (&json!(2), &json!(false))
    );
}

#[tokio::test]
async fn an_error_with_a_good_status_does_not_end_the_list() {
    let failures = [
        json!({"ok": false, "why": "slow down"}),
        json!({"error": {"details": ["slow down"]}}),
        json!({"errors": [{"message": "slow down"}], "items": []}),
    ];
    for failure in failures {
        let rig = Rig::listing(json!({"cursor": text()}), json!({}), json!({}), move |request| {
            Reply::json(match asked(request, "cursor") {
                None => json!({"items": records(0, 10), "next_cursor": "t10"}),
                Some(_) => failure.clone(),
            })
        });
        let part = rig.await.all_pages(json!({})).await;
        assert_eq!(part["paging"]["complete"], false, "{part}");
        assert_eq!(part["data"]["items"], records(0, 10));
        assert_eq!(part["next_arguments"], json!({"cursor": "t10"}));
    }
}

#[tokio::test]
async fn the_end_of_another_list_does_not_end_the_records() {
    let rig = Rig::listing(json!({"cursor": text()}), json!({}), json!({}), |request| {
        let start = asked(request, "cursor").unwrap_or(0);
        let tags = json!({"names": ["a"], "has_more": false});
        Reply::json(json!({"data": records(start, 10), "tags": tags, "next_cursor": token(start)}))
    });
    assert_whole(rig.await, json!({}), "/data", 3).await;
}

#[tokio::test]
async fn pages_that_cannot_be_followed_are_not_called_whole() {
    let page = json!({"name": "page", "in": "path", "required": true, "schema": integer()});
    let paths = json!({"/items/{page}": {"get": {"operationId": "list", "parameters": [page]}}});
    let rig = Rig::serving(paths, json!({}), Default::default(), |_| Reply::json(records(0, 10)));
    assert_eq!(rig.await.all_pages(json!({"page": 1})).await["paging"]["complete"], false);

    for (name, number, is_whole) in
        [("next_page", 2, false), ("total_pages", 3, false), ("total_pages", 1, true)]
    {
        let rig = Rig::listing(json!({}), json!({}), json!({}), move |_| {
            Reply::json(json!({"items": records(0, 10), name: number}))
        });
        assert_eq!(rig.await.all_pages(json!({})).await["paging"]["complete"], is_whole, "{name}");
    }
}

#[tokio::test]
async fn an_offset_that_counts_from_one_loses_no_last_record() {
    for arguments in [json!({}), json!({"startIndex": 1})] {
        let rig = Rig::listing(json!({"startIndex": integer()}), json!({}), json!({}), |request| {
            let start = asked(request, "startIndex").unwrap_or(1);
            let list = records(start - 1, 12);
            Reply::json(json!({"totalResults": 25, "startIndex": start, "Resources": list}))
        });
        assert_whole(rig.await, arguments, "/Resources", 3).await;
    }
}
