use futures::future::join_all;
use serde_json::{Value, json};
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome};
use sr_transport::{Auth, Credentials, OAuth, Request, SchemaHeaders, TrustedHeaders};

use crate::support::{TOKEN, auth, client, get, url};

async fn sent_with(credentials: &Credentials) -> sr_demo::Request {
    let mock = Mock::start().unwrap();
    client().send(Request::get(&url(&mock, "/x?a=1")).credentials(credentials)).await.unwrap();
    mock.take_requests().remove(0)
}

#[tokio::test]
async fn each_scheme_travels_in_its_place() {
    let key = |place| json!({"api_key": {"in": place, "name": "key", "value": "k1"}});
    for (setting, header, value) in [
        (json!({"bearer": "t1\n"}), "authorization", "Bearer t1"),
        (
            json!({"basic": {"username": "al", "password": "p:w"}}),
            "authorization",
            "Basic YWw6cDp3",
        ),
        (json!({"basic": {"username": "al"}}), "authorization", "Basic YWw6"),
        (key("header"), "key", "k1"),
        (key("cookie"), "cookie", "key=k1"),
    ] {
        let request = sent_with(&auth(setting)).await;
        assert_eq!((request.header(header), &*request.target), (Some(value), "/x?a=1"));
    }
}

#[tokio::test]
async fn each_scheme_can_be_set_from_code() {
    let authority = Mock::serving(|_| Reply::json(json!({"access_token": "t2"}))).unwrap();
    let oauth = OAuth::new(url(&authority, "/token"), "id", "pw");
    let oauth = oauth.scope("read").param("audience", "shop").secret_in_body();
    for (auth, header) in [
        (Auth::bearer("t1"), "Bearer t1"),
        (Auth::basic("al", "pw"), "Basic YWw6cHc="),
        (Auth::oauth(oauth), "Bearer t2"),
    ] {
        let request =
            sent_with(&Credentials::new(&TrustedHeaders::default(), &auth).unwrap()).await;
        assert_eq!(request.header("authorization"), Some(header));
    }
    let form =
        "grant_type=client_credentials&scope=read&client_id=id&client_secret=pw&audience=shop";
    assert_eq!(authority.requests()[0].text(), form);
}

#[tokio::test]
async fn query_keys_are_encoded_and_previewed_without_their_values() {
    let credentials = auth(json!({"api_key": [
        {"in": "query", "name": "key", "value": "a&b=c d"},
        {"in": "query", "name": "app", "value": 7},
    ]}));
    assert_eq!(sent_with(&credentials).await.target, "/x?a=1&key=a%26b%3Dc%20d&app=7");
    assert_eq!(credentials.preview_target("/x"), "/x?key=REDACTED&app=REDACTED");
    assert!(!credentials.is_empty());
}

#[tokio::test]
async fn cookies_share_one_header() {
    let mut trusted = TrustedHeaders::default();
    trusted.insert("Cookie", "a=1");
    let key = Auth::api_key(sr_transport::KeyPlace::Cookie, "b", "2");
    let request = sent_with(&Credentials::new(&trusted, &key).unwrap()).await;
    assert_eq!(request.header("cookie"), Some("a=1; b=2"));
}

#[tokio::test]
async fn overlaid_headers_replace_those_of_the_same_name_in_any_case() {
    let headers = |value| serde_json::from_value::<TrustedHeaders>(value).unwrap();
    let merged = headers(json!({"X-A": "1", "X-B": "2"})).overlaid(&headers(json!({"x-b": "3"})));
    let request = sent_with(&Credentials::new(&merged, &Auth::default()).unwrap()).await;
    assert_eq!((request.header("x-a"), request.header("x-b")), (Some("1"), Some("3")));
}

#[test]
fn format_headers_are_no_secrets() {
    let mut headers = SchemaHeaders::default();
    headers.insert("Accept", "application/json");
    let credentials = Credentials::for_documents(&headers).unwrap();
    assert!(credentials.is_empty());
    assert_eq!(credentials.masker().text("application/json"), "application/json");
    assert!(headers.hold(&"json".into()) && !headers.hold(&"yaml".into()));
}

#[test]
fn contradictory_settings_are_refused() {
    let oauth = json!({"token_url": "http://localhost/t", "client_id": "a", "client_secret": "b"});
    for (headers, setting) in [
        (json!({}), json!({"bearer": "a", "basic": {"username": "b"}})),
        (json!({}), json!({"bearer": "a", "oauth": oauth})),
        (json!({"authorization": "x"}), json!({"bearer": "a"})),
        (json!({}), json!({"basic": {"username": "a:b"}})),
        (json!({}), json!({"api_key": {"in": "cookie", "name": "a", "value": "1; admin=1"}})),
    ] {
        let headers = serde_json::from_value(headers).unwrap();
        let error = Credentials::new(&headers, &serde_json::from_value(setting).unwrap());
        assert_eq!(error.unwrap_err().code(), ErrorCode::InvalidConfig);
    }
    let typo = serde_json::from_value::<Auth>(json!({"api_key": {"nmae": "a", "value": "b"}}));
    assert!(typo.unwrap_err().to_string().contains("nmae"));
}

/// A server that issues `access-token-1`, `access-token-2`… and echoes the token of each call.
fn authority(expires_in: Value, more: Value) -> (Mock, Credentials) {
    let mock = Mock::serving(|call| Reply::text(call.header("authorization").unwrap())).unwrap();
    let mut issued = 0;
    mock.on_request("POST /token", move |_| {
        issued += 1;
        let token = format!("access-token-{issued}");
        Reply::json(
            json!({"access_token": token, "token_type": "Bearer", "expires_in": expires_in}),
        )
    });
    let mut oauth =
        json!({"token_url": mock.url("/token"), "client_id": "a b", "client_secret": TOKEN});
    oauth.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    (mock, auth(json!({"oauth": oauth})))
}

fn bearers(mock: &Mock) -> Vec<String> {
    mock.requests_to("/x").iter().map(|call| call.header("authorization").unwrap().into()).collect()
}

#[tokio::test]
async fn concurrent_callers_share_one_token_which_is_masked() {
    let more = json!({"scopes": ["read", "write"], "params": {"audience": "shop"}});
    let (mock, credentials) = authority(json!(3600), more);
    for reply in join_all((0..16).map(|_| get(&mock, &credentials))).await {
        assert_eq!(reply.unwrap().body(), "Bearer REDACTED");
    }
    assert_eq!(bearers(&mock), ["Bearer access-token-1"; 16]);
    let [grant] = mock.requests_to("/token").try_into().unwrap();
    assert_eq!(grant.text(), "grant_type=client_credentials&scope=read+write&audience=shop");
    assert_eq!(grant.header("authorization"), Some("Basic YSUyMGI6czNjcmV0LXRva2Vu"));
}

#[tokio::test]
async fn an_expired_token_is_renewed_once_for_all_who_wait() {
    let (mock, credentials) = authority(json!("0"), json!({"secret_in_body": true}));
    for _ in 0..2 {
        join_all((0..4).map(|_| get(&mock, &credentials))).await;
    }
    assert_eq!(
        bearers(&mock),
        [["Bearer access-token-1"; 4], ["Bearer access-token-2"; 4]].concat()
    );
    let grant = &mock.requests_to("/token")[0];
    assert!(grant.text().ends_with("&client_id=a+b&client_secret=s3cret-token"));
    assert_eq!(grant.header("authorization"), None);
    assert_eq!(credentials.masker().text("access-token-1"), "REDACTED");
}

#[tokio::test]
async fn a_refused_token_is_dropped_but_the_call_is_not_repeated() {
    let (mock, credentials) = authority(Value::Null, json!({}));
    mock.on_each("/x", [Reply::status(401), Reply::status(200)]);
    for status in [401, 200, 200] {
        assert_eq!(get(&mock, &credentials).await.unwrap().status(), status);
    }
    assert_eq!(bearers(&mock), [1, 2, 2].map(|n| format!("Bearer access-token-{n}")));
}

#[tokio::test]
async fn a_failed_grant_is_shared_masked_and_sends_no_call() {
    let (mock, credentials) = authority(Value::Null, json!({}));
    mock.on("POST /token", Reply::json(json!({"error": format!("bad {TOKEN}")})).with_status(503));
    for result in join_all((0..4).map(|_| get(&mock, &credentials))).await {
        let error = result.unwrap_err();
        assert_eq!((error.outcome(), error.is_transient()), (Outcome::NotSent, true));
        assert_eq!(error.upstream().unwrap().body, json!({"error": "bad REDACTED"}));
    }
    assert_eq!(mock.requests().len(), 1);
}

#[tokio::test]
async fn any_name_for_a_bearer_token_is_taken() {
    for (kind, is_taken) in [("BearerToken", true), ("jwt", true), ("DPoP", false)] {
        let (mock, credentials) = authority(Value::Null, json!({}));
        mock.on("POST /token", Reply::json(json!({"access_token": "t", "token_type": kind})));
        assert_eq!(get(&mock, &credentials).await.is_ok(), is_taken, "{kind}");
    }
}

#[tokio::test]
async fn a_token_outlives_a_failed_renewal_until_it_expires() {
    let wait = |seconds| tokio::time::sleep(std::time::Duration::from_secs(seconds));
    let (mock, credentials) = authority(json!(10), json!({}));
    get(&mock, &credentials).await.unwrap();
    mock.on("POST /token", Reply::status(503));
    wait(5).await;
    get(&mock, &credentials).await.unwrap();
    assert_eq!(bearers(&mock), ["Bearer access-token-1"; 2]);
    assert_eq!(mock.requests_to("/token").len(), 2);
    wait(5).await;
    assert_eq!(get(&mock, &credentials).await.unwrap_err().outcome(), Outcome::NotSent);
}
