use serde_json::{Value, json};
use sr_model::ErrorCode;

use crate::support::{call, database, get, search, targets};

fn salt() -> Value {
    let attributes =
        json!({"nsites": 8, "lengths": null, "species": [{"name": "Na", "radius": 1.9}]});
    json!({"id": "salt", "type": "structures", "relationships": null, "attributes": attributes})
}

#[tokio::test]
async fn selected_fields_go_upstream_as_whole_properties() {
    let mock = database(json!({"data": [salt()]}));
    let selecting = search()
        .arg("filter", "a HAS \"b\"")
        .arg("page_limit", 5.0)
        .fields(["species[].name", "id"]);
    let found = call(&mock, selecting).await.unwrap();
    assert_eq!(
        targets(&mock),
        ["/v1/structures?filter=a%20HAS%20%22b%22&page_limit=5&response_fields=id,species"]
    );
    assert_eq!(found.data, json!([{"id": "salt", "species": [{"name": "Na"}]}]));
}

#[tokio::test]
async fn without_a_selection_the_whole_entry_comes_back_flat() {
    let mock = database(json!({"data": salt()}));
    let found = call(&mock, get("salt")).await.unwrap();
    assert_eq!(targets(&mock), ["/v1/structures/salt"]);
    let species = json!([{"name": "Na", "radius": 1.9}]);
    assert_eq!(
        found.data,
        json!({"id": "salt", "type": "structures", "nsites": 8, "lengths": null, "species": species})
    );
    assert_eq!(
        call(&database(json!({"data": null})), get("none")).await.unwrap().data,
        Value::Null
    );
}

#[tokio::test]
async fn paging_and_warnings_reach_the_caller() {
    let next = "https://db.example/v1/structures?page_offset=20";
    let meta = json!({"data_returned": 41, "more_data_available": true, "warnings": [{"detail": "_x_y is unknown"}]});
    for link in [json!(next), json!({"href": next})] {
        let found =
            call(&database(json!({"data": [], "meta": meta, "links": {"next": link}})), search())
                .await
                .unwrap();
        let link = format!("<{next}>; rel=\"next\"");
        assert_eq!(
            json!(found.headers),
            json!({"link": link, "x-total-count": "41", "x-has-more": "true"})
        );
        assert!(found.warnings[0].contains("_x_y is unknown"));
    }
}

#[tokio::test]
async fn a_reply_must_hold_entries_of_the_declared_types() {
    let replies = [
        (
            json!({"data": [{"id": "a", "attributes": {"nsites": "eight"}}]}),
            ErrorCode::InvalidResponse,
        ),
        (json!({"data": salt()}), ErrorCode::InvalidResponse),
        (json!({"data": [7]}), ErrorCode::InvalidResponse),
        (json!({"meta": {}}), ErrorCode::InvalidResponse),
        (json!({"data": [], "errors": [{"detail": "bad filter"}]}), ErrorCode::UpstreamError),
    ];
    for (reply, code) in replies {
        assert_eq!(call(&database(reply), search()).await.unwrap_err().code(), code);
    }
}
