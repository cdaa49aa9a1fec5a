use std::time::Duration;

use serde_json::json;
use sr_demo::Reply;
use sr_model::{ErrorCode, Outcome, ToolSpec};
use sr_ports::Adapter;

use crate::support::{
    TOKEN, authorize, bind, call, calls, document, import, parameters, serve, source,
};

#[tokio::test]
async fn servers_resolve_against_the_document_and_the_first_on_its_origin_wins() {
    for (servers, target) in [
        (json!([]), "/x"),
        (json!(["/v1/"]), "/v1/x"),
        (json!(["v2"]), "/spec/v2/x"),
        (json!(["https://a.test/v1", "/v3?fixed=1", "/v4"]), "/v3/x?fixed=1"),
    ] {
        let mock = serve(document(json!({"servers": servers})));
        call(&source(&mock, json!({})), json!({})).await.unwrap();
        assert_eq!(calls(&mock), [target]);
    }
}

#[tokio::test]
async fn relative_servers_follow_the_document_to_where_it_moved() {
    let mock = serve(json!({}));
    mock.on("/spec/api", Reply::redirect("/new/api"));
    mock.on("/new/api", Reply::json(document(json!({"servers": ["v1"]}))));
    call(&source(&mock, json!({})), json!({})).await.unwrap();
    assert_eq!(calls(&mock), ["/new/v1/x"]);
}

#[tokio::test]
async fn an_empty_path_calls_the_base_url_exactly() {
    let mock = serve(document(json!({"http": {"method": "POST", "path": ""}})));
    call(&source(&mock, json!({"base_url": mock.url("/rpc/")})), json!({})).await.unwrap();
    assert_eq!(calls(&mock), ["/rpc/"]);
}

#[tokio::test]
async fn a_stored_contract_binds_without_an_import() {
    let mock = serve(document(json!({"servers": ["v1"]})));
    let stored =
        serde_json::to_value(import(&source(&mock, json!({}))).await.unwrap().tool).unwrap();
    let tool: ToolSpec = serde_json::from_value(stored).unwrap();
    let binding = source(&mock, json!({})).bind(&tool).unwrap();
    binding
        .invoker()
        .invoke(&authorize(&binding, json!({}), json!({}), None).unwrap())
        .await
        .unwrap();
    assert_eq!(mock.requests_to("/spec/api").len(), 1);
    assert_eq!(calls(&mock), ["/spec/v1/x"]);
}

#[tokio::test]
async fn paging_headers_reach_the_caller_and_cookies_do_not() {
    let mock = serve(document(json!({})));
    let sent = [
        ("Link", "</x?p=2>; rel=next"),
        ("Link", "</x?p=9>; rel=last"),
        ("X-Total-Count", "90"),
        ("X-Next-Page", "2"),
        ("Set-Cookie", "page=1"),
        ("X-Next-Auth-Token", "t"),
        ("X-Request-Id", "7"),
    ];
    mock.on("/x", sent.iter().fold(Reply::json(json!([])), |reply, (k, v)| reply.header(*k, *v)));
    let output = call(&source(&mock, json!({})), json!({})).await.unwrap();
    let link = "</x?p=2>; rel=next, </x?p=9>; rel=last";
    assert_eq!(
        json!(output.headers),
        json!({"link": link, "x-total-count": "90", "x-next-page": "2"})
    );
}

#[tokio::test]
async fn every_failure_says_what_became_of_the_call() {
    use ErrorCode::{
        InvalidResponse, ResponseTooLarge, Timeout, UpstreamError, UpstreamUnreachable,
    };
    let mock = serve(document(json!({"effect": "mutating"})));
    let keys = json!({"timeout_seconds": 1.5, "limits": {"max_response_bytes": 20}});
    for (reply, expected) in [
        (Reply::status(422), (UpstreamError, Outcome::Rejected, false)),
        (Reply::status(503), (UpstreamError, Outcome::Unknown, true)),
        (Reply::redirect("/y"), (UpstreamError, Outcome::Unknown, false)),
        (Reply::text("no JSON"), (InvalidResponse, Outcome::Applied, false)),
        (Reply::text("x".repeat(21)), (ResponseTooLarge, Outcome::Applied, false)),
        (Reply::reset(), (UpstreamUnreachable, Outcome::Unknown, true)),
        (Reply::stall(), (Timeout, Outcome::Unknown, true)),
    ] {
        mock.on("/x", reply);
        let error = call(&source(&mock, keys.clone()), json!({})).await.unwrap_err();
        assert_eq!((error.code(), error.outcome(), error.is_transient()), expected);
        assert_eq!(calls(&mock), ["/x"]);
    }
}

#[tokio::test]
async fn an_upstream_error_carries_its_words_its_wait_and_a_cure() {
    let mock = serve(document(json!({"auth": [[{"name": "jwt", "scheme": "bearer"}]]})));
    let busy =
        Reply::json(json!({"message": "slow down"})).with_status(429).header("retry-after", "3");
    mock.on_each("/x", [busy, Reply::status(401)]);
    let error = call(&source(&mock, json!({})), json!({})).await.unwrap_err();
    assert_eq!(error.upstream().unwrap().body, json!({"message": "slow down"}));
    assert_eq!(error.retry_after(), Some(Duration::from_secs(3)));
    let error = call(&source(&mock, json!({})), json!({})).await.unwrap_err();
    assert!(error.help().unwrap().contains("auth: {bearer:"));
}

#[tokio::test]
async fn a_preview_shows_the_request_with_credentials_by_name_only() {
    let mock = serve(document(json!({"parameters": parameters(&["query:q", "header:X-A"])})));
    let oauth = json!({"token_url": mock.url("/token"), "client_id": "a", "client_secret": TOKEN});
    let auth = json!({"oauth": oauth, "api_key": {"in": "query", "name": "key", "value": "short"}});
    let keys = json!({"base_url": mock.url("/v1?sig=tiny"), "auth": auth, "trusted_headers": {"X-B": "b"}});
    let binding = bind(&source(&mock, keys)).await;
    let call = authorize(&binding, json!({"q": TOKEN, "X-A": "a"}), json!({}), None).unwrap();

    let preview = binding.invoker().preview(call.call()).unwrap();
    assert_eq!(preview.url, mock.url("/v1/x?sig=***&q=REDACTED&key=REDACTED"));
    let headers = json!({"X-A": "a", "Content-Type": "application/x-www-form-urlencoded",
                         "x-b": "REDACTED", "authorization": "REDACTED"});
    assert_eq!(json!(preview.headers), headers);
    assert_eq!(calls(&mock), [""; 0]);
}
