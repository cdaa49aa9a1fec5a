use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::ErrorCode;
use sr_transport::{ProxySettings, Request};

use crate::support::{builder, url};

#[tokio::test]
async fn plain_requests_are_forwarded_with_the_proxy_login() {
    let echo =
        |request: &sr_demo::Request| Reply::text(request.header("proxy-authorization").unwrap());
    let (proxy, upstream) = (Mock::serving(echo).unwrap(), Mock::start().unwrap());
    let settings = ProxySettings::url(format!("http://al:long-password@{}", proxy.address()));
    let client = builder().proxy(settings).build().unwrap();
    let shown = format!("{client:?}");
    assert!(shown.starts_with("Client {") && !shown.contains("long-password"), "{shown}");

    let reply = client.send(Request::get(&url(&upstream, "/x?a=1"))).await.unwrap();
    let [request] = proxy.requests().try_into().unwrap();
    assert_eq!(request.target, upstream.url("/x?a=1"));
    assert_eq!(request.header("proxy-authorization"), Some("Basic YWw6bG9uZy1wYXNzd29yZA=="));
    assert_eq!(reply.body(), "REDACTED");
    assert_eq!(upstream.connections(), 0);
}

#[tokio::test]
async fn an_exempt_host_is_reached_directly_and_never_sees_the_login() {
    let (proxy, upstream) = (Mock::start().unwrap(), Mock::start().unwrap());
    let settings = ProxySettings::url(format!("http://al:pw@{}", proxy.address()));
    let client = builder().proxy(settings.no_proxy("127.0.0.1")).build().unwrap();
    client.send(Request::get(&url(&upstream, "/x"))).await.unwrap();
    assert_eq!(upstream.requests()[0].header("proxy-authorization"), None);
    assert_eq!(proxy.connections(), 0);
}

#[tokio::test]
async fn exemptions_take_the_usual_forms() {
    let (proxy, upstream) = (Mock::start().unwrap(), Mock::start().unwrap());
    let port = upstream.address().port();
    for (entry, host, is_direct) in [
        ("*", "127.0.0.1", true),
        ("*.corp.test", "api.corp.test", true),
        ("*.corp.test", "notcorp.test", false),
        (".corp.test", "corp.test", true),
        ("other.test, CORP.test", "a.b.corp.test", true),
        ("corp.test:PORT", "corp.test", true),
        ("corp.test:1", "corp.test", false),
        ("127.0.0.1:PORT", "127.0.0.1", true),
        ("127.0.*", "127.0.0.1", true),
        ("127.1.*.*", "127.0.0.1", false),
        ("[::1]:PORT, ::1, 127.0.0.0/8", "127.0.0.1", true),
    ] {
        let settings =
            ProxySettings::url(proxy.url("")).no_proxy(entry.replace("PORT", &port.to_string()));
        let url = format!("http://{host}:{port}/").parse().unwrap();
        builder().proxy(settings).build().unwrap().send(Request::get(&url)).await.unwrap();
        let arrived = [&upstream, &proxy].map(|mock| !mock.take_requests().is_empty());
        assert_eq!(arrived, [is_direct, !is_direct], "{entry}");
    }
}

#[test]
fn an_unusable_proxy_is_refused_rather_than_bypassed() {
    for setting in [
        json!({"url": "ftp://localhost"}),
        json!({"url": ""}),
        json!({"no_proxy": ["a"]}),
        json!({"url": "http://localhost", "no_proxy": ["http://a/b"]}),
    ] {
        let built = builder().proxy(serde_json::from_value(setting).unwrap()).build();
        assert_eq!(built.unwrap_err().code(), ErrorCode::InvalidConfig);
    }
}

/// A test cannot change its own environment safely, so this one runs itself again as a child.
#[tokio::test]
async fn the_environment_decides_except_for_loopback_or_when_ignored() {
    if let Ok(port) = std::env::var("UPSTREAM_PORT") {
        for (settings, host, path) in [
            (ProxySettings::default(), "a.test", "proxied"),
            (ProxySettings::default(), "exempt.test", "exempt"),
            (ProxySettings::default(), "localhost", "loopback"),
            (ProxySettings::direct(), "a.test", "ignored"),
        ] {
            let url = format!("http://{host}:{port}/{path}").parse().unwrap();
            builder().proxy(settings).build().unwrap().send(Request::get(&url)).await.unwrap();
        }
        return;
    }
    let (proxy, upstream) = (Mock::start().unwrap(), Mock::start().unwrap());
    let port = upstream.address().port();
    let child = std::process::Command::new(std::env::current_exe().unwrap())
        .arg("the_environment_decides")
        .env("UPSTREAM_PORT", port.to_string())
        .env("HTTP_PROXY", proxy.url(""))
        .env("NO_PROXY", "exempt.test")
        .output();
    assert!(child.unwrap().status.success());
    let targets = |mock: &Mock| Vec::from_iter(mock.requests().into_iter().map(|r| r.target));
    assert_eq!(targets(&proxy), [format!("http://a.test:{port}/proxied")]);
    assert_eq!(targets(&upstream), ["/exempt", "/loopback", "/ignored"]);
}
