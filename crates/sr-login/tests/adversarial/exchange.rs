//! A caller's token goes to the token endpoint, and each caller gets only their own in return.

use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_http::{Detect, Source, SourceSettings};
use sr_login::ExchangeSettings;
use sr_model::{ErrorCode, Outcome, Result};
use sr_policy::Principal;
use sr_transport::Method;

use crate::support::*;

struct Gateway {
    api: Mock,
    issuer: Mock,
    source: Source<Detect>,
}

fn exchanging(api: &Mock, token_url: &str) -> Result<Source<Detect>> {
    let keys = json!({"token_url": token_url, "client_id": "gateway", "client_secret": "s", "audience": "notes"});
    let mut source = SourceSettings::default();
    (source.name, source.url) = ("notes".into(), api.url("/").parse().ok());
    serde_json::from_value::<ExchangeSettings>(keys).unwrap().attach(&mut source)?;
    Ok(Source::new(source, Detect::new(Vec::new())))
}

impl Gateway {
    fn new() -> Self {
        let api = Mock::serving(|it| Reply::text(it.header("authorization").unwrap())).unwrap();
        let issuer = Mock::serving(|request| {
            let caller = form(&request.text()).remove("subject_token").unwrap();
            Reply::json(json!({"access_token": caller.replace("caller", "upstream")}))
        });
        let issuer = issuer.unwrap();
        Self { source: exchanging(&api, &issuer.url("/token")).unwrap(), api, issuer }
    }

    async fn call(&self, caller: Option<&Principal>) -> Result<String> {
        let credentials = self.source.context()?.caller_credentials(caller)?;
        send(&credentials, Method::GET, &self.api.url("/")).await
    }
}

fn caller(name: &str) -> Principal {
    Principal::new(name).with_token(format!("caller-token-of-{name}"))
}

#[tokio::test]
async fn each_principal_is_exchanged_once_and_seen_upstream_as_themselves() {
    let gateway = Gateway::new();
    let names = ["ann", "bob", "ann", "bob"];
    for name in names {
        assert_eq!(gateway.call(Some(&caller(name))).await.unwrap(), "Bearer REDACTED");
        let sent = gateway.api.take_requests().remove(0);
        assert_eq!(
            sent.header("authorization").unwrap(),
            format!("Bearer upstream-token-of-{name}")
        );
    }
    let asked: Vec<_> = gateway.issuer.requests().iter().map(|it| form(&it.text())).collect();
    assert_eq!((asked.len(), &*asked[0]["audience"]), (2, "notes"));
    assert_eq!(asked[0]["grant_type"], "urn:ietf:params:oauth:grant-type:token-exchange");
    gateway.call(Some(&caller("ann").with_role("admin"))).await.unwrap();
    assert_eq!(gateway.issuer.requests().len(), 3);
}

#[tokio::test]
async fn a_caller_without_a_token_gets_nothing_of_one_with_the_same_name() {
    let gateway = Gateway::new();
    gateway.call(Some(&caller("ann"))).await.unwrap();
    for principal in [None, Some(&Principal::new("ann"))] {
        let error = gateway.call(principal).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::LoginRequired, Outcome::NotSent));
    }
    assert_eq!(gateway.api.requests().len(), 1);
}

#[tokio::test]
async fn a_callers_token_is_neither_passed_on_nor_quoted_nor_stored() {
    let (gateway, ann) = (Gateway::new(), caller("ann"));
    let refusal = json!({"error": "invalid_grant", "error_description": "caller-token-of-ann"});
    for (reply, code) in [
        (Reply::json(json!({"access_token": "caller-token-of-ann"})), ErrorCode::InvalidResponse),
        (Reply::json(refusal).with_status(400), ErrorCode::LoginRequired),
        (Reply::redirect(gateway.api.url("/")).with_status(307), ErrorCode::UpstreamError),
    ] {
        gateway.issuer.on("/token", reply);
        let error = gateway.call(Some(&ann)).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (code, Outcome::NotSent));
        assert!(!format!("{} {ann:?}", json!([error, ann])).contains("caller-token"));
    }
    assert!(gateway.api.requests().is_empty());
    let in_the_clear = exchanging(&gateway.api, "http://login.example/token");
    assert_eq!(in_the_clear.unwrap_err().code(), ErrorCode::InvalidConfig);
}
