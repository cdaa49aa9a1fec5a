use serde_json::json;
use sr_demo::Mock;
use sr_model::ErrorCode;
use sr_model::wire::is_reserved_header;
use sr_transport::{Auth, Credentials, HeaderValue, Request};

use crate::support::{TOKEN, auth, client, url};

#[test]
fn reserved_names_are_known_in_any_spelling() {
    let reserved = "Authorization COOKIE Host Proxy-Authorization proxy_connection Content-Length \
                    Transfer_Encoding Connection Upgrade TE Expect X-HTTP-Method-Override \
                    x_method_override X-HTTP-Method X-Forwarded-Host Forwarded X-Original-URL";
    for name in reserved.split(' ').chain([" host "]) {
        assert!(is_reserved_header(name), "{name}");
    }
    for name in ["X-Request-Id", "If-Match", "Hostname", "X-Proxy-Id", "Idempotency-Key"] {
        assert!(!is_reserved_header(name), "{name}");
    }
}

#[test]
fn a_configured_header_cannot_split_or_reframe_a_request() {
    for headers in [
        json!({"X-A": format!("{TOKEN}\r\nX-B: b")}),
        json!({"X-A": format!("{TOKEN}\0")}),
        json!({format!("X-A: {TOKEN}"): ""}),
        json!({"Host": TOKEN}),
        json!({"Transfer-Encoding": TOKEN}),
        json!({"X-A": TOKEN, "x-a": TOKEN}),
    ] {
        let for_calls = serde_json::from_value(headers.clone()).unwrap();
        let for_documents = serde_json::from_value(headers).unwrap();
        for built in [
            Credentials::new(&for_calls, &Auth::default()),
            Credentials::for_documents(&for_documents),
        ] {
            let error = built.unwrap_err();
            assert_eq!(error.code(), ErrorCode::InvalidConfig);
            assert!(!format!("{error:?}").contains(TOKEN));
        }
    }
}

/// Callers keep arguments out of these headers, so none may be left off the list.
#[test]
fn every_header_that_carries_a_credential_is_named() {
    let key = |place| json!({"api_key": {"in": place, "name": "X-Key", "value": TOKEN}});
    let oauth = json!({"token_url": "http://localhost/", "client_id": "a", "client_secret": TOKEN});
    for (setting, name) in [
        (json!({"bearer": TOKEN}), "authorization"),
        (json!({"oauth": oauth}), "authorization"),
        (key("header"), "x-key"),
        (key("cookie"), "cookie"),
    ] {
        let credentials = auth(setting);
        assert_eq!(credentials.header_names().collect::<Vec<_>>(), [name]);
        assert!(!credentials.is_empty(), "{name}");
    }
}

#[tokio::test]
async fn a_request_cannot_bring_its_own_framing() {
    let mock = Mock::start().unwrap();
    for name in ["host", "content-length", "transfer-encoding", "upgrade"] {
        let request = Request::get(&url(&mock, "/x")).header(name, HeaderValue::from_static("1"));
        assert_eq!(client().send(request).await.unwrap_err().code(), ErrorCode::InvalidArguments);
    }
    assert_eq!(mock.connections(), 0);
}

#[tokio::test]
async fn a_credential_replaces_every_header_of_its_name() {
    let (mock, credentials) = (Mock::start().unwrap(), auth(json!({"bearer": TOKEN})));
    let forged = HeaderValue::from_static("Bearer forged");
    let request = Request::get(&url(&mock, "/x"))
        .header("authorization", forged.clone())
        .header("authorization", forged);
    client().send(request.credentials(&credentials)).await.unwrap();
    let [request] = mock.requests().try_into().unwrap();
    assert_eq!(request.header("authorization"), Some("Bearer s3cret-token"));
    assert!(!format!("{request:?}").contains("forged"));
}
