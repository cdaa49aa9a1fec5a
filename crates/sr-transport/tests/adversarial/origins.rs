use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome, Result};
use sr_transport::{HeaderValue, Method, Redirects, Request, Response};

use crate::support::{TOKEN, auth, client, url};

async fn send(method: Method, home: &Mock, redirects: Redirects) -> Result<Response> {
    let key = json!({"in": "query", "name": "key", "value": TOKEN});
    let credentials = auth(json!({"bearer": TOKEN, "api_key": key}));
    let request = Request::new(method, &url(home, "/x"))
        .header("x-private", HeaderValue::from_static("1"))
        .credentials(&credentials);
    client().send(request.redirects(redirects)).await
}

#[tokio::test]
async fn a_call_follows_no_redirect_and_reports_its_location() {
    let (home, other) = (Mock::start().unwrap(), Mock::start().unwrap());
    for location in ["/y".to_owned(), other.url("/y")] {
        home.on("/x", Reply::redirect(format!("{location}?key={TOKEN}")).with_status(307));
        let error = send(Method::GET, &home, Redirects::None).await.unwrap().error();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::UpstreamError, Outcome::Unknown));
        assert!(error.message().ends_with(&format!("{location}?key=REDACTED")), "{error}");
        assert_eq!(home.take_requests().len(), 1);
    }
    assert_eq!(other.connections(), 0);
}

#[tokio::test]
async fn a_write_and_other_statuses_never_follow() {
    let home = Mock::start().unwrap();
    for (method, status) in [(Method::POST, 307), (Method::GET, 201), (Method::GET, 300)] {
        home.on("/x", Reply::redirect("/y").with_status(status));
        assert_eq!(send(method, &home, Redirects::AnyOrigin(5)).await.unwrap().status(), status);
        assert_eq!(home.take_requests().len(), 1);
    }
}

#[tokio::test]
async fn a_document_stays_on_its_origin() {
    let (home, other) = (Mock::start().unwrap(), Mock::start().unwrap());
    for location in [
        other.url(&format!("/{TOKEN}")),
        format!("//{}/y", other.address()),
        format!("https://{}/y", home.address()),
        format!("http://localhost:{}/y", home.address().port()),
        format!("http://{}@{}/y", home.address(), other.address()),
        format!("http://user@{}/y", home.address()),
        "file:///y".to_owned(),
    ] {
        home.on("/x", Reply::redirect(&location));
        let error = send(Method::GET, &home, Redirects::SameOrigin(5)).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::NetworkDenied, "{location}");
        assert!(!format!("{error:?}").contains(TOKEN));
        assert_eq!(home.take_requests().len(), 1);
    }
    assert_eq!(other.connections(), 0);
}

#[tokio::test]
async fn a_redirect_loop_ends_at_its_limit() {
    let home = Mock::serving(|_| Reply::redirect("/x")).unwrap();
    let error = send(Method::GET, &home, Redirects::SameOrigin(3)).await.unwrap_err();
    assert_eq!((error.code(), home.requests().len()), (ErrorCode::LimitExceeded, 4));
    assert!(home.requests().iter().all(|request| request.header("authorization").is_some()));
}

#[tokio::test]
async fn a_download_leaves_its_credentials_behind_for_good() {
    let (home, other) = (Mock::start().unwrap(), Mock::start().unwrap());
    home.on("/x", Reply::redirect(other.url("/y"))).on("/z", Reply::text("done"));
    other.on("/y", Reply::redirect(home.url("/z")));
    assert_eq!(send(Method::GET, &home, Redirects::AnyOrigin(2)).await.unwrap().body(), "done");
    for request in [other.requests(), home.requests_to("/z")].concat() {
        assert!(!format!("{request:?}").contains(TOKEN) && request.header("x-private").is_none());
    }
}

#[tokio::test]
async fn a_target_cannot_change_the_origin() {
    let (home, other) = (Mock::start().unwrap(), Mock::start().unwrap());
    let origin = url(&home, "/").origin().clone();
    for (method, target) in [
        (Method::GET, format!("@{}/", other.address())),
        (Method::GET, String::new()),
        (Method::GET, "/x#fragment".into()),
        (Method::GET, "/x HTTP/1.1\r\nHost: a".into()),
        (Method::CONNECT, "/".into()),
    ] {
        let error = client().send(Request::at(method, &origin, target)).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::InvalidArguments);
    }
    assert_eq!(home.connections() + other.connections(), 0);
}

#[tokio::test]
async fn a_moved_request_is_repeated_whole_on_its_own_origin_alone() {
    let (home, other) = (Mock::start().unwrap(), Mock::start().unwrap());
    for (status, location, is_followed) in [
        (307, format!("/y?key={TOKEN}"), true),
        (308, home.url("/y"), true),
        (302, "/y".to_owned(), false),
        (307, other.url("/y"), false),
        (308, format!("//{}/y", other.address()), false),
    ] {
        home.on("/x", Reply::redirect(location).with_status(status)).on("/y", Reply::status(200));
        let reply = send(Method::POST, &home, Redirects::Moved(5)).await.unwrap();
        assert_eq!(reply.status(), if is_followed { 200 } else { status });
        let last = home.take_requests().pop().unwrap();
        let path = if is_followed { "/y" } else { "/x" };
        assert_eq!((&*last.method, last.target.clone()), ("POST", format!("{path}?key={TOKEN}")));
        assert!(last.header("authorization").is_some());
    }
    assert_eq!(other.connections(), 0);
}

#[tokio::test]
async fn a_listed_origin_gets_no_credential_pin_or_body() {
    let [home, listed, other] = [(); 3].map(|()| Mock::start().unwrap());
    let origins = [url(&listed, "/").origin().clone()];
    let credentials = auth(json!({"api_key": {"in": "query", "name": "key", "value": TOKEN}}));
    let echo = format!("/y?tenant=acme&page=2&key={TOKEN}&key=signature");
    listed.on("/y", Reply::status(200)).on("/on", Reply::redirect(other.url("/y")));
    for (method, status, location, answer) in [
        (Method::GET, 307, listed.url(&echo), 200),
        (Method::POST, 303, listed.url(&echo), 200),
        (Method::POST, 307, listed.url(&echo), 307),
        (Method::GET, 302, other.url("/y"), 302),
        (Method::GET, 301, listed.url("/on"), 302),
    ] {
        home.on("/x", Reply::redirect(location).with_status(status));
        let request = Request::new(method, &url(&home, "/x?tenant=acme&page=2"))
            .header("x-tenant", HeaderValue::from_static("acme"))
            .body("acme")
            .credentials(&credentials)
            .redirects_to(&origins, 5, vec!["tenant".into()]);
        assert_eq!(client().send(request).await.unwrap().status(), answer);
    }
    let targets: Vec<_> = listed.requests().into_iter().map(|r| (r.method, r.target)).collect();
    let expected = ["/y?page=2&key=signature", "/y?page=2&key=signature", "/on"];
    assert_eq!(targets, expected.map(|target| ("GET".to_owned(), target.to_owned())));
    assert!(
        listed.requests().iter().all(|r| r.text().is_empty() && r.header("x-tenant").is_none())
    );
    assert_eq!(other.connections(), 0);
}

#[tokio::test]
async fn a_redirect_that_would_carry_a_credential_away_is_refused() {
    let [home, listed] = [(); 2].map(|()| Mock::start().unwrap());
    let origins = [url(&listed, "/").origin().clone()];
    let credentials = auth(json!({"bearer": TOKEN}));
    for target in [format!("/bot{TOKEN}/file"), format!("/file?from=%2Fx%3Fkey%3D{TOKEN}")] {
        home.on("/x", Reply::redirect(listed.url(&target)));
        let request = Request::get(&url(&home, "/x")).credentials(&credentials);
        let error = client().send(request.redirects_to(&origins, 5, vec![])).await.unwrap_err();
        assert_eq!((error.code(), listed.connections()), (ErrorCode::NetworkDenied, 0));
        assert!(!json!(error).to_string().contains(TOKEN));
    }
}
