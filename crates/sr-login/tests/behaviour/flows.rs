use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use oauth2::{PkceCodeChallenge, PkceCodeVerifier};
use serde_json::json;
use sr_demo::Reply;
use sr_model::Outcome;
use sr_transport::{Method, Request};

use crate::support::*;

#[tokio::test]
async fn a_browser_logs_in_on_loopback_and_a_wrong_state_does_not_end_the_wait() {
    let site = Site::new();
    let redirect = site.login().listen().await.unwrap();
    let attempt = site.login().begin(&client()).await.unwrap();
    assert_eq!(attempt.issuer(), site.issuer.url(""));
    let flow = attempt.with_browser(redirect.url()).await.unwrap();
    let asked = form(flow.url());
    let browser = async {
        let mut pages = Vec::new();
        for state in ["another", &asked["state"]] {
            assert!(site.token_requests().is_empty());
            let url = format!("{}?code=the-code&state={state}", asked["redirect_uri"]);
            let page = client().send(Request::get(&url.parse().unwrap())).await.unwrap();
            pages.push(page.status().as_u16());
        }
        pages
    };
    let (done, pages) = tokio::join!(redirect.finish(flow), browser);
    assert_eq!((done.unwrap().status.scopes, pages), (vec!["read".to_owned()], vec![400, 200]));

    let sent = &site.token_requests()[0];
    let verifier = PkceCodeVerifier::new(sent["code_verifier"].clone());
    assert_eq!(
        PkceCodeChallenge::from_code_verifier_sha256(&verifier).as_str(),
        asked["code_challenge"]
    );
    for request in [sent, &asked] {
        assert_eq!(
            (&*request["client_id"], &request["resource"]),
            ("new-client", &site.api.url("/mcp"))
        );
    }
    assert_eq!(site.read().await.unwrap(), "1: Bearer REDACTED");
}

#[tokio::test]
async fn the_device_flow_waits_for_the_person_and_takes_replies_as_servers_write_them() {
    let site = Site::new();
    let codes = json!({
        "device_code": "device", "user_code": "WXYZ", "expires_in": "600", "interval": 0,
        "verification_url": site.issuer.url("/enter"),
    });
    let claims = BASE64_URL_SAFE_NO_PAD.encode(r#"{"sub": "7", "email": "ann@mail.example"}"#);
    let granted = json!({"access_token": "a", "expires_in": "60", "scope": ["read"], "id_token": format!("e30.{claims}.")});
    site.issuer.on("/device", Reply::json(codes));
    let pending = oauth_error("authorization_pending").with_status(200);
    site.issuer.on_each("/token", [pending, Reply::json(granted)]);

    let flow = site.login().begin(&client()).await.unwrap().with_device().await.unwrap();
    assert_eq!((flow.url(), flow.user_code()), (&*site.issuer.url("/enter"), "WXYZ"));
    let status = flow.finish().await.unwrap().status;
    assert_eq!((status.account.as_deref(), status.renews), (Some("ann@mail.example"), false));
    assert_eq!(site.login().status().await.unwrap(), Some(status));
}

#[tokio::test]
async fn a_denied_consent_is_named_and_the_earlier_login_stays() {
    let site = Site::configured();
    let error = site.log_in().await.answer("error=access_denied").await.unwrap_err();
    assert_eq!(error.message(), "consent was denied");
    assert!(site.read().await.is_ok());
}

#[tokio::test]
async fn the_next_login_asks_for_the_scopes_that_a_call_lacked() {
    let site = Site::new();
    let demand = r#"Bearer error="insufficient_scope", scope="write""#;
    site.log_in().await.api.on("/mcp/write", Reply::status(403).header("www-authenticate", demand));
    let refused =
        send(&credentials(&site.login()), Method::POST, &site.api.url("/mcp/write")).await;
    assert_needs_login(&refused.unwrap_err(), Outcome::Rejected, "the scope `write`");
    assert!(site.read().await.is_ok());
    assert_eq!(form(site.start().await.unwrap().url())["scope"], "read write");
}

#[tokio::test]
async fn a_running_process_sees_a_login_and_a_logout_at_once() {
    let site = Site::new();
    site.issuer.on("/revoke", Reply::status(200));
    let (running, url) = (credentials(&site.login()), site.api.url("/mcp"));
    let read = async || send(&running, Method::GET, &url).await;
    assert_needs_login(&read().await.unwrap_err(), Outcome::NotSent, "nobody is logged in");
    for expected in ["1: Bearer REDACTED", "2: Bearer REDACTED"] {
        site.log_in().await;
        assert_eq!(read().await.unwrap(), expected);
    }
    let done = site.login().logout(&client()).await.unwrap();
    assert!(done.was_logged_in && done.revoked.unwrap().is_ok());
    assert_eq!(form(&site.issuer.requests_to("/revoke")[0].text())["token"], "refresh-token-2");
    assert_needs_login(&read().await.unwrap_err(), Outcome::NotSent, "nobody is logged in");
}
