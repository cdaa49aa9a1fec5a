use std::io::{self, ErrorKind, Read};
use std::net::TcpStream;
use std::time::Duration;

use sr_demo::{Mock, Reply};

use crate::{fetch, send, transcript};

fn answering(reply: Reply) -> Mock {
    Mock::serving(move |_| reply.clone()).unwrap()
}

fn stays_open(mut stream: TcpStream) -> bool {
    stream.set_read_timeout(Some(Duration::from_millis(50))).unwrap();
    let outcome = io::copy(&mut stream, &mut io::sink());
    outcome.is_err_and(|error| matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut))
}

#[test]
fn requests_are_recorded_as_sent() {
    let mock = Mock::start().unwrap();
    assert_eq!(fetch(&mock, "PUT /a%2Fb/../c?q=1%202", "[1]").0, 404);

    let request = mock.take_requests().remove(0);
    assert_eq!(request.method, "PUT");
    assert_eq!(request.target, "/a%2Fb/../c?q=1%202");
    assert_eq!(request.query("q").unwrap(), "1 2");
    assert_eq!(request.header("host"), Some("mock"));
    assert_eq!(request.text(), "[1]");
    assert!(mock.requests().is_empty());
    assert_eq!(mock.connections(), 1);
}

#[test]
fn the_last_matching_route_wins() {
    let mock = Mock::start().unwrap();
    mock.on("/a/*", Reply::text("prefix")).on("POST /a/b", Reply::text("exact"));
    assert_eq!(fetch(&mock, "POST /a/b?x", "").1, "exact");
    assert_eq!(fetch(&mock, "GET /a/b", "").1, "prefix");
    assert_eq!(mock.requests_to("GET /a/*").len(), 1);
}

#[test]
fn a_sequence_repeats_its_last_reply() {
    let mock = Mock::start().unwrap();
    mock.on_each("/", [Reply::status(503), Reply::status(200)]);
    assert_eq!([(); 3].map(|()| fetch(&mock, "GET /", "").0), [503, 200, 200]);
}

#[test]
fn a_reset_records_the_request_and_answers_nothing() {
    let mock = answering(Reply::reset());
    assert_eq!(transcript(&mock, "POST /", "once"), "");
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn a_cut_reply_is_shorter_than_announced() {
    let answer = transcript(&answering(Reply::text("abcdef").cut_short()), "GET /", "");
    assert!(answer.contains("content-length: 6") && answer.ends_with("\nabc"), "{answer}");
}

#[test]
fn a_trickle_sends_one_byte_a_chunk() {
    let mock = answering(Reply::text("ab").trickle(Duration::from_millis(1)));
    assert_eq!(fetch(&mock, "GET /", "").1, "1\r\na\r\n1\r\nb\r\n0\r\n\r\n");
}

#[test]
fn stalled_and_unfinished_replies_keep_the_connection_open() {
    for reply in [Reply::stall(), Reply::text("begun").unfinished()] {
        assert!(stays_open(send(&answering(reply), "GET /", "")));
    }
}

#[test]
fn an_endless_reply_ends_only_with_the_server() {
    let mock = answering(Reply::status(200).endless());
    let mut stream = send(&mock, "GET /", "");
    stream.read_exact(&mut vec![0; 4 << 20]).unwrap();
    drop(mock);
    assert!(!stays_open(stream));
}
