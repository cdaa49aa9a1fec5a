//! Runs the program against a service of its own, so that it needs no further SchemaRouter crate.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;

use serde_json::{Value, json};

/// Answers a GET with the document, and a POST with twice its `number`.
fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let mut length = 0;
    for line in reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        if let Some(value) = line.to_lowercase().strip_prefix("content-length: ") {
            length = value.parse().map_err(io::Error::other)?;
        }
    }
    let reply = match serde_json::from_reader::<_, Value>(reader.take(length)) {
        Ok(call) => {
            let doubled =
                call.pointer("/params/number").and_then(Value::as_i64).map(|number| number * 2);
            json!({"jsonrpc": "2.0", "id": call.get("id"), "result": doubled})
        }
        Err(_) => json!({"openrpc": "1.3.2", "methods": [{
            "name": "double",
            "params": [{"name": "number", "schema": {"type": "integer"}}],
            "result": {"name": "doubled", "schema": {"type": "integer"}},
        }]}),
    };
    write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{reply}")
}

#[test]
fn the_program_makes_a_call() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/openrpc.json", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().try_for_each(|stream| answer(&stream?)));

    let program = env!("CARGO_BIN_EXE_sr-openrpc-downstream");
    let run = Command::new(program).args([&url, "double", r#"{"number": 21}"#]).output().unwrap();

    assert_eq!(String::from_utf8_lossy(&run.stdout), "42\n", "{run:?}");
}
