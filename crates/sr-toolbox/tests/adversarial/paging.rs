//! Upstreams that use paging to steer calls, or whose paging never ends.

use serde_json::json;
use sr_demo::{Mock, Reply};

use crate::support::served::{asked, records};
use crate::support::*;

#[tokio::test]
async fn a_next_url_changes_no_pin_and_no_destination() {
    let stranger = Mock::start().unwrap();
    let link = format!(r#"<{}>; rel="next""#, stranger.url("/x?page=2&tenant=other&admin=1"));
    let query = json!({"page": {"type": "integer"}, "tenant": {"type": "string"}});
    let options = json!({"pin": {"tenant": "acme"}});
    let rig = Rig::listing(query, json!({}), options, move |_| {
        Reply::json(records(0, 10)).header("Link", &link)
    });
    let rig = rig.await;
    let first = rig.call("ann", "read", json!({"route": "api.list"})).await;
    assert_eq!(first["next_arguments"], json!({"page": 2}));

    let whole = rig.all_pages(json!({})).await;
    assert_eq!((&whole["data"], &whole["paging"]["complete"]), (&records(0, 10), &json!(false)));
    assert_eq!(rig.sent().last().unwrap().target, "/v1/items?page=2&tenant=acme");
    assert!(stranger.requests().is_empty());
}

#[tokio::test]
async fn a_hidden_token_is_not_given_away_and_the_part_is_not_called_whole() {
    let reply = json!({"properties": {"items": {}, "next_token": {"type": "string"}}});
    let (query, options) = (json!({"cursor": {"type": "string"}}), json!({"hide": ["next_token"]}));
    let rig = Rig::listing(query, reply, options, |_| {
        Reply::json(json!({"items": records(0, 10), "next_token": "hush"}))
    });
    let whole = rig.await.all_pages(json!({})).await;
    assert_eq!(whole["paging"]["complete"], false);
    assert!(!whole.to_string().contains("hush"));
}

#[tokio::test]
async fn endless_pages_stop_at_each_bound() {
    for (bounds, pages) in [(json!({}), 100), (json!({"max_bytes": 60}), 2)] {
        let query = json!({"cursor": {"type": "string"}});
        let rig = Rig::listing(query, json!({}), json!({"paging": bounds}), |request| {
            let at = asked(request, "cursor").unwrap_or(0);
            Reply::json(json!({"items": [at], "next": format!("t{}", at + 1)}))
        });
        let whole = rig.await.all_pages(json!({})).await;
        assert_eq!(whole["data"]["items"], json!(Vec::from_iter(0..pages)));
        assert_eq!(whole["paging"]["complete"], false);
        assert_eq!(whole["next_arguments"], json!({"cursor": format!("t{pages}")}));
    }
}

#[tokio::test]
async fn a_write_is_never_repeated_for_its_pages() {
    let rig = Rig::start(|_| ()).await;
    let input = json!({"route": "api.put", "all_pages": true});
    rig.assert_refused(&rig.call("ann", "write", &input).await, "invalid_arguments");
    rig.assert_refused(&rig.call("ann", "read", &input).await, "policy_denied");
}
