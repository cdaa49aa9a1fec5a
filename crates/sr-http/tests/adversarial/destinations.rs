use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome};
use sr_ports::Adapter;
use sr_transport::Network;

use crate::support::{
    Source, authorize, bind, call, calls, document, import, parameters, serve, source,
};

#[tokio::test]
async fn a_foreign_or_incomplete_server_is_only_a_suggestion() {
    let (home, other) = (serve(json!({})), serve(json!({})));
    for server in [
        other.url("/v1"),
        home.url("/{version}"),
        format!("//{}", other.address()),
        format!("http://{}@{}", home.address(), other.address()),
        format!("http://localhost:{}", home.address().port()),
    ] {
        home.on("/spec/api", sr_demo::Reply::json(document(json!({"servers": [server]}))));
        let error = call(&source(&home, json!({})), json!({})).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::Unbound, Outcome::NotSent));
    }
    assert_eq!((calls(&home).len(), other.connections()), (0, 0));
    call(&source(&home, json!({})).base_url(other.url("/v2")), json!({})).await.unwrap();
    assert_eq!(calls(&other), ["/v2/x"]);
}

#[tokio::test]
async fn a_local_file_approves_no_server() {
    let (mock, file) = (serve(json!({})), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, document(json!({"servers": [mock.url("")]})).to_string()).unwrap();
    let error = call(&Source::file("api", file.path()), json!({})).await.unwrap_err();
    assert_eq!((error.code(), mock.connections()), (ErrorCode::Unbound, 0));
}

#[tokio::test]
async fn no_path_leaves_the_base_path() {
    for (path, id) in [
        ("/../admin/{id}", "a"),
        ("/x/{id}", ".."),
        ("/x/{id}/y", "."),
        ("/x/{id}", "%2e%2E/.%2e/admin"),
        ("/x/{id}", "%2e%2E/admin"),
        ("/x/{id}", "..;/admin"),
        ("/x/{id}", "..\\admin"),
        ("/x/{id}", "a?admin=1"),
        ("/x/{id}", "a#b"),
        ("-admin/{id}", "a"),
    ] {
        let endpoint = json!({"http": {"method": "POST", "path": path}, "parameters": parameters(&["path:id"])});
        let mock = serve(document(endpoint));
        let source = source(&mock, json!({"base_url": mock.url("/v1")}));
        let error = call(&source, json!({"id": id})).await.unwrap_err();
        assert_eq!(
            (error.code(), calls(&mock).len()),
            (ErrorCode::InvalidArguments, 0),
            "{path} {id}"
        );
    }
}

#[tokio::test]
async fn a_binding_serves_only_the_servers_that_it_was_made_for() {
    let (old, new) = (serve(document(json!({}))), serve(document(json!({"servers": ["/admin"]}))));
    let (stale, fresh) =
        (bind(&source(&old, json!({}))).await, bind(&source(&new, json!({}))).await);
    let error = stale
        .invoker()
        .invoke(&authorize(&fresh, json!({}), json!({}), None).unwrap())
        .await
        .unwrap_err();
    assert_eq!((error.code(), calls(&old).len()), (ErrorCode::StaleContract, 0));
}

#[tokio::test]
async fn userinfo_and_the_address_policy_stop_imports_and_calls() {
    let mock = serve(document(json!({})));
    let tool = import(&source(&mock, json!({}))).await.unwrap().tool;
    let with_login = format!("http://al:hunter2@{}/spec/api", mock.address());
    for source in [Source::url("api", &with_login), source(&mock, json!({})).base_url(&with_login)]
    {
        let error = import(&source).await.unwrap_err();
        assert!(
            error.code() == ErrorCode::NetworkDenied && !format!("{error:?}").contains("hunter2")
        );
    }
    for source in [
        source(&mock, json!({})).network(Network::PublicOnly),
        source(&mock, json!({"allowed_hosts": ["a.test"]})),
    ] {
        assert_eq!(import(&source).await.unwrap_err().code(), ErrorCode::NetworkDenied);
        let binding = source.bind(&tool).unwrap();
        let call = authorize(&binding, json!({}), json!({}), None).unwrap();
        assert_eq!(
            binding.invoker().invoke(&call).await.unwrap_err().code(),
            ErrorCode::NetworkDenied
        );
    }
    assert_eq!(mock.connections(), 1);
}

#[tokio::test]
async fn only_a_read_follows_a_redirect_and_only_to_a_listed_origin() {
    let files = Mock::serving(|_| Reply::json(json!("the file"))).unwrap();
    for (effect, listed, is_followed) in [
        ("read_only", json!([files.url("")]), true),
        ("read_only", json!([]), false),
        ("read_only", json!([files.url("").replace("127.0.0.1", "localhost")]), false),
        ("mutating", json!([files.url("")]), false),
    ] {
        let endpoint = json!({"effect": effect, "parameters": parameters(&["query:tenant"])});
        let mock = serve(document(endpoint));
        let to = files.url("/f?tenant=acme&key=base&n=1");
        mock.on("/x", Reply::redirect(to).with_status(303));
        let keys = json!({"follow_redirects": listed, "base_url": mock.url("/?key=base"),
                          "auth": {"bearer": "t"}});
        let binding = bind(&source(&mock, keys)).await;
        let call = authorize(&binding, json!({}), json!({"tenant": "acme"}), None).unwrap();
        let result = binding.invoker().invoke(&call).await.map(|output| output.data);
        let expected =
            if is_followed { Ok(json!("the file")) } else { Err(ErrorCode::UpstreamError) };
        assert_eq!(result.map_err(|error| error.code()), expected);
        let arrived = files.take_requests();
        assert_eq!(arrived.len(), usize::from(is_followed));
        assert!(
            arrived.iter().all(|r| r.target == "/f?n=1" && r.header("authorization").is_none())
        );
    }
}

#[tokio::test]
async fn a_followed_redirect_obeys_the_address_policy() {
    let (mock, files) = (serve(document(json!({}))), Mock::start().unwrap());
    mock.on("/x", Reply::redirect(files.url("/f")));
    let url = mock.url("/spec/api").replace("127.0.0.1", "localhost");
    let keys =
        json!({"url": url, "follow_redirects": [files.url("")], "allowed_hosts": ["localhost"]});
    let error = call(&source(&mock, keys), json!({})).await.unwrap_err();
    assert_eq!((error.code(), files.connections()), (ErrorCode::NetworkDenied, 0));
}

#[tokio::test]
async fn declared_headers_reach_the_caller_and_cookies_never_do() {
    let mock =
        serve(document(json!({"response_headers": ["x-job", "set-cookie", "x-set-cookie"]})));
    let sent = ["Location", "ETag", "X-Job", "Set-Cookie", "X-Set-Cookie", "X-Other"];
    mock.on("/x", sent.iter().fold(Reply::json(json!({})), |reply, name| reply.header(*name, "1")));
    let output = call(&source(&mock, json!({})), json!({})).await.unwrap();
    assert_eq!(json!(output.headers), json!({"location": "1", "etag": "1", "x-job": "1"}));
}
