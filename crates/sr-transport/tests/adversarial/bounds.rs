use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};
use sr_demo::{Mock, Reply};
use sr_model::{Error, ErrorCode, Outcome, Result};
use sr_transport::{Method, Request, Resolver, Resolving, Response};

use crate::support::{builder, client, url};

const BOUND: usize = 10_000;
const SOON: Duration = Duration::from_millis(500);

/// POSTs once, and checks that the server saw no second request.
async fn post(reply: Reply, timeout: Duration) -> Result<Response> {
    let mock = Mock::serving(move |_| reply.clone()).unwrap();
    let request = Request::new(Method::POST, &url(&mock, "/x")).max_bytes(BOUND).timeout(timeout);
    let result = client().send(request).await;
    assert!(mock.requests().len() <= 1);
    result
}

fn verdict(error: &Error) -> (ErrorCode, Outcome, bool) {
    (error.code(), error.outcome(), error.is_transient())
}

fn compressed(coding: &str, size: usize) -> Reply {
    let (zeros, mut body) = (std::io::repeat(0).take(size as u64), Vec::new());
    match coding {
        "gzip" => GzEncoder::new(zeros, Compression::fast()).read_to_end(&mut body),
        _ => ZlibEncoder::new(zeros, Compression::fast()).read_to_end(&mut body),
    }
    .unwrap();
    Reply::bytes("text/plain", body).header("content-encoding", coding)
}

#[tokio::test]
async fn the_bound_is_exact_before_and_after_decompression() {
    let plain = |size| Reply::text("x".repeat(size));
    for reply in [plain(BOUND), compressed("gzip", BOUND)] {
        assert_eq!(post(reply, Duration::MAX).await.unwrap().body().len(), BOUND);
    }
    for reply in [
        plain(BOUND + 1),
        plain(BOUND + 1).unfinished(),
        plain(100).endless(),
        compressed("gzip", BOUND + 1),
        compressed("deflate", 50 * BOUND),
    ] {
        let error = post(reply, Duration::MAX).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorCode::ResponseTooLarge, Outcome::Applied, false));
        assert!(error.message().contains("10000 (`limits.max_response_bytes`)"), "{error}");
    }
}

#[tokio::test]
async fn a_stream_is_bounded_too() {
    let mock = Mock::serving(|_| Reply::text("x".repeat(100)).endless()).unwrap();
    let mut stream =
        client().stream(Request::get(&url(&mock, "/x")).max_bytes(BOUND)).await.unwrap();
    let mut received = 0;
    let error = loop {
        match stream.chunk().await {
            Ok(chunk) => received += chunk.unwrap().len(),
            Err(error) => break error,
        }
        assert!(received <= BOUND);
    };
    assert_eq!(error.code(), ErrorCode::ResponseTooLarge);

    mock.on("*", compressed("gzip", BOUND));
    let mut stream = client().stream(Request::get(&url(&mock, "/x"))).await.unwrap();
    assert_eq!(stream.chunk().await.unwrap_err().code(), ErrorCode::InvalidResponse);
}

#[tokio::test]
async fn the_deadline_covers_the_head_and_the_whole_body() {
    let trickle = Reply::text("x".repeat(BOUND)).trickle(Duration::from_millis(10));
    for reply in [Reply::stall(), Reply::text("x").unfinished(), trickle] {
        let error = post(reply, SOON).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorCode::Timeout, Outcome::Unknown, true));
    }
}

#[tokio::test]
async fn a_broken_connection_is_unknown_and_the_request_is_not_repeated() {
    for broken in [Reply::reset(), Reply::text("a whole sentence").cut_short()] {
        let (mock, client) = (Mock::start().unwrap(), client());
        mock.on_each("*", [Reply::status(200), broken, Reply::status(200)]);
        client.send(Request::get(&url(&mock, "/x"))).await.unwrap();
        // The connection is a reused one, which is where other clients try again by themselves.
        let error = client.send(Request::get(&url(&mock, "/x"))).await.unwrap_err();
        assert_eq!(verdict(&error), (ErrorCode::UpstreamUnreachable, Outcome::Unknown, true));
        assert_eq!((mock.requests().len(), mock.connections()), (2, 1));
    }
}

#[tokio::test]
async fn a_failure_before_any_connection_is_not_sent() {
    struct Silent;
    impl Resolver for Silent {
        fn resolve<'a>(&'a self, _: &'a str) -> Resolving<'a> {
            Box::pin(std::future::pending())
        }
    }
    // Bound but not listening: the port is ours, and it refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://a.test:{}/", socket.local_addr().unwrap().port()).parse().unwrap();

    let error = client().send(Request::get(&url)).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorCode::UpstreamUnreachable, Outcome::NotSent, true));
    let silent = builder().resolver(Arc::new(Silent)).build().unwrap();
    let error = silent.send(Request::get(&url).timeout(SOON)).await.unwrap_err();
    assert_eq!(verdict(&error), (ErrorCode::Timeout, Outcome::NotSent, true));
}
