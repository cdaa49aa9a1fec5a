use std::io::Read;
use std::time::{Duration, SystemTime};

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
use serde_json::json;
use sr_demo::{Mock, Reply};
use sr_model::{ErrorCode, Outcome};
use sr_transport::{Credentials, Method, Redirects, Request, Response, excerpt};

use crate::support::{client, get, url};

async fn answered(reply: Reply) -> sr_model::Result<Response> {
    get(&Mock::serving(move |_| reply.clone()).unwrap(), &Credentials::default()).await
}

fn drain(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

#[tokio::test]
async fn requests_share_one_connection_and_keep_their_bytes() {
    let (mock, client) = (Mock::start().unwrap(), client());
    let (url, target) = (url(&mock, "/x"), "/a%2fb%7E;c?d[e]=%41|");
    client.send(Request::post_json(&url, &json!({"a": 1}))).await.unwrap();
    client.send(Request::at(Method::PUT, url.origin(), target.into())).await.unwrap();
    client.send(Request::get(&url)).await.unwrap();

    let [post, put, get] = mock.requests().try_into().unwrap();
    assert_eq!(
        (post.header("content-type"), &*post.text()),
        (Some("application/json"), r#"{"a":1}"#)
    );
    assert_eq!((&*put.target, put.header("content-length")), (target, Some("0")));
    assert_eq!(get.header("content-length"), None);
    assert_eq!(mock.connections(), 1);
}

#[tokio::test]
async fn every_coding_is_decoded() {
    let (text, level) = (&b"hello"[..], Compression::fast());
    // One uncompressed meta-block, then an empty last one (RFC 7932, 9.2).
    let brotli = [b"\x0b\x02\x80", text, b"\x03"].concat();
    for (coding, body) in [
        ("identity", text.to_vec()),
        ("GZIP", drain(GzEncoder::new(text, level))),
        ("deflate", drain(ZlibEncoder::new(text, level))),
        ("deflate", drain(DeflateEncoder::new(text, level))),
        ("br, gzip", drain(GzEncoder::new(&brotli[..], level))),
        ("br", brotli),
    ] {
        let reply = Reply::bytes("text/plain", body).header("content-encoding", coding);
        assert_eq!(answered(reply).await.unwrap().body(), text, "{coding}");
    }
    let empty = answered(Reply::status(204).header("content-encoding", "gzip")).await;
    assert_eq!(empty.unwrap().body(), "");
}

#[tokio::test]
async fn a_body_that_cannot_be_decoded_is_an_error() {
    for coding in ["gzip", "br", "zstd", "gzip, gzip, gzip"] {
        let reply = Reply::text("plain text").header("content-encoding", coding);
        let error = answered(reply).await.unwrap_err();
        assert_eq!((error.code(), error.outcome()), (ErrorCode::InvalidResponse, Outcome::Applied));
    }
}

#[tokio::test]
async fn statuses_are_classified() {
    for (statuses, outcome, transient) in [
        (&[400, 401, 404, 409, 422][..], Outcome::Rejected, false),
        (&[408, 425, 429], Outcome::Rejected, true),
        (&[500, 502, 503, 504], Outcome::Unknown, true),
        (&[302, 304, 501], Outcome::Unknown, false),
    ] {
        for &status in statuses {
            let error = answered(Reply::status(status)).await.unwrap().success().unwrap_err();
            assert_eq!(error.code(), ErrorCode::UpstreamError);
            assert_eq!((error.outcome(), error.is_transient()), (outcome, transient), "{status}");
            assert_eq!(error.upstream().unwrap().status, Some(status));
        }
    }
}

#[tokio::test]
async fn retry_after_is_seconds_or_a_date() {
    let wait = async |value: &str| {
        let reply = answered(Reply::status(429).header("retry-after", value)).await.unwrap();
        reply.error().retry_after().map(|wait| wait.as_secs())
    };
    let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(3600));
    assert_eq!(wait("7").await, Some(7));
    assert!((3500..=3600).contains(&wait(&in_an_hour).await.unwrap()));
    assert_eq!(wait("Sun, 06 Nov 1994 08:49:37 GMT").await, Some(0));
    for nonsense in ["soon", "-1", "NaN", "1e999"] {
        assert_eq!(wait(nonsense).await, None);
    }
}

#[test]
fn excerpts_are_bounded_and_json_stays_json() {
    let large = json!({"trace": "é".repeat(9000), "message": "taken", "rows": vec![7; 9000]});
    let cut = excerpt(large.to_string().as_bytes());
    assert_eq!((&cut["message"], &cut["rows"][0]), (&json!("taken"), &json!(7)));
    assert!(cut.to_string().len() < 2500);
    assert!(excerpt("é".repeat(9000).as_bytes()).as_str().unwrap().len() < 2500);
    assert_eq!(excerpt("\u{feff}{\"a\": 1}".as_bytes()), json!({"a": 1}));
    assert_eq!(excerpt(b" "), json!(null));
}

#[tokio::test]
async fn a_stream_yields_pieces_before_it_ends() {
    let mock = Mock::serving(|_| Reply::text("data: 1\n\n").unfinished()).unwrap();
    let mut stream = client().stream(Request::get(&url(&mock, "/x"))).await.unwrap();
    assert_eq!(stream.chunk().await.unwrap().unwrap(), "data: 1\n\n");
    assert_eq!(mock.requests()[0].header("accept-encoding"), Some("identity"));
}

#[tokio::test]
async fn a_download_reports_progress_and_outlasts_its_idle_timeout() {
    let body = "x".repeat(60);
    let reply = Reply::text(&body).trickle(Duration::from_millis(25));
    let mock = Mock::serving(move |_| reply.clone()).unwrap();
    let request = Request::get(&url(&mock, "/x")).idle_timeout(Duration::from_secs(1));
    let mut seen = Vec::new();
    let reply = client().send_with(request, |received, _| seen.push(received)).await.unwrap();
    assert_eq!(reply.body(), &body);
    assert!(seen.len() > 1 && seen.is_sorted() && seen.ends_with(&[60]));
}

#[tokio::test]
async fn a_document_follows_redirects_on_its_origin() {
    let mock = Mock::start().unwrap();
    mock.on("/a/old", Reply::redirect("new?v=2")).on("/a/new", Reply::text("moved"));
    let request = Request::get(&url(&mock, "/a/old")).redirects(Redirects::SameOrigin(1));
    let reply = client().send(request).await.unwrap();
    assert_eq!(reply.body(), "moved");
    assert_eq!(reply.redirected_to(), Some(&url(&mock, "/a/new?v=2")));
    assert_eq!(mock.requests()[1].target, "/a/new?v=2");
}
