use std::time::Duration;

use serde_json::json;
use sr_transport::Method;

use crate::support::{Site, note, with};

const LIST: &str = "/console/approvals";

#[tokio::test]
async fn no_credential_of_mcp_opens_the_console() {
    let mut site = Site::start(json!({})).await;
    let jwt = json!({"issuer": site.provider.url(""), "audience": "mcp", "jwks_url": site.provider.url("/keys")});
    let key = json!({"key": "key-of-operator", "subject": "operator", "roles": ["operators"]});
    site.replicas.clear();
    site.add_replica(&json!({"gateway": {"auth": {"jwt": jwt, "api_keys": [key]}}})).await;
    let id = site.park("analyst", &note("hello")).await;
    let token =
        site.provider.token(&json!({"sub": "operator", "aud": "mcp", "roles": ["operators"]}));
    for credential in ["key-of-operator", &token] {
        let mut browser = site.browser();
        browser.headers.push(("authorization", format!("Bearer {credential}")));
        assert_eq!(browser.get("/metrics").await.status, 200);
        browser.headers.push(("x-api-key", credential.to_owned()));
        browser.cookies.insert("__Host-sr_session".to_owned(), credential.to_owned());
        assert_eq!(browser.get(&format!("/console/open?code={credential}")).await.status, 401);
        assert_eq!(browser.get(LIST).await.lacks(&["hello"]).status, 401);
        assert_eq!(
            browser.send(Method::POST, LIST, &[("id", &id), ("answer", "grant")]).await.status,
            401
        );
    }
    assert_eq!(site.sign_in("operator").await.get("/metrics").await.status, 401);
    site.assert_waits("analyst", &note("hello"), &id).await;
}

#[tokio::test]
async fn only_the_answer_to_this_very_sign_in_begins_a_session() {
    let site = Site::start(json!({})).await;
    let mut browser = site.browser();
    let start = browser.get("/console/sign-in?next=//elsewhere.example/console/").await;
    let answer = |changes| {
        site.provider.consent(start.header("location"), &with(json!({"sub": "operator"}), &changes))
    };
    let wrong = [
        (answer(json!({"aud": "mcp"})), "another audience"),
        (answer(json!({"aud": ["console", "mcp"], "azp": "mcp"})), "another sign-in"),
        (answer(json!({"nonce": "another"})), "another sign-in"),
        (answer(json!({"nonce": null})), "another sign-in"),
        (answer(json!({"iss": "https://other.example"})), "another issuer"),
        (answer(json!({"exp": 1})), "expired"),
        (answer(json!({"forged": true})), "signature"),
        (answer(json!({"challenge": "another browser's"})), "invalid_grant"),
        (answer(json!({})).replace("state=", "state=x"), "another login's state"),
        (answer(json!({})) + "&iss=https://other.example", "comes from"),
    ];
    for (path, said) in wrong {
        assert!(browser.get(&path).await.shows(&["You were not signed in", said]).status >= 400);
        assert_eq!(browser.get(LIST).await.status, 401);
    }
    assert_eq!(site.browser().get(&answer(json!({}))).await.status, 403);
    assert_eq!(browser.get(&answer(json!({}))).await.header("location"), "/console");
    assert_eq!(browser.get(LIST).await.status, 200);
}

#[tokio::test]
async fn an_unverified_address_is_nobodys_subject() {
    let mut site = Site::start(json!({})).await;
    let sign_in =
        json!({"issuer": site.provider.url(""), "client_id": "console", "subject_claim": "email"});
    site.replicas.clear();
    site.add_replica(&json!({"console": {"sign_in": sign_in}})).await;
    let mut browser = site.browser();
    let start = browser.get("/console/sign-in").await;
    let claims = json!({"sub": "u-17", "email": "operator@tools.example", "email_verified": false});
    browser
        .get(&site.provider.consent(start.header("location"), &claims))
        .await
        .shows(&["not verified"]);
    assert_eq!(browser.get(LIST).await.status, 401);
}

#[tokio::test]
async fn a_cookie_that_is_changed_foreign_or_signed_out_is_no_session() {
    let mut site = Site::start(json!({})).await;
    let mut operator = site.sign_in("operator").await;
    let (name, sealed) = operator.cookies.clone().pop_first().unwrap();
    let mut other = site.browser();
    other.get("/console/sign-in").await;
    let of_another_kind = other.cookies.pop_first().unwrap().1;
    for value in
        [sealed.to_lowercase(), format!("{sealed}AAAA"), "AAAA".to_owned(), of_another_kind]
    {
        other.cookies.insert(name.clone(), value);
        assert_eq!(other.get(LIST).await.status, 401);
    }
    site.add_replica(&json!({"console": {"secret": "another secret of thirty-two characters"}}))
        .await;
    let mut elsewhere = operator.clone();
    elsewhere.replicas = vec![site.replicas[2].1];
    assert_eq!(elsewhere.get(LIST).await.status, 401);

    let (mut copy, page) = (operator.clone(), operator.get(LIST).await);
    operator.submit(&page, "/console/sign-out", &[]).await;
    assert!(operator.cookies.is_empty());
    assert_eq!([copy.get(LIST).await.status, copy.get(LIST).await.status], [401; 2]);
}

#[tokio::test]
async fn a_session_expires() {
    let site = Site::start(json!({"console": {"session_seconds": 1}})).await;
    let mut operator = site.sign_in("operator").await;
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert_eq!(operator.get(LIST).await.status, 401);
}

#[tokio::test]
async fn the_local_link_works_once_and_that_console_serves_no_mcp() {
    let site = Site::start(json!({"local": true})).await;
    let id = site.park("", &note("mine")).await;
    let (mut owner, mut other) = (site.browser(), site.browser());
    for path in ["/console/open", "/console/open?code=guess", "/console/sign-in", "/mcp"] {
        assert_eq!(other.get(path).await.status, 401);
    }
    assert!(site.mcp("analyst", json!({}), &json!({"name": "read"})).await.is_null());
    assert_eq!(owner.get(&site.link).await.status, 303);
    other.get(&site.link).await.shows(&["works once"]);
    assert_eq!(other.get(LIST).await.status, 401);
    owner.answer("grant", &[&id]).await;
    assert_eq!(site.call("", "write", &note("mine")).await["ok"], true);
}
