//! A refresh token is spent once, and a write is sent once.

use std::time::Duration;

use futures::future::join_all;
use sr_demo::Reply;
use sr_model::{ErrorCode, Outcome};
use sr_transport::Method;

use crate::support::*;

async fn expired() -> Site {
    let site = Site::configured();
    site.grants().lifetime = Some(1);
    site.log_in().await;
    tokio::time::sleep(Duration::from_millis(1100)).await;
    site
}

#[tokio::test]
async fn many_calls_of_many_processes_refresh_once() {
    let (site, processes) = (expired().await, 4);
    site.grants().delay = Duration::from_millis(50);
    let all: Vec<_> = (0..processes).map(|_| credentials(&site.login())).collect();
    let url = site.api.url("/mcp");
    let calls = all.iter().cycle().take(processes * 8).map(|it| send(it, Method::GET, &url));
    for result in join_all(calls).await {
        assert_eq!(result.unwrap(), "2: Bearer REDACTED");
    }
    assert_eq!(site.token_requests().len(), 1);
}

#[tokio::test]
async fn a_caller_that_gives_up_does_not_lose_the_rotated_token() {
    let site = expired().await;
    site.grants().delay = Duration::from_millis(300);
    let has_asked = async {
        while site.token_requests().is_empty() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! { _ = site.read() => {}, () = has_asked => {} }
    assert_eq!(site.read().await.unwrap(), "2: Bearer REDACTED");
    assert_eq!(site.token_requests().len(), 1);
}

#[tokio::test]
async fn after_a_401_a_read_is_repeated_once_and_a_write_is_not() {
    let site = Site::configured();
    site.log_in().await.grants().revoked = 1;
    assert_eq!((site.read().await.unwrap(), site.calls()), ("2: Bearer REDACTED".into(), 2));

    site.grants().revoked = 2;
    let write =
        async || send(&credentials(&site.login()), Method::POST, &site.api.url("/mcp")).await;
    let error = write().await.unwrap_err();
    assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, Outcome::Rejected));
    assert_eq!(site.calls(), 3);
    assert_eq!(write().await.unwrap(), "3: Bearer REDACTED");

    site.grants().revoked = 100;
    assert_eq!(site.read().await.unwrap_err().outcome(), Outcome::Rejected);
    assert_eq!((site.calls(), site.token_requests().len()), (6, 3));
}

#[tokio::test]
async fn a_revoked_login_is_named_and_not_tried_again() {
    let site = Site::configured();
    site.log_in().await.grants().revoked = 1;
    site.issuer.on("/token", oauth_error("invalid_grant"));
    for outcome in [Outcome::Rejected, Outcome::NotSent] {
        assert_needs_login(&site.read().await.unwrap_err(), outcome, "was revoked");
    }
    assert_eq!((site.calls(), site.token_requests().len()), (1, 1));
    assert_eq!(site.login().status().await.unwrap(), None);
}

#[tokio::test]
async fn an_outage_of_the_issuer_costs_one_request_and_no_login() {
    let site = expired().await;
    site.issuer.on("/token", Reply::text("cannot read refresh-token-1").with_status(503));
    let (running, url) = (credentials(&site.login()), site.api.url("/mcp"));
    for result in join_all((0..8).map(|_| send(&running, Method::GET, &url))).await {
        let error = result.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, Outcome::NotSent));
        assert_eq!(error.upstream().unwrap().body, "cannot read REDACTED");
    }
    assert_eq!((site.calls(), site.token_requests().len()), (0, 1));
    site.serve_tokens();
    assert_eq!(site.read().await.unwrap(), "2: Bearer REDACTED");
}
