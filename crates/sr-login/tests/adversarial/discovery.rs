//! No server or answer chooses where a code, a client or a token goes.

use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome};
use sr_transport::{AddressPolicy, Client, Method, Network};

use crate::support::*;

#[tokio::test]
async fn metadata_of_another_resource_or_issuer_or_without_pkce_starts_no_login() {
    for case in 0..5 {
        let site = Site::new();
        match case {
            0 => site.describe_resource(json!({"resource": site.issuer.url("/mcp")})),
            1 => site.describe_resource(json!({"resource": site.api.url("/m")})),
            2 => site.describe_issuer(json!({"issuer": site.api.url("")})),
            3 => site.describe_issuer(json!({"code_challenge_methods_supported": ["plain"]})),
            _ => site.describe_issuer(json!({"code_challenge_methods_supported": null})),
        }
        assert_eq!(site.start().await.err().unwrap().code(), ErrorCode::InvalidResponse, "{case}");
        assert!(site.issuer.requests_to("/register").is_empty());
    }
}

#[tokio::test]
async fn an_answer_from_another_issuer_or_login_is_not_redeemed() {
    let site = Site::new();
    site.describe_issuer(json!({"authorization_response_iss_parameter_supported": true}));
    let own = site.issuer.url("");
    for rest in [
        String::new(),
        format!("iss={own}/"),
        format!("iss={own}&iss=other"),
        format!("iss={own}&state=another"),
        "iss=other&error=access_denied".to_owned(),
    ] {
        let error = site.answer(&format!("code=the-code&{rest}")).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidResponse, "{rest}");
    }
    assert!(site.token_requests().is_empty());
    site.answer(&format!("code=the-code&iss={own}")).await.unwrap();
}

#[tokio::test]
async fn after_a_change_of_authorization_server_nothing_is_sent_until_the_next_login() {
    let (site, other) = (Site::new(), Site::new());
    site.log_in().await.describe_resource(json!({"authorization_servers": [other.issuer.url("")]}));
    assert_needs_login(&site.read().await.unwrap_err(), Outcome::NotSent, "has left");
    assert_eq!(
        (site.calls(), site.issuer.requests().len(), other.issuer.requests().len()),
        (0, 0, 0)
    );
    let attempt = site.login().begin(&client()).await.unwrap();
    assert_eq!(attempt.earlier_issuer(), Some(&*site.issuer.url("")));
}

#[tokio::test]
async fn a_configured_client_is_shown_to_no_new_authorization_server() {
    let (mut site, other) = (Site::new(), Site::new());
    site.settings = json!({"client_id": "app", "client_secret": "client-secret"});
    site.log_in().await.describe_resource(json!({"authorization_servers": [other.issuer.url("")]}));
    assert_eq!(site.start().await.err().unwrap().code(), ErrorCode::LoginRequired);
    site.settings["issuer"] = site.issuer.url("").into();
    assert_eq!(site.start().await.err().unwrap().code(), ErrorCode::InvalidConfig);
    assert!(other.token_requests().is_empty());
}

#[tokio::test]
async fn a_token_serves_one_destination_client_token_url_and_principal() {
    let (mut site, elsewhere) = (Site::configured(), Mock::start().unwrap());
    let (own, url) = (site.log_in().await.login(), site.api.url("/mcp"));
    let mut others = vec![own.for_principal("ann"), site.login_to(&site.api.url("/v2/mcp"))];
    let settings = site.settings.clone();
    for key in ["client_id", "token_url", "issuer", "resource"] {
        site.settings = settings.clone();
        site.settings[key] = elsewhere.url("/other").into();
        others.push(site.login());
    }
    for other in others {
        let error = send(&credentials(&other), Method::GET, &url).await.unwrap_err();
        assert_needs_login(&error, Outcome::NotSent, "nobody is logged in");
    }
    let error = send(&credentials(&own), Method::GET, &elsewhere.url("/mcp")).await.unwrap_err();
    assert_needs_login(&error, Outcome::NotSent, "is not for");
    assert_eq!((site.calls(), elsewhere.requests().len()), (0, 0));
}

#[tokio::test]
async fn a_token_endpoint_is_not_followed_elsewhere_and_its_errors_are_masked() {
    let (mut site, elsewhere) = (Site::configured(), Mock::start().unwrap());
    site.settings["client_secret"] = "client-secret".into();
    let echo = json!({"error": "invalid_request", "error_description": "client-secret the-code"});
    let moved = Reply::redirect(elsewhere.url("/token")).with_status(307);
    for reply in [moved, Reply::json(echo).with_status(400), Reply::text("access_token=the-code")] {
        site.issuer.on("/token", reply);
        let error = json!(site.answer("code=the-code").await.unwrap_err()).to_string();
        assert!(!error.contains("client-secret") && !error.contains("the-code"), "{error}");
    }
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn discovery_obeys_the_address_policy() {
    let site = Site::new();
    let policy = AddressPolicy::new(Network::PublicOnly, None);
    let client = Client::builder().address_policy(policy).build().unwrap();
    assert_eq!(site.login().begin(&client).await.err().unwrap().code(), ErrorCode::NetworkDenied);
    assert!(site.api.requests().is_empty());
}
