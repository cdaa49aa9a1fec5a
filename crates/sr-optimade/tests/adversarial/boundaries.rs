use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, LimitSettings};
use sr_optimade::Source;

use crate::support::{call, database, get, import, info, search, targets};

#[tokio::test]
async fn an_id_stays_in_its_segment() {
    let mock = database(json!({"data": null}));
    call(&mock, get("../info?a#b%")).await.unwrap();
    assert_eq!(targets(&mock), ["/v1/structures/..%2Finfo%3Fa%23b%25"]);
    for id in ["", ".", ".."] {
        let error = call(&mock, get(id)).await.unwrap_err();
        assert_eq!((error.code(), targets(&mock).len()), (ErrorCode::InvalidArguments, 0));
    }
}

#[tokio::test]
async fn a_caller_cannot_add_a_query_parameter() {
    let mock = database(json!({"data": []}));
    call(&mock, search().arg("filter", "a&response_format=xml")).await.unwrap();
    assert_eq!(targets(&mock), ["/v1/structures?filter=a%26response_format%3Dxml"]);
    let error = call(&mock, search().arg("response_fields", "a")).await.unwrap_err();
    assert_eq!((error.code(), targets(&mock).len()), (ErrorCode::InvalidArguments, 0));
}

#[tokio::test]
async fn the_names_of_entry_types_cannot_steer_requests() {
    let mock = database(json!({}));
    mock.on("/v1/info", info(&["../../admin", "a?b", "{id}", ""]));
    import(Source::url("db", mock.url("/"))).await.unwrap();
    assert_eq!(targets(&mock), ["/v1/info"]);

    mock.take_requests();
    mock.on("/v1/info", info(&["a", "b", "c", "d", "e", "f", "g", "h", "i"]));
    let error = import(Source::url("db", mock.url("/"))).await.err().unwrap();
    assert_eq!((error.code(), targets(&mock).len()), (ErrorCode::LimitExceeded, 1));
}

#[tokio::test]
async fn an_index_is_refused_with_its_children_none_of_which_is_contacted() {
    let (index, child) = (Mock::start().unwrap(), Mock::start().unwrap());
    let link = |id, link_type| json!({"id": id, "attributes": {"link_type": link_type, "base_url": child.url("/db")}});
    index.on(
        "/v1/info",
        Reply::json(json!({"data": {"attributes": {"api_version": "1.0.0", "is_index": true}}})),
    );
    index.on(
        "/v1/links",
        Reply::json(json!({"data": [link("main\u{1b}", "child"), link("itself", "root")]})),
    );

    let error = import(Source::url("db", index.url("/"))).await.err().unwrap();
    assert_eq!((error.code(), child.requests().len()), (ErrorCode::InvalidConfig, 0));
    assert!(
        error.message().ends_with(&format!(r#"it lists "main\u{{1b}}" at "{}""#, child.url("/db"))),
        "{error}"
    );
}

#[tokio::test]
async fn an_attribute_cannot_replace_the_id_and_a_next_link_is_not_followed() {
    let other = Mock::start().unwrap();
    let entry = json!({"id": "real", "attributes": {"id": "forged"}});
    let mock = database(json!({"data": [entry], "links": {"next": other.url("/more")}}));
    assert_eq!(call(&mock, search()).await.unwrap().data, json!([{"id": "real"}]));
    assert_eq!(other.requests().len(), 0);
}

#[tokio::test]
async fn the_query_of_the_source_url_is_not_sent_with_calls() {
    let mock = database(json!({"data": []}));
    import(Source::url("db", mock.url("/v1?key=s3cret-key")))
        .await
        .unwrap()
        .call(search())
        .await
        .unwrap();
    assert_eq!(
        targets(&mock),
        ["/v1/info?key=s3cret-key", "/v1/info/structures?key=s3cret-key", "/v1/structures"]
    );
}

#[tokio::test]
async fn a_reply_is_held_to_the_response_bound() {
    let mock = database(json!({"data": [{"id": "x".repeat(2000)}]}));
    let mut limits = LimitSettings::default();
    limits.max_response_bytes = 1000.try_into().ok();
    let router = import(Source::url("db", mock.url("/")).limits(limits)).await.unwrap();
    assert_eq!(router.call(search()).await.unwrap_err().code(), ErrorCode::ResponseTooLarge);
}

#[tokio::test]
async fn a_hidden_value_comes_back_in_no_warning_and_no_link() {
    let mock = database(json!({
        "data": [{"id": "a", "type": "structures", "attributes": {"_lab_gap": 47.11}}],
        "meta": {"warnings": [{"detail": "47.11 is provisional"}]},
        "links": {"next": "/v1/structures?sort=nsites%2C-_lab_gap&page_below=47.11"},
    }));
    let router = import(Source::url("db", mock.url("/")).hide("_lab_gap")).await.unwrap();
    let output = router.call(search()).await.unwrap();
    assert!(!format!("{output:?}").contains("47.11") && output.warnings.len() == 1, "{output:?}");
}

#[tokio::test]
async fn an_unversioned_url_is_followed_to_its_version_on_the_same_origin_alone() {
    let other = Mock::start().unwrap();
    let mock = database(json!({"data": []}));
    let moved = |origin: String| {
        move |request: &sr_demo::Request| {
            Reply::redirect(format!("{origin}/v1{}", request.target)).with_status(307)
        }
    };
    mock.on_request("/info*", moved(String::new())).on_request("/structures", moved(String::new()));
    let router = import(Source::url("db", mock.url("/info"))).await.unwrap();
    assert_eq!(router.call(search()).await.unwrap().data, json!([]));

    mock.on_request("/structures", moved(other.url("")));
    let error = router.call(search()).await.unwrap_err();
    assert_eq!((error.code(), other.connections()), (ErrorCode::UpstreamError, 0));
}
