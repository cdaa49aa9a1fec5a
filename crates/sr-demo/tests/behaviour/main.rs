//! The servers as a plain TCP client sees them.
#![expect(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod mock;
mod services;

use std::io::{Read, Write};
use std::net::TcpStream;

use sr_demo::Mock;

/// Sends one request, such as `GET /orders`, and leaves the answer unread.
fn send(mock: &Mock, line: &str, body: &str) -> TcpStream {
    let mut stream = TcpStream::connect(mock.address()).unwrap();
    let headers = format!("Host: mock\r\nConnection: close\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{line} HTTP/1.1\r\n{headers}\r\n\r\n{body}").as_bytes()).unwrap();
    stream
}

/// Everything that the server writes before it closes the connection.
fn transcript(mock: &Mock, line: &str, body: &str) -> String {
    let mut answer = String::new();
    send(mock, line, body).read_to_string(&mut answer).unwrap();
    answer
}

/// The status and body of the answer.
fn fetch(mock: &Mock, line: &str, body: &str) -> (u16, String) {
    let answer = transcript(mock, line, body);
    let status = answer.split(' ').nth(1).unwrap().parse().unwrap();
    (status, answer.split_once("\r\n\r\n").unwrap().1.to_owned())
}
